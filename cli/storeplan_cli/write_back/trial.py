"""A copy of the manifest's files, on which a change meets the real checks before any file of the user's is touched."""

import os
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from storeplan.api import BadInput, Diagnostic, Json, Manifest, Target
from storeplan.manifest.load import load
from storeplan.plugins import declare
from storeplan_cli.write_back.site import Slot, declared_values


class Trial:
    """`manifest` has been declared, so it knows which files it uses."""

    def __init__(self, manifest: Manifest, scratch: Path, read: Callable[[Manifest], list[Target]] = declare) -> None:
        self._declare = read
        self._root, self._scratch, self._path = manifest.files.root, scratch.resolve(), manifest.path
        self._originals: set[Path] = set()
        self._changed: set[Path] = set()
        for path in sorted(manifest.files.used | {manifest.path}):
            self._mirror(path)
        self.values, self._faults = self._read()

    def outcome(self, contents: Mapping[Path, bytes | None]) -> tuple[dict[Slot, Json], list[Diagnostic]]:
        """All that the manifest would declare with these files, and the errors that they would bring."""
        for path in self._changed | contents.keys():
            # Never written through, since the copy may be a hard link to the user's file.
            (twin := self._twin(path)).unlink(missing_ok=True)
            if (content := contents.get(path)) is not None:
                twin.parent.mkdir(parents=True, exist_ok=True)
                twin.write_bytes(content)
            elif path not in contents and path in self._originals:
                self._mirror(path)
        self._changed = set(contents)
        values, faults = self._read()
        # An old fault moves down with each line that is added above it.
        known = {(each.code, each.message) for each in self._faults}
        return values, [each for each in faults if (each.code, each.message) not in known]

    def _read(self) -> tuple[dict[Slot, Json], list[Diagnostic]]:
        try:
            manifest = load(self._twin(self._path), self._scratch)
            values = declared_values(self._declare(manifest))
        except BadInput as fault:
            return {}, list(fault.diagnostics)
        return values, [each for each in manifest.found if each.severity == "error"]

    def _twin(self, path: Path) -> Path:
        return self._scratch / path.relative_to(self._root)

    def _mirror(self, path: Path) -> None:
        if not path.is_relative_to(self._root) or os.path.lexists(twin := self._twin(path)):
            return
        twin.parent.mkdir(parents=True, exist_ok=True)
        if (real := path.resolve()) != path:
            self._mirror(real)
            twin.symlink_to(self._twin(real), real.is_dir())
        elif path.is_dir():
            twin.mkdir()
        else:
            self._originals.add(path)
            try:
                twin.hardlink_to(path)  # Screenshots and binaries run to gigabytes.
            except OSError:
                shutil.copyfile(path, twin)
