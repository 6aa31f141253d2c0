"""Territories as a manifest names them."""

import re

from storeplan.api import Diagnostics, Map, Origin, Seq
from storeplan_providers.model.catalogue import Territories
from storeplan_providers.model.selling.layers import Layers
from storeplan_providers.model.stores import Store
from storeplan_providers.model.territories import CURRENCIES, territory

ASKED_LATER = "A plan asks the store, and stops before any write unless the store has changed."
# How each store spells a territory that has no ISO code, as Kosovo has none.
_OWN_CODES = {"apple": re.compile("[A-Z]{3}"), "play": re.compile("[A-Z]{2}")}


def known(written: str, origin: Origin, found: Diagnostics) -> str | None:
    if not (code := territory(written)):
        remedy = "Write its ISO 3166 code of two or three letters, such as DE or DEU."
        found.error("unknown-territory", f"`{written}` is not a territory.", origin, remedy)
    return code


def sold_in(layers: Layers, written: str, origin: Origin, others: tuple[Store, ...]) -> str | None:
    """The territory's code. None if only another store that reads this line sells there, so one list can serve both."""
    code = _code(layers, written, origin, others)
    if code is None or code in CURRENCIES[layers.store.key]:
        return code
    if any(code in CURRENCIES[other.key] for other in others):
        return None
    _warn_unsold(layers.store, written, origin, layers.found)
    return code


def sold_by(store: Store, written: str, origin: Origin, found: Diagnostics, excepted: bool = False) -> str | None:
    """The territory's code, for a line that only this store reads. A plan has to confirm one that our tables lack.

    `excepted` says that it is named under `except`, where it need not be sold in.
    """
    code = written if _is_own_code(store, written) else known(written, origin, found)
    if code and not excepted and code not in CURRENCIES[store.key]:
        _warn_unsold(store, written, origin, found)
    return code


def _warn_unsold(store: Store, written: str, origin: Origin, found: Diagnostics) -> None:
    message = f"`{written}` is not a territory in which {store.title} sells, as far as storeplan knows."
    found.warn("unknown-territory", message, origin, ASKED_LATER)


def _is_own_code(store: Store, written: str) -> bool:
    return not territory(written) and _OWN_CODES[store.key].fullmatch(written) is not None


def _code(layers: Layers, written: str, origin: Origin, others: tuple[Store, ...]) -> str | None:
    """A code that ISO lacks may be the store's own, in a line that no other store reads."""
    if not others and _is_own_code(layers.store, written):
        return written
    return known(written, origin, layers.found)


def read_territories(layers: Layers) -> Territories | None:
    for block, others in reversed(layers.stack):
        if "territories" not in block:
            continue
        said = block["territories"]
        if isinstance(said, Seq):
            codes = [sold_in(layers, *each, others) for each in block.listed("territories")]
        else:
            codes = [_code(layers, *each, others) for each in said.listed("except")] if isinstance(said, Map) else []
        return Territories(block.at["territories"], not isinstance(said, Seq), frozenset(filter(None, codes)))
    return None
