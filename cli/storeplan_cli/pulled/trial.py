"""Leaves out of a pull the live text that a manifest may not hold, such as an emoji that Apple once let through."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from storeplan.api import Diagnostic, Map, Origin, Target
from storeplan.core.want import Pulled
from storeplan.manifest.load import load
from storeplan.plugins import declare
from storeplan_cli.pulled.values import Block, app_values
from storeplan_cli.writing import write_app
from storeplan_providers.model.stores import STORES

_WITH_TEXT = ("apple.info", "apple.listing", "apple.version", "apple.review", "play.details", "play.listing")
_REMEDY = "It stays as it is in the store. To manage it, add it to the manifest in a form that passes."


def declarable(targets: Sequence[Target], pulled: Sequence[Pulled]) -> tuple[list[Pulled], list[Diagnostic]]:
    """What can be written, and a warning for each value that cannot. A trial manifest meets the real checks."""
    texts = [each for each in pulled if each.want.kind in _WITH_TEXT]
    if not texts:
        return list(pulled), []
    with TemporaryDirectory() as scratch:
        write_app(Path(scratch), targets[0].app, *app_values(targets, texts))
        manifest = load(Path(scratch))
        declared = {want.address: want.fields for target in declare(manifest) for want in target.wants}
    errors = {_place(each.origin): each for each in manifest.found if each.severity == "error" and each.origin}
    kept, warnings = [], []
    for each in pulled:
        values = dict(each.values)
        for name in each.values if errors and each.want.kind in _WITH_TEXT else ():
            field = declared.get(each.want.address, {}).get(name)
            error = field and errors.get(_place(field.origin))
            if error or not field:
                del values[name]
                why = error.message if error else "A manifest may not hold this text."
                message = f"`{name}` of {each.want.address} was not pulled. {why}"
                warnings.append(Diagnostic("not-pulled", message, None, _REMEDY, "warning"))
        kept.append(replace(each, values=values))
    return kept, warnings


def passing(target: Target, fragment: Block) -> list[Diagnostic]:
    """Takes out of one store's products what the checks refuse, and then what that in turn has left incomplete."""
    warnings: list[Diagnostic] = []
    while fragment:
        own = {STORES[target.store].id_key: target.identifier} | fragment.get(target.store, {})
        with TemporaryDirectory() as scratch:
            write_app(Path(scratch), target.app, fragment | {target.store: own})
            declare(manifest := load(Path(scratch)))
        errors = {_place(each.origin): each for each in manifest.found if each.severity == "error" and each.origin}
        dropped = list(_dropping(fragment, manifest.tree["apps"][target.app], errors, ()))
        if not dropped:
            break
        for path, error in dropped:
            message = f"`{path}` of {target.address} was not pulled. {error.message}"
            warnings.append(Diagnostic("not-pulled", message, None, _REMEDY, "warning"))
    return warnings


def _dropping(
    block: Block, read: Map, errors: Mapping[Origin, Diagnostic], keys: tuple[str, ...]
) -> Iterator[tuple[str, Diagnostic]]:
    """`read` is `block` as the trial manifest has it, which lacks what the schema refused."""
    for key, value in list(block.items()):
        if key not in read:
            error: Diagnostic | None = Diagnostic("bad-value", "A manifest may not hold this value.")
        elif isinstance(value, str) and (file := read.child(key).get("file")):
            error = next((each for place, each in errors.items() if place.file.endswith(file)), None)
        else:
            error = next(filter(None, map(errors.get, (read.at[key], *(at for _, at in read.listed(key))))), None)
        if error:
            del block[key]
            yield ".".join((*keys, key)), error
        elif isinstance(value, dict):
            yield from _dropping(value, read.child(key), errors, (*keys, key))


def _place(origin: Origin) -> Origin:
    """A text file holds one value, on whichever line the fault is."""
    return origin if origin.column else Origin(origin.file)
