"""What the wants of products, prices and offers carry besides their fields."""

from storeplan.api import Json, WantOptions
from storeplan_providers.play.products.terms import Term


class PlayDefaults(WantOptions, total=False):
    """For a product or an offer. A want that `pull` has found has no options at all."""

    defaults: dict[str, Json]  # What a new one gets for the fields that are not declared.


class PlayPriceOptions(WantOptions):
    base: str | None  # The territory from whose price Play converts the others.
    by_policy: list[str]  # The territories whose price comes from a policy.
    start: str | None
    existing_subscribers: str | None  # `keep` or `migrate`.


class PlayOfferOptions(PlayDefaults):
    terms: list[Term]  # One for each phase.
    by_policy: list[str]
    bases: list[str | None]  # Each phase's base territory.
