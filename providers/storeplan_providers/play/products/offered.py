"""An offer as the manifest declares it for Google Play."""

from dataclasses import dataclass

from storeplan.api import Want
from storeplan_providers.model.catalogue import Offer, Sale


@dataclass(frozen=True)
class Offered:
    offer: Offer
    period: str | None  # The product's.
    sale: Sale | None = None  # On Play a sale is an offer with a start and an end.
    pauses: tuple[Sale, ...] = ()  # For the introductory offer, the product's sales.

    @property
    def title(self) -> str:
        return f"The {'sale' if self.sale else 'offer'} `{self.offer.id}`"

    @property
    def is_introductory(self) -> bool:
        return self.offer.kind == "introductory"


def offered_by(want: Want) -> Offered:
    assert isinstance(want.source, Offered)
    return want.source
