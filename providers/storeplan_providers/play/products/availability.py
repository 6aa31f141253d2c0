"""Whether and where a plan or an offer is on sale."""

from collections.abc import Collection
from dataclasses import dataclass

from storeplan.api import Approval, Field, Json, Want, known
from storeplan_providers.model.territories import CURRENCIES
from storeplan_providers.play.products.options import PlayDefaults

KNOWN_REGIONS = CURRENCIES["play"].keys()
_STATES = ("DRAFT", "ACTIVE", "INACTIVE", "INACTIVE_PUBLISHED", "CANCELLED")


@dataclass(frozen=True)
class _OnSale(Field):
    asks = (Approval.PUBLISH, Approval.DELETE)

    def approvals(self, live: Json, wanted: Json) -> set[Approval]:
        return {Approval.PUBLISH if wanted else Approval.DELETE}


def everywhere(territories: Json) -> bool:
    """Whether `territories` is `{except: [...]}` and not a list. It then also covers regions that Play adds later."""
    return isinstance(territories, dict)


def named_in(territories: Json) -> list[str]:
    return list(territories["except"] if everywhere(territories) else territories)


def among(territories: Json, offered: Collection[str]) -> set[str]:
    """Those of `offered` that a declared `territories` covers."""
    return set(offered) - set(territories["except"]) if everywhere(territories) else set(territories) & set(offered)


def _listed(territories: Json) -> Json:
    return sorted(among(territories, KNOWN_REGIONS) if everywhere(territories) else territories) or None


ON_SALE = _OnSale("on_sale")
TERRITORIES = Field("territories", same_as=_listed, needs=Approval.PUBLISH)
TAGS = Field("tags", same_as=lambda tags: sorted(map(str, tags)) or None)


def is_on_sale(resource: Json) -> bool | None:
    """None for a draft, which nobody has decided on yet."""
    state = known((resource or {}).get("state", "DRAFT"), _STATES, "its state")
    return None if state == "DRAFT" else state == "ACTIVE"


def on_sale_values(want: Want, resource: Json) -> tuple[bool | None, bool | None]:
    """The live and the wanted value of `on_sale`. None stands for a draft, or for a value that is not managed."""
    live, wanted = is_on_sale(resource), want.values.get("on_sale")
    if live is False and "on_sale" in want.options_as(PlayDefaults).get("defaults", ()):
        # Someone turned it off, and the manifest does not mention `on_sale`, so it stays off. The live value is not
        # recorded as ours either: writing `on_sale: true` later still needs `overwrite`.
        return None, None
    if live is None and not wanted:
        return None, None  # A draft is off sale already.
    return live, wanted


def as_declared(open_in: Collection[str], usual: Collection[str]) -> Json:
    """The shortest `territories` for `pull` to write. None if it is open in all of `usual`, or nowhere."""
    closed = sorted(set(usual) - set(open_in))
    if set(open_in) == set(usual) or not open_in:
        return None
    return {"except": closed} if len(closed) < len(open_in) and set(open_in) <= set(usual) else sorted(open_in)
