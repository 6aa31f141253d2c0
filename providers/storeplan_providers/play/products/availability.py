"""Whether and where a plan or an offer is on sale."""

from collections.abc import Collection
from dataclasses import dataclass

from storeplan.api import Approval, Field, Json, Want, known
from storeplan_providers.model.territories import CURRENCIES

KNOWN_REGIONS = CURRENCIES["play"].keys()
_STATES = ("DRAFT", "ACTIVE", "INACTIVE", "INACTIVE_PUBLISHED", "CANCELLED")


@dataclass(frozen=True)
class _OnSale(Field):
    asks = (Approval.PUBLISH, Approval.DELETE)

    def approvals(self, live: Json, wanted: Json) -> set[Approval]:
        return {Approval.PUBLISH if wanted else Approval.DELETE}


def everywhere(territories: Json) -> bool:
    """Whether a declared value takes in the regions that Play may add."""
    return isinstance(territories, dict)


def named_in(territories: Json) -> list[str]:
    return list(territories["except"] if everywhere(territories) else territories)


def among(territories: Json, offered: Collection[str]) -> set[str]:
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
    """The live and the wanted value of `on_sale`."""
    live, wanted = is_on_sale(resource), want.values.get("on_sale")
    if live is False and "on_sale" in want.options.get("defaults", ()):
        # Neither changed nor agreed to, so declaring `on_sale: true` later still takes `overwrite`.
        return None, None
    return live, None if live is None and not wanted else wanted


def as_declared(open_in: Collection[str], usual: Collection[str]) -> Json:
    """For `pull`. None where there is nothing to say."""
    closed = sorted(set(usual) - set(open_in))
    if set(open_in) == set(usual) or not open_in:
        return None
    return {"except": closed} if len(closed) < len(open_in) and set(open_in) <= set(usual) else sorted(open_in)
