"""Offers on subscriptions."""

from collections.abc import Sequence
from decimal import Decimal

from storeplan_sandbox.play.errors import invalid
from storeplan_sandbox.play.products import checks, money
from storeplan_sandbox.play.products.base import Key, Resources, Switched
from storeplan_sandbox.play.products.regions import currency
from storeplan_sandbox.play.products.subscriptions import PERIOD, RENEWING, BasePlans, Subscriptions
from storeplan_sandbox.wire import Json

_REGIONS, _ELSEWHERE = "regionalConfigs", "otherRegionsConfig"
# The scopes that each targeting rule takes, and whether it must have one.
_SCOPES = {
    "acquisitionRule": (("thisSubscription", "anySubscriptionInApp"), True),
    "upgradeRule": (("thisSubscription", "specificSubscriptionInApp"), True),
    "retentionRule": (("thisSubscription",), False),
    "retentionPerUserRule": ((), False),
}


class Offers(Resources, Switched):
    ids = ("productId", "basePlanId", "offerId")
    noun = "offer"
    plural = "subscriptionOffers"
    message = request_name = "SubscriptionOffer"
    id_pattern = checks.PART_ID

    @property
    def _held(self) -> dict[str, Json]:
        return self.catalogue.offers

    def _plan(self, key: Key) -> Json:
        return BasePlans(self.store, self.call, self.path, self.body)._find(key)

    def list(self) -> Json:
        product, plan = self.path["productId"], self.path["basePlanId"]
        if product == "-" and plan != "-":
            raise invalid("The base plan ID must be '-' when the product ID is.")
        if plan != "-":
            self._plan((product, plan))
        elif product != "-":
            Subscriptions(self.store, self.call, self.path, self.body).get()
        return super().list()

    def delete(self) -> None:
        key = self._key({})
        self._check_draft(key)
        del self._held["/".join(key)]

    def _settled(self, new: Json, old: Json, mask: Sequence[str], version: money.Version) -> Json:
        plan = self._plan((new["productId"], new["basePlanId"]))
        if RENEWING not in plan:
            raise invalid("Only auto-renewing base plans can have offers.")
        regions, sold_in = checks.keyed(new, _REGIONS), checks.keyed(plan, _REGIONS)
        if not regions:
            raise invalid("An offer needs at least one regional config.")
        for region in regions:
            money.currency_of(region, version if _REGIONS in mask else self._version(self.store.regions.version))
            if "price" not in sold_in.get(region, ()):
                raise invalid(f"The base plan has no price for {region}, so the offer cannot be made there.")
        if not 1 <= len(new.get("phases", ())) <= 2:
            raise invalid("An offer must have one or two phases.")
        for phase in new["phases"]:
            if checks.keyed(phase, _REGIONS).keys() != regions.keys():
                raise invalid("Every phase must have exactly one regional config for each region of the offer.")
        if "phases" in mask:
            new["phases"] = [self._phase(phase, plan, version) for phase in new["phases"]]
        for name in {"startTime", "endTime"} & new.keys():
            checks.moment(new[name])
        if new.get("targeting"):
            self._check_targeting(new["targeting"])
        return checks.with_list(new, _REGIONS, regions.values()) | {"state": old.get("state", "DRAFT")}

    def _phase(self, phase: Json, plan: Json, version: money.Version) -> Json:
        duration = phase.get("duration", "")
        share = checks.length(duration) / checks.length(plan[RENEWING][PERIOD])
        if not share or phase.get("recurrenceCount", 0) < 1:
            raise invalid("A phase needs a duration, and a recurrence count of at least 1.")
        configs, sold_in = checks.keyed(phase, _REGIONS), checks.keyed(plan, _REGIONS)
        for region, config in configs.items():
            way = checks.one_of(config, "free", "price", "absoluteDiscount", "relativeDiscount")
            if way in ("price", "absoluteDiscount"):
                configs[region] = config | {way: money.regional(config[way], region, version, discount=way != "price")}
            if way.endswith("Discount"):
                check_discount(configs[region][way], sold_in[region]["price"], share, region)
        if _ELSEWHERE in phase:
            _check_elsewhere(phase[_ELSEWHERE], plan, share)
        duration = checks.respelled(duration, self.settings.play_durations)
        return checks.with_list(phase, _REGIONS, configs.values()) | {"duration": duration}

    def _check_targeting(self, targeting: Json) -> None:
        rule = checks.one_of(targeting, *_SCOPES)
        (allowed, required), scope = _SCOPES[rule], targeting[rule].get("scope", {})
        if (scope or required) and not (len(scope) == 1 and scope.keys() <= set(allowed)):
            raise invalid(f"The scope of {rule} must be one of {', '.join(allowed)}.")
        if (other := scope.get("specificSubscriptionInApp")) and other not in self.catalogue.subscriptions:
            raise invalid(f"The targeted subscription {other} is not in this app.")


def _check_elsewhere(config: Json, plan: Json, share: Decimal) -> None:
    way = checks.one_of(config, "free", "otherRegionsPrices", "absoluteDiscounts", "relativeDiscount")
    if _ELSEWHERE not in plan:
        raise invalid("The base plan is missing the other regions config, so the offer cannot be made there.")
    if way in ("otherRegionsPrices", "absoluteDiscounts"):
        money.check_elsewhere(config[way], discount=way == "absoluteDiscounts")
    if "Discount" in way:
        for name in money.ELSEWHERE:
            discount = config[way] if way == "relativeDiscount" else config[way][name]
            check_discount(discount, plan[_ELSEWHERE][name], share, "other regions")


def check_discount(discount: Json | float, price: Json, share: Decimal, place: str) -> None:
    """A discount comes off the plan's price for the length of the phase, which is `share` of a billing period."""
    prorated, code = money.amount_of(price) * share, price["currencyCode"]
    if isinstance(discount, dict):
        left = prorated - money.amount_of(discount)
    elif 0 < discount < 1:
        left = prorated * (1 - Decimal(str(discount)))
    else:
        raise invalid(f"The relative discount for {place} must be strictly between 0 and 1.")
    money.check_bounds(left.quantize(currency(code).unit), code, place)
