"""The patches that could write a set of images or previews: over its own files, or as a new list."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from storeplan.core.assets import identity
from storeplan.core.description import Keys
from storeplan.core.edit import Edit
from storeplan.core.field import Field
from storeplan.core.want import Json
from storeplan.editing.index import ManifestIndex, Patch
from storeplan.editing.side_files import SideFiles
from storeplan.editing.values import NewValue
from storeplan.manifest.checksums import PulledFile, read_checksums
from storeplan.manifest.files import Files


class _File(NamedTuple):
    path: Path  # Where its content is now.
    is_declared: bool  # The set has it already. Otherwise it was downloaded, or taken from git.
    sums: PulledFile | None = None  # What ties it to the store's file, if that has another checksum.
    poster_frame: str | None = None


class NewMediaSet(NewValue):
    def __init__(self, index: ManifestIndex, edit: Edit, spec: Field) -> None:
        super().__init__(index, edit, spec)
        wanted = [identity(file) for file in edit.value or () if not file.get("leftover")]
        self.part = replace(self.part, value=wanted, is_met=lambda declared: spec.canon(declared) == wanted)
        # A preview's poster frame is written beside its file's name, and goes where that goes.
        self._frames = edit.want.values.get("poster_frames", {})
        self.touches.add((edit.want.address, "poster_frames"))
        self._old = [index.manifest.files.folder / file["path"] for file in edit.declared]
        available = dict(self._available_files())
        self._files = [available[each] for each in wanted if each in available]
        self.lacks_files = len(self._files) < len(wanted)

    def _available_files(self) -> Iterator[tuple[str, _File]]:
        """Each with the store's checksum. The declared ones come last, so that they win."""
        for each in self.edit.pulled or ():
            path, frame = (each["file"], each.get("poster_frame")) if isinstance(each, dict) else (each, None)
            for entry in read_checksums(Files(path.parent, path.parent), path.parent):
                if entry.name == path.name:
                    yield entry.store_checksum, _File(path, False, entry, frame if self._frames else None)
        for checksum, recovered in self.edit.recovered.items():
            yield checksum, _File(recovered.copy, False)
        for path, file in zip(self._old, self.edit.declared, strict=True):
            sums = PulledFile(path.name, file["checksum"], file["pulled"]) if "pulled" in file else None
            yield identity(file), _File(path, True, sums, self._frames.get(identity(file)))

    def in_place(self) -> Iterator[Patch]:
        keys = self.index.keys_at(self.edit.app, self.part.origin)
        is_list = keys and isinstance(self.index.value_at(keys), list)
        if self.edit.recovered and not self._frames:
            yield from self._as_in_git(keys if is_list else None)
        if self.index.manifest.templates.owner(self.part.origin):
            return
        # Where files are named one by one, the list says which there are and in which order, so the list must change.
        if self._old and self._files and not self._frames and (not is_list or self._only_replaces()):
            yield from self._over_the_files()
        if keys:
            yield self.at(keys)

    def _only_replaces(self) -> bool:
        """Whether the set keeps its size, and each file that stays keeps its position."""
        return len(self._files) == len(self._old) and all(
            file.path == path or not file.is_declared for file, path in zip(self._files, self._old, strict=True)
        )

    def _as_in_git(self, list_at: Keys | None) -> Iterator[Patch]:
        """Puts each file back under the name that it had, unless a file from outside this set has taken that."""
        homes = {each.copy: each.home for each in self.edit.recovered.values()}
        paths = [homes.get(file.path, file.path) for file in self._files]
        back = {homes[file.path]: file.path.read_bytes() for file in self._files if not file.is_declared}
        if any(path not in self._old and path.exists() and path.read_bytes() != back[path] for path in back):
            return
        if list_at and paths != self._old:
            yield Patch({list_at: [self.index.name_at(list_at, path) for path in paths]}, dict(back))
        else:
            yield Patch(files={**{path: None for path in self._old if path not in paths}, **back})

    def _over_the_files(self) -> Iterator[Patch]:
        """Gives the set's file names their new contents, in order. Further files are named after the last."""
        paths = [file.path for file in self._files]
        if paths == [path for path in self._old if path in paths]:  # Files were only removed.
            yield Patch(files={path: None for path in self._old if path not in paths})
            return
        last = self._old[-1]
        further = [last.with_stem(f"{last.stem}_{number + 2}") for number in range(len(paths) - len(self._old))]
        if any(name.exists() for name in further):
            return
        patch = Patch(files=dict.fromkeys(self._old))
        for file, name in zip(self._files, [*self._old, *further], strict=False):
            if _format_of(name) == _format_of(file.path):
                _put(patch, file, name)
            elif name.with_suffix(file.path.suffix).exists():
                return
            else:
                _put(patch, file, name.with_suffix(file.path.suffix))
        yield patch

    def at(self, keys: Keys) -> Patch:
        """Lists the files under these keys. The new ones go to `media/`."""
        patch, names, new_files = Patch(), list[Json](), SideFiles(self.index.manifest.files.folder)
        for file in self._files:
            path = file.path
            if not file.is_declared:
                path = new_files.add_media(keys[1:], file.path)
                _put(patch, file, path)
            name = self.index.name_at(keys, path)
            names.append({"file": name, "poster_frame": file.poster_frame} if file.poster_frame else name)
        patch.values[keys] = next(iter(names), None) if self.layout.takes_one_file(self.edit.want) else names
        return patch


def _put(patch: Patch, file: _File, path: Path) -> None:
    patch.files[path] = file.path.read_bytes()
    if file.sums and file.sums.checksum != file.sums.store_checksum:
        patch.sums.append((path.parent, file.sums._replace(name=path.name)))


def _format_of(path: Path) -> str:
    return path.suffix.lower().replace(".jpeg", ".jpg")
