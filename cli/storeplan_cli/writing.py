"""Writes an app into a new manifest, or adds to an existing one what it lacks. `init`, `import` and `pull` share it."""

import filecmp
import glob
import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import storeplan_schemas
from storeplan.api import BadInput, Diagnostic, Files, Origin, bad_input, shown, tidy
from storeplan.manifest.files import not_through_link
from storeplan.manifest.load import FILE_NAME, FORMAT, load
from storeplan_cli.merging import Merger
from storeplan_cli.naming import check_app_name
from storeplan_cli.yaml_text import dump, with_include
from storeplan_providers.model import checksums

SCHEMA_FILE = "storeplan.schema.json"
_MODELINE = f"# yaml-language-server: $schema={SCHEMA_FILE}\n"
_NOT_IN_PATHS = ("listing", "locales")


@dataclass(frozen=True, slots=True)
class Written:
    manifest: Path  # The root file.
    values_file: Path | None  # Where the values went: the root, a new included file, or nowhere if none was new.
    created: tuple[Path, ...]
    conflicts: tuple[Diagnostic, ...]  # Warnings for values that the manifest has otherwise, and keeps.


def write_app(folder: Path, app: str, values: dict[str, Any], footer: str = "") -> Written:
    """`values` is what stands under `apps.APP`. `folder` may also be a manifest's root file.

    Text of several lines goes to a file under `text/APP`. A `Path` is a media file: it is named where it lies if the
    manifest may read it there, and is copied under `media/APP` otherwise. `footer` ends the YAML, for comments.
    No file is overwritten, and after an error (`BadInput`) everything is as it was.
    """
    check_app_name(app)
    root = (folder if folder.is_file() else folder / FILE_NAME).absolute()
    draft = _Draft(root.parent.resolve())
    root = draft.folder / root.name
    conflicts: tuple[Diagnostic, ...] = ()
    edited = None
    if os.path.lexists(root):
        manifest = load(root)
        if faults := [each for each in manifest.found if each.severity == "error" and each.code != "no-apps"]:
            # A faulty entry is missing from the tree, so it could not be told from one that is not set.
            raise BadInput(*faults)
        merger = Merger(manifest, app)
        values, conflicts = merger.additions(values), tuple(merger.conflicts)
        if not values:
            return Written(root, None, (), conflicts)
        names = (draft.folder / f"storeplan.{app}{f'-{number}' if number > 1 else ''}.yaml" for number in count(1))
        target = next(path for path in names if not os.path.lexists(path))
        edited = with_include(root.read_bytes().decode(), target.name, shown(root))
    else:
        target = root
    if not os.path.lexists(draft.folder / SCHEMA_FILE):
        draft.pending[draft.folder / SCHEMA_FILE] = storeplan_schemas.text("manifest").encode()
    tree = {"format": FORMAT, "apps": {app: draft.stored(values, (app,))}}
    draft.pending[target] = (_MODELINE + dump(tree) + footer).encode()
    draft.commit(root, edited)
    return Written(root, target, tuple(draft.pending), conflicts)


class _Draft:
    """The files to be made, each with its content or the file to copy."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.pending: dict[Path, bytes | Path] = {}
        self._files = Files(folder)

    def stored(self, value: Any, keys: tuple[str, ...]) -> Any:
        """The value as the YAML has it."""
        if isinstance(value, dict):
            return {key: self.stored(item, (*keys, key)) for key, item in value.items()}
        if isinstance(value, list):
            names = [item if isinstance(item, str) else self.stored(item, keys) for item in value]
            return self._pattern(value, names) or names
        if isinstance(value, Path):
            return self._media(value, keys)
        if isinstance(value, str) and "\n" in value and fits_a_file(value):
            place = place_for(self.folder, "text", keys)
            return {"file": self._add(place.with_name(f"{place.name}.txt"), f"{value}\n".encode())}
        return value

    def _media(self, path: Path, keys: tuple[str, ...]) -> str:
        try:
            return self._named(self._files.admit(path, Origin(shown(path))))
        except BadInput:
            place = place_for(self.folder, "media", tuple(key for key in keys if key not in ("file", "screenshots")))
        sums = path.with_name(checksums.FILE_NAME)
        if sums.is_file() and not sums.is_symlink() and not (place / sums.name).exists():
            self.pending.setdefault(place / sums.name, sums)
        return self._add(place / path.name.lstrip("."), path)

    def _pattern(self, items: list[Any], names: list[Any]) -> str | None:
        """A pattern for a set that is a whole folder, so that a file added there later is picked up."""
        if len(items) < 2 or not all(isinstance(item, Path) for item in items):
            return None
        first = Path(names[0])
        pattern = (first.parent / f"*{first.suffix}").as_posix()
        if glob.has_magic(str(first.parent)) or self.folder / first in self.pending:
            return None
        with suppress(BadInput):
            matches = self._files.glob(pattern, Origin(str(self.folder / FILE_NAME)))
            return pattern if list(map(self._named, matches)) == names else None
        return None

    def _add(self, path: Path, content: bytes | Path) -> str:
        free = free_path(path, content, self.pending)
        if not free.exists():
            self.pending[free] = content
        return self._named(free)

    def _named(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.folder)).as_posix()

    def commit(self, root: Path, edited: str | None) -> None:
        """The root changes last and in one step, so that until then no manifest refers to the new files."""
        made: list[Path] = []
        try:
            for path, content in self.pending.items():
                _create(path, content, made)
            if edited is not None:
                real = root.resolve()
                _create(spare := real.with_name(f".{real.name}.{os.getpid()}"), edited.encode(), made)
                shutil.copymode(real, spare)
                spare.replace(real)
        except BaseException as error:
            for path in reversed(made):
                with suppress(OSError):
                    path.rmdir() if path.is_dir() else path.unlink()
            if not isinstance(error, OSError):
                raise
            message = f"`{shown(Path(error.filename or root))}` cannot be written: {error.strerror}."
            raise bad_input(
                "unwritable-file", message, remedy="Nothing was changed. Clear the cause and retry."
            ) from None


def fits_a_file(text: str) -> bool:
    """Text that a file would not give back exactly stays in the YAML, in quotes."""
    return bool(text) and text == tidy(text) and not re.search("^\ufeff|\0", text)


def place_for(folder: Path, top: str, keys: tuple[str, ...]) -> Path:
    """Where the files go that the manifest names under these keys of `apps`."""
    parts = (keys[0], *(key for key in keys[1:] if key not in _NOT_IN_PATHS))
    return folder.joinpath(top, *(re.sub(r"^\.|[^\w.-]", "_", part) for part in parts))


def free_path(path: Path, content: bytes | Path, pending: dict[Path, bytes | Path] | None = None) -> Path:
    """The first name that is free or already holds this content."""
    free, numbers = path, count(2)
    while (pending or {}).get(free, content) != content or (os.path.lexists(free) and not _holds(free, content)):
        free = path.with_stem(f"{path.stem}-{next(numbers)}")
    return free


def _holds(path: Path, content: bytes | Path) -> bool:
    if not path.is_file() or path.is_symlink():
        return False
    return filecmp.cmp(path, content, shallow=False) if isinstance(content, Path) else path.read_bytes() == content


def _create(path: Path, content: bytes | Path, made: list[Path]) -> None:
    for parent in reversed(not_through_link(path).parents):
        if not parent.is_dir():
            parent.mkdir()
            made.append(parent)
    with path.open("xb") as file:
        made.append(path)
        if isinstance(content, Path):
            with content.open("rb") as original:
                shutil.copyfileobj(original, file)
        else:
            file.write(content)
