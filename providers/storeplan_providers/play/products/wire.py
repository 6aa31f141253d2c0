"""Play's JSON for what it sells. One-time products and subscriptions have one shape under two sets of names."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from sys import intern

from storeplan.api import Json, known
from storeplan_providers.model.money import Money

_NANOS = 10**9
_CLOSED = ("AVAILABILITY_UNSPECIFIED", "NO_LONGER_AVAILABLE", "AVAILABLE_IF_RELEASED", "AVAILABLE_FOR_OFFERS_ONLY")


@dataclass(frozen=True, slots=True)
class Family:
    """Subscriptions or one-time products, with the API's names for their parts.

    A "plan" is a subscription's base plan, or a one-time product's purchase option.
    """

    key: str
    noun: str
    plan_noun: str
    product: str
    plan: str
    offer: str
    regions: str
    elsewhere: str  # The prices for regions that Play may add.

    @property
    def renews(self) -> bool:
        return self.key == "subscription"

    @property
    def plans(self) -> str:
        return f"{self.plan}s"

    @property
    def plan_id(self) -> str:
        return f"{self.plan}Id"

    def configs(self, holder: Json) -> dict[str, Json]:
        return keyed(holder, self.regions, "regionCode")

    def is_open(self, config: Json) -> bool:
        availability = known(config.get("availability", _CLOSED[0]), ("AVAILABLE", *_CLOSED), "a region's availability")
        return bool(config.get("newSubscriberAvailability")) or availability == "AVAILABLE"

    def opened(self, config: Json, wanted: bool) -> Json:
        """A region's config, open or closed as `wanted`. Play never lets a region be removed, only closed."""
        if self.renews:
            return config | {"newSubscriberAvailability": wanted}
        if wanted or self.is_open(config):
            return config | {"availability": "AVAILABLE" if wanted else "NO_LONGER_AVAILABLE"}
        # NO_LONGER_AVAILABLE is refused where it was never sold.
        return {"availability": "AVAILABLE_FOR_OFFERS_ONLY"} | config


SUBSCRIPTION = Family(
    key="subscription",
    noun="subscription",
    plan_noun="base plan",
    product="subscription",
    plan="basePlan",
    offer="subscriptionOffer",
    regions="regionalConfigs",
    elsewhere="otherRegionsConfig",
)
ONE_TIME = Family(
    key="one_time",
    noun="one-time product",
    plan_noun="purchase option",
    product="oneTimeProduct",
    plan="purchaseOption",
    offer="oneTimeProductOffer",
    regions="regionalPricingAndAvailabilityConfigs",
    elsewhere="newRegionsConfig",
)
FAMILIES = {family.key: family for family in (SUBSCRIPTION, ONE_TIME)}


def keyed(holder: Json, name: str, key: str) -> dict[str, Json]:
    return {entry[key]: entry for entry in (holder or {}).get(name, ())}


def with_entry(holder: Json, name: str, key: str, entry: Json) -> Json:
    """A list in the update mask is replaced whole, so all its other entries go along."""
    return holder | {name: list((keyed(holder, name, key) | {entry[key]: entry}).values())}


def with_values(holder: Json, values: Mapping[str, Json]) -> Json:
    """`None` takes a field out. An empty object stays, because Play uses those as markers."""
    return {name: value for name, value in (holder | values).items() if value is not None}


def tags_of(holder: Json) -> list[str]:
    return [each["tag"] for each in (holder or {}).get("offerTags", ())]


def with_tags(holder: Json, tags: Iterable[str]) -> Json:
    return holder | {"offerTags": [{"tag": tag} for tag in tags]}


def amount_of(money: Json) -> str:
    return _amount(money.get("units", "0"), money.get("nanos", 0), money["currencyCode"])


@lru_cache(maxsize=65536)
def _amount(units: str, nanos: int, currency: str) -> str:
    return str(Money(Decimal(units) + Decimal(nanos) / _NANOS, currency))


@lru_cache(maxsize=65536)
def money_of(amount: str) -> Json:
    money = Money.of(amount)
    units, nanos = divmod(int(money.amount * _NANOS), _NANOS)
    return {"currencyCode": money.currency, "units": str(units), "nanos": nanos}


def compact(value: Json) -> Json:
    """The same JSON in less memory: equal strings and amounts become one object. So never change one in place."""
    if isinstance(value, str):
        return intern(value)
    if isinstance(value, list):
        return [compact(each) for each in value]
    if not isinstance(value, dict):
        return value
    return (
        money_of(amount_of(value)) if "currencyCode" in value else {name: compact(each) for name, each in value.items()}
    )


def amounts_of(configs: Mapping[str, Json], name: str = "price") -> dict[str, str]:
    return {intern(region): amount_of(config[name]) for region, config in configs.items() if name in config}
