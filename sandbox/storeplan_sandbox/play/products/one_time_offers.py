"""Discounted offers on one-time products."""

from collections.abc import Sequence
from decimal import Decimal

from storeplan_sandbox.play.errors import invalid
from storeplan_sandbox.play.products import checks, money
from storeplan_sandbox.play.products.base import Resources, Switched
from storeplan_sandbox.play.products.offers import check_discount
from storeplan_sandbox.play.products.one_time import OneTimeProducts, PurchaseOptions, check_availability
from storeplan_sandbox.wire import Json

_REGIONS = OneTimeProducts.regional


class OneTimeOffers(Resources, Switched):
    ids = ("productId", "purchaseOptionId", "offerId")
    noun = "offer"
    plural = "oneTimeProductOffers"
    message = request_name = "OneTimeProductOffer"
    id_pattern = checks.PART_ID

    @property
    def _held(self) -> dict[str, Json]:
        return self.catalogue.one_time_offers

    def _settled(self, new: Json, old: Json, mask: Sequence[str], version: money.Version) -> Json:
        options = PurchaseOptions(self.store, self.call, self.path, self.body)
        sold_in = checks.keyed(options._find((new["productId"], new["purchaseOptionId"])), _REGIONS)
        terms = new[checks.one_of(new, "discountedOffer", "preOrderOffer", "gameRewardOffer")]
        for name in {"startTime", "endTime"} & terms.keys():
            checks.moment(terms[name])
        if not 0 <= int(terms.get("redemptionLimit", 0)) <= 50:
            raise invalid("The redemption limit must be between 1 and 50.")
        regions, before = checks.keyed(new, _REGIONS), checks.keyed(old, _REGIONS)
        for region, config in regions.items():
            money.currency_of(region, version)
            check_availability(region, config, before.get(region))
            if "price" not in sold_in.get(region, ()):
                raise invalid(f"The purchase option has no price for {region}, so the offer cannot be made there.")
            way = checks.one_of(config, "noOverride", "absoluteDiscount", "relativeDiscount")
            if way == "absoluteDiscount":
                money.regional(config[way], region, version, discount=True)
            if way != "noOverride":
                check_discount(config[way], sold_in[region]["price"], Decimal(1), region)
        kept = {"state": old.get("state", "DRAFT"), "regionsVersion": {"version": version.name}}
        return checks.with_list(new, _REGIONS, regions.values()) | kept
