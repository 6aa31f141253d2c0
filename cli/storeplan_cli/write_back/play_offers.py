"""Writes back what a Google Play offer or sale says with a key inside its block, such as `trial` or `discount`."""

import re
from collections.abc import Iterator

from storeplan.api import Json
from storeplan.core.edit import Edit
from storeplan_cli.write_back.site import Patch, Site
from storeplan_cli.write_back.ways import Value
from storeplan_providers.play.products.offered import Offered

# As `play.products.terms.described` words an offer of one phase.
_TERMS = {"trial": re.compile(r"free for (P\w+)"), "discount": re.compile(r"([0-9.]+%) off(?: for [\w ]+)?")}
_OF_A_SALE = {"start": "start", "end": "end", "on_sale": "active"}


class OfferKey(Value):
    """Its field's origin is the whole offer."""

    def __init__(self, site: Site, edit: Edit, key: str, new: Json) -> None:
        super().__init__(site, edit)
        self.leaf, self.new = (key,), new

    def is_met(self, declared: Json) -> bool:
        return bool(declared == self.edit.value)

    def in_place(self) -> Iterator[Patch]:
        if not self.origin.template and (keys := self.site.keys_at(self.app, self.origin)):
            yield self.at((*keys, *self.leaf))


def offer_key(site: Site, edit: Edit) -> OfferKey | None:
    """None for a field that has a line of its own, or that no one key can say."""
    offered, name = edit.want.source, edit.spec.name
    if not isinstance(offered, Offered) or edit.value is None:
        return None
    if offered.sale and name in _OF_A_SALE:
        return OfferKey(site, edit, _OF_A_SALE[name], edit.value)
    for key, form in _TERMS.items() if name == "terms" else ():
        if said := form.fullmatch(edit.value):
            return OfferKey(site, edit, key, said[1])
    return None
