"""The kinds that need no other file of the provider. A module here is named after its key under `apple`.

Each has `KINDS`, all of which are `Plain`. `validate` imports a module only for a manifest that has its key.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from storeplan.api import Manifest, Want
from storeplan_providers.model.apps import App


@cache
def _keys() -> list[str]:
    return sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py"))


def plain_kinds(used: Container[str] | None = None) -> Iterator[Any]:
    """All of them, or those whose key is among `used`."""
    for key in _keys():
        if used is None or key in used:
            yield from import_module(f"{__name__}.{key}").KINDS


def plain_wants(manifest: Manifest, app: App, versions: Sequence[Mapping[str, str]]) -> Iterator[Want]:
    """`versions` has the key of each platform's version. A kind with `PLATFORM` in its address is read for each."""
    used = set(app.store_block).union(*(app.store_block.child(key["platform"]) for key in versions))
    for kind in plain_kinds(used):
        for given in versions if "PLATFORM" in kind.address_form else [{}]:
            yield from kind.wants(manifest, app.name, given)
