"""What an offer gives in each phase, apart from its amounts."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Literal, NamedTuple

from storeplan.api import Json
from storeplan_providers.model.periods import period
from storeplan_providers.play.products.wire import Family


class Term(NamedTuple):
    way: Literal["free", "price", "discount", "other"]  # `other` is what a manifest cannot say.
    duration: str | None  # None for a one-time product.
    times: int = 1
    discount: float = 0

    @property
    def percent(self) -> str:
        return f"{(Decimal(str(self.discount)) * 100).normalize():f}%"


def described(terms: Iterable[Term]) -> str:
    parts = []
    for term in terms:
        way = {"free": "free", "price": "a set price", "discount": f"{term.percent} off", "other": "mixed terms"}
        times = f"{term.times} periods of " if term.times > 1 else ""
        parts.append(way[term.way] + (f" for {times}{term.duration}" if term.duration else ""))
    return ", then ".join(parts)


def phases_of(family: Family, offer: Json) -> list[Json]:
    """A one-time product's offer is its own only phase."""
    if not offer:
        return []
    return list(offer.get("phases", ())) if family.renews else [offer]


def terms_of(family: Family, offer: Json) -> list[Term]:
    terms = []
    for phase in phases_of(family, offer):
        written = phase.get("duration")
        term = Term("other", written and (period(written) or written), phase.get("recurrenceCount", 1))
        ways = {_way(family, term, config) for config in family.configs(phase).values()}
        expressible = len(ways) == 1 and (family.renews or "discountedOffer" in offer)
        terms.append(ways.pop() if expressible else term)
    return terms


def _way(family: Family, term: Term, config: Json) -> Term:
    if "relativeDiscount" in config:
        return term._replace(way="discount", discount=config["relativeDiscount"])
    if "free" in config:
        return term._replace(way="free")
    # A one-time product's offer can give a price only as an amount off.
    return term._replace(way="price") if "price" in config or not family.renews else term
