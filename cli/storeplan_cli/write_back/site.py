"""An existing manifest as the write-back sees it, and a change to its files."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from storeplan.api import Json, Keys, Manifest, Map, Origin, Target, checksums
from storeplan.editing.yaml_edit import edited_files, origin_of

Slot = tuple[str, str]  # An address and a field.
_TABLES = ("prices", "notes")  # Fields of which each entry has a line of its own.


@dataclass
class Patch:
    values: dict[Keys, Any] = field(default_factory=dict)
    files: dict[Path, bytes | None] = field(default_factory=dict)
    sums: list[tuple[Path, checksums.PulledFile]] = field(default_factory=list)  # For each folder's `checksums.json`.

    @staticmethod
    def joined(patches: Iterable["Patch"]) -> "Patch":
        whole = Patch()
        for each in patches:
            whole.values |= each.values
            whole.files |= each.files
            whole.sums += each.sums
        return whole


def declared_values(targets: Iterable[Target]) -> dict[Slot, Json]:
    """A resource counts as a field with no name, so that one which has no other is missed too."""
    wants = (want for target in targets for want in target.wants)
    return {(want.address, name): value for want in wants for name, value in {"": True, **want.values}.items()}


class Site:
    def __init__(self, manifest: Manifest, targets: Iterable[Target]) -> None:
        self.manifest = manifest
        self._hearers: dict[Origin, set[str]] = defaultdict(set)
        self._keys: dict[str, dict[Origin, Keys]] = {}
        for want in (want for target in targets for want in target.wants):
            for name, (value, origin) in want.fields.items():
                for each in value.at.values() if isinstance(value, Map) and name in _TABLES else [origin]:
                    self._hearers[self.spot(each)].add(want.address)

    def spot(self, origin: Origin) -> Origin:
        """The same for all that one line or one text file sets alike, through whichever link or template."""
        app = origin.app if origin.template and not self.manifest.templates.owner(origin) else ""
        return Origin(os.path.realpath(origin.file), origin.line * bool(origin.column), origin.column, app)

    def hearers(self, origin: Origin) -> set[str]:
        """The addresses that take a value from this place."""
        return self._hearers[self.spot(origin)]

    def keys_at(self, app: str, origin: Origin) -> Keys | None:
        if app not in self._keys:
            self._keys[app] = dict(_walk(self.manifest.tree["apps"][app], ("apps", app)))
        return self._keys[app].get(origin)

    def value_at(self, keys: Keys) -> Any:
        """None also where the manifest has no such key."""
        block = self.manifest.tree
        for key in keys[:-1]:
            block = block.child(key)
        return block.get(keys[-1])

    def name_at(self, keys: Keys, path: Path) -> str:
        """A file's name is relative to the YAML file in which it stands."""
        return Path(os.path.relpath(path, Path(origin_of(self.manifest.tree, keys).file).parent.resolve())).as_posix()

    def contents(self, patch: Patch, unchanged_too: bool = False) -> dict[Path, bytes | None]:
        """By real path, the files that change. Raises `BadInput` if the YAML cannot be edited so."""
        files = {**edited_files(self.manifest, patch.values), **patch.files}
        for folder in {folder for folder, _ in patch.sums}:
            new = (entry for own, entry in patch.sums if own == folder)
            old = checksums.read_checksums(self.manifest.files, folder)
            files[folder / checksums.FILE_NAME] = checksums.as_text([*old, *new]).encode()
        return {
            path.resolve(): content
            for path, content in files.items()
            if unchanged_too or content != (path.read_bytes() if path.is_file() else None)
        }


def _walk(block: Map, keys: Keys) -> Iterator[tuple[Origin, Keys]]:
    for key, value in block.items():
        yield block.at[key], (*keys, key)
        if isinstance(value, Map):
            yield from _walk(value, (*keys, key))
