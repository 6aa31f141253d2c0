"""Leaves out of a first `pull` the live values that a manifest may not hold, as a scratch manifest shows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from storeplan.core.diagnostic import Diagnostic, Origin
from storeplan.core.want import Pulled, Target
from storeplan.manifest.load import Manifest
from storeplan.manifest.tree import Map

_REMEDY = "It stays as it is in the store. To manage it, add it to the manifest in a form that passes."


class PullTrial:
    """A scratch manifest with one app, and what its checks found."""

    def __init__(self, manifest: Manifest, targets: Sequence[Target]) -> None:
        self._apps = manifest.tree.child("apps")
        self._fields = {want.address: want.fields for target in targets for want in target.wants}
        self._errors = {
            _place(each.origin): each for each in manifest.found if each.severity == "error" and each.origin
        }

    def drop_fields(self, pulled: Pulled) -> Iterator[Diagnostic]:
        """Removes the refused fields of one resource, with a warning for each."""
        if not self._errors:
            return
        declared = self._fields.get(pulled.want.address, {})
        for name in list(pulled.values):
            if name not in declared:
                why = "A manifest may not hold this text."
            elif error := self._errors.get(_place(declared[name].origin)):
                why = error.message
            else:
                continue
            del pulled.values[name]
            yield _not_pulled(name, pulled.want.address, why)

    def drop_keys(self, target: Target, values: dict[str, Any]) -> Iterator[Diagnostic]:
        """Removes the refused keys from what stands under `apps.APP`, with a warning for each."""
        for path, why in self._dropped(values, self._apps.child(target.app), ()):
            yield _not_pulled(".".join(path), target.address, why)

    def _dropped(self, block: dict[str, Any], read: Map, above: tuple[str, ...]) -> Iterator[tuple[Sequence[str], str]]:
        """`read` is `block` as the scratch manifest has it."""
        for key, value in list(block.items()):
            if why := _refusal(key, value, read, self._errors):
                del block[key]
                yield (*above, key), why
            elif isinstance(value, dict):
                yield from self._dropped(value, read.child(key), (*above, key))


def _refusal(key: str, value: Any, read: Map, errors: Mapping[Origin, Diagnostic]) -> str:
    """Why the checks refuse the value under this key. Empty if they take it."""
    if key not in read:  # Loading leaves out what the schema refuses.
        return "A manifest may not hold this value."
    if isinstance(value, str) and (file := read.child(key).get("file")):  # The text went into a file.
        return next((error.message for place, error in errors.items() if place.file.endswith(file)), "")
    places = [read.at[key], *(place for _, place in read.listed(key))]
    return next((errors[place].message for place in places if place in errors), "")


def _not_pulled(what: str, address: str, why: str) -> Diagnostic:
    return Diagnostic("not-pulled", f"`{what}` of {address} was not pulled. {why}", None, _REMEDY, "warning")


def _place(origin: Origin) -> Origin:
    """Where a value stands. A text file holds one value, on whichever line the fault is."""
    return origin if origin.column else Origin(origin.file)
