"""The ways in which a set of images or previews could be written: over its own files, or as a new list."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from storeplan.api import Files, Json, Keys, asset_identity
from storeplan.core.edit import Edit
from storeplan.editing.side_files import SideFiles
from storeplan.manifest.checksums import PulledFile, read_checksums
from storeplan_cli.write_back.site import Patch, Site
from storeplan_cli.write_back.ways import Value

_SUFFIXES = {".jpeg": ".jpg"}


class _File(NamedTuple):
    path: Path  # Where its content is now.
    is_ours: bool
    sums: PulledFile | None  # What ties it to the store's file, if that has another checksum.


class Media(Value):
    def __init__(self, site: Site, edit: Edit) -> None:
        super().__init__(site, edit)
        self._old = [site.manifest.files.folder / file["path"] for file in edit.declared]
        pulled = [each if isinstance(each, dict) else {"file": each} for each in edit.pulled or ()]
        known = dict(_downloaded([each["file"] for each in pulled]))
        known |= {checksum: _File(copy, False, None) for checksum, (_, copy) in edit.recovered.items()}
        self._homes = {copy: home for home, copy in edit.recovered.values()}
        # A preview's poster frame is written beside its file's name, and goes where that goes.
        declared_frames = edit.want.values.get("poster_frames", {})
        self._frames = {each["file"]: each.get("poster_frame") for each in pulled if declared_frames}
        self.touches.add((edit.want.address, "poster_frames"))
        for path, file in zip(self._old, edit.declared, strict=True):
            sums = PulledFile(path.name, file["checksum"], file["pulled"]) if "pulled" in file else None
            known[asset_identity(file)] = _File(path, True, sums)
            self._frames |= {path: declared_frames.get(asset_identity(file))} if declared_frames else {}
        self.new = [asset_identity(file) for file in edit.value or () if not file.get("leftover")]
        self._files = [known[each] for each in self.new if each in known]

    @property
    def lacks_files(self) -> bool:
        return len(self._files) < len(self.new)

    def is_met(self, declared: Json) -> bool:
        return bool(self.edit.spec.canon(declared) == self.new)

    def in_place(self) -> Iterator[Patch]:
        keys = self.site.keys_at(self.app, self.origin)
        listed = keys and self.site.value_at(keys)
        replaces_only = len(self._files) == len(self._old) and all(
            file.path == path or not file.is_ours for file, path in zip(self._files, self._old, strict=True)
        )
        if self._homes and not self._frames:
            yield from self._as_in_git(keys if isinstance(listed, list) else None)
        if self.site.manifest.templates.owner(self.origin):
            return
        # Where files are named one by one, the list is what says which there are, and in which order.
        if self._old and self._files and not self._frames and (replaces_only or not isinstance(listed, list)):
            yield from self._over_the_files()
        if keys:
            yield self.at(keys)

    def _as_in_git(self, list_at: Keys | None) -> Iterator[Patch]:
        """Each file under the name that it had, unless another that is not of this set has taken that."""
        paths = [self._homes.get(file.path, file.path) for file in self._files]
        back = {self._homes[file.path]: file.path.read_bytes() for file in self._files if not file.is_ours}
        if all(path in self._old or not path.exists() or path.read_bytes() == back[path] for path in back):
            if list_at and paths != self._old:
                yield Patch({list_at: [self.site.name_at(list_at, path) for path in paths]}, dict(back))
            else:
                yield Patch(files={path: None for path in self._old if path not in paths} | back)

    def _over_the_files(self) -> Iterator[Patch]:
        paths = [file.path for file in self._files]
        if paths == [path for path in self._old if path in paths]:
            yield Patch(files={path: None for path in self._old if path not in paths})
            return
        last, more = self._old[-1], len(self._files) - len(self._old)
        names = [*self._old, *(last.with_stem(f"{last.stem}_{number + 2}") for number in range(more))]
        if any(name.exists() for name in names[len(self._old) :]):
            return
        patch = Patch(files=dict.fromkeys(self._old))
        for file, name in zip(self._files, names, strict=False):
            same_sort = _sort(name) == _sort(file.path)
            if not same_sort and name.with_suffix(file.path.suffix).exists():
                return
            _put(patch, file, name if same_sort else name.with_suffix(file.path.suffix))
        yield patch

    def at(self, keys: Keys) -> Patch:
        new_files = SideFiles(self.site.manifest.files.folder)
        patch, names = Patch(), list[Json]()
        for file in self._files:
            path = file.path if file.is_ours else new_files.add_media(keys[1:], file.path)
            if not file.is_ours:
                _put(patch, file, path)
            name, frame = self.site.name_at(keys, path), self._frames.get(file.path)
            names.append({"file": name, "poster_frame": frame} if frame else name)
        single = self.leaf[0] not in ("screenshots", "previews")
        patch.values[keys] = next(iter(names), None) if single else names
        return patch


def _downloaded(paths: list[Path]) -> Iterator[tuple[str, _File]]:
    for path in paths:
        for entry in read_checksums(Files(path.parent, path.parent), path.parent):
            if entry.name == path.name:
                yield entry.store_checksum, _File(path, False, entry)


def _put(patch: Patch, file: _File, path: Path) -> None:
    patch.files[path] = file.path.read_bytes()
    if file.sums and file.sums.checksum != file.sums.store_checksum:
        patch.sums.append((path.parent, file.sums._replace(name=path.name)))


def _sort(path: Path) -> str:
    return _SUFFIXES.get(path.suffix.lower(), path.suffix.lower())
