"""Subscriptions, their base plans, and the prices that existing subscribers pay."""

from decimal import Decimal

from storeplan_sandbox.play import errors
from storeplan_sandbox.play.errors import invalid
from storeplan_sandbox.play.products import checks, money
from storeplan_sandbox.play.products.base import Key
from storeplan_sandbox.play.products.product import Parts, Products
from storeplan_sandbox.wire import Json

RENEWING, PREPAID, INSTALLMENTS = "autoRenewingBasePlanType", "prepaidBasePlanType", "installmentsBasePlanType"
PERIOD = "billingPeriodDuration"

_PERIODS = {checks.span(period) for period in ("P1W", "P4W", "P1M", "P2M", "P3M", "P4M", "P6M", "P8M", "P1Y")}
_PREPAID_PERIODS = _PERIODS | {checks.span("P1D"), checks.span("P3D")}
_COMMITMENT = ("committedPaymentsCount", "renewalType")
_RENEWAL_DEFAULTS = {
    "resubscribeState": "RESUBSCRIBE_STATE_ACTIVE",
    "prorationMode": "SUBSCRIPTION_PRORATION_MODE_CHARGE_ON_NEXT_BILLING_DATE",
}


class Subscriptions(Products):
    noun = "subscription"
    plural = "subscriptions"
    message = "Subscription"
    id_pattern = r"[a-z0-9][a-z0-9_.]{0,39}"
    required_text = ("title",)
    parts = "basePlans"
    part_noun = "base plan"
    regional = "regionalConfigs"
    elsewhere = "otherRegionsConfig"

    @property
    def _held(self) -> dict[str, Json]:
        return self.catalogue.subscriptions

    def delete(self) -> None:
        subscription = self.get()
        if any(plan["state"] != "DRAFT" for plan in subscription.get(self.parts, ())):
            raise errors.precondition("A subscription cannot be deleted once a base plan has been published.")
        self._drop_offers(subscription["productId"], {})
        super().delete()

    def _replace(self, key: Key, changed: Json) -> Json:
        plans = checks.keyed(changed, self.parts)
        self._drop_offers(key[0], plans)
        for name, plan in plans.items():
            if plan["state"] != "DRAFT":
                self._note_prices(f"{key[0]}/{name}", plan)
        return super()._replace(key, changed)

    def _drop_offers(self, product_id: str, kept_plans: dict[str, Json]) -> None:
        for name, offer in list(self.catalogue.offers.items()):
            if offer["productId"] == product_id and offer["basePlanId"] not in kept_plans:
                del self.catalogue.offers[name]

    def _note_prices(self, name: str, plan: Json) -> None:
        """Records each new price of a published plan. We assume that every such price gains some subscribers."""
        cohorts = dict(self.catalogue.cohorts.get(name, {}))
        # Clients name the cut-off by their own clock, often in whole seconds.
        now = int(self.store.conditions.wall())
        for config in plan.get(self.regional, ()):
            paid = cohorts.get(config["regionCode"], [])
            if "price" in config and (price := money.as_text(config["price"])) != (paid[-1][1] if paid else None):
                cohorts[config["regionCode"]] = [*paid, [now, price]]
        self.catalogue.cohorts[name] = cohorts

    def _check_parts(self, parts: dict[str, Json], before: dict[str, Json]) -> None:
        if missing := [name for name, plan in before.items() if name not in parts and plan["state"] != "DRAFT"]:
            raise invalid(f"Base plans that have been published cannot be removed. Missing: {', '.join(missing)}")
        if sum("legacyCompatible" in plan.get(RENEWING, ()) for plan in parts.values()) > 1:
            raise invalid("At most one base plan can be legacy compatible.")

    def _settled_part(self, part: Json, old: Json) -> Json:
        for config in part.get(self.regional, ()):
            if "newSubscriberAvailability" in config and "price" not in config:
                raise invalid(f"Price for {config['regionCode']} must be set, as it is open to new subscribers.")
        kind = checks.one_of(part, RENEWING, PREPAID, INSTALLMENTS)
        terms, period = part[kind], part[kind].get(PERIOD, "")
        if checks.span(period) not in (_PREPAID_PERIODS if kind == PREPAID else _PERIODS):
            raise invalid(f"The billing period {period} is not supported for this type of base plan.")
        if kind == INSTALLMENTS and not all(name in terms for name in _COMMITMENT):
            raise invalid(f"An installments base plan needs {' and '.join(_COMMITMENT)}.")
        if old and (kind not in old or _immutable(old[kind]) != _immutable(terms)):
            raise invalid(f"The type, billing period and commitment of base plan {part['basePlanId']} are immutable.")
        terms = ({"timeExtension": "TIME_EXTENSION_ACTIVE"} | terms) if kind == PREPAID else _renewal(terms)
        return part | {kind: terms | {PERIOD: checks.respelled(period, self.settings.play_durations)}}


def _immutable(terms: Json) -> list[object]:
    return [checks.span(terms[PERIOD]), *map(terms.get, _COMMITMENT)]


def _renewal(terms: Json) -> Json:
    period = checks.length(terms[PERIOD])
    usual_grace = _default_grace_days(period)
    terms = _RENEWAL_DEFAULTS | {"gracePeriodDuration": f"P{usual_grace}D"} | terms
    grace = _days(terms["gracePeriodDuration"], "grace period", min(int(period), 30))
    hold = _days(terms.get("accountHoldDuration", f"P{60 - grace}D"), "account hold", 60)
    if not 30 <= grace + hold <= 60:
        raise invalid("The sum of the grace period and the account hold must be between P30D and P60D.")
    return terms


def _default_grace_days(period_days: Decimal) -> int:
    if period_days < 28:
        return 3
    return 7 if period_days <= 30 else 14


def _days(duration: str, noun: str, most: int) -> int:
    days = checks.span(duration)[1]
    if duration != f"P{days}D" or days > most:
        raise invalid(f"The {noun} must be in days, between P0D and P{most}D.")
    return days


class BasePlans(Parts):
    parent = Subscriptions
    ids = ("productId", "basePlanId")
    noun = parent.part_noun
    plural = parent.plural
    request_name = "BasePlan"

    def delete(self) -> None:
        key = self._key({})
        self._check_draft(key)
        self._keep(key, {name: plan for name, plan in self._siblings(key).items() if name != key[1]})

    def migrate_prices(self) -> Json:
        return self._migrate(self._key(self.body), self.body)

    def batch_migrate_prices(self) -> Json:
        return {"responses": self._batch(self.body.get("requests", ()), dict, self._migrate)[self.plural]}

    def _migrate(self, key: Key, request: Json) -> Json:
        version = self._version(request.get("regionsVersion", {}).get("version", ""))
        name, sold_in = "/".join(key), checks.keyed(self._find(key), "regionalConfigs")
        if "regionalPriceMigrations" not in request:
            raise invalid("At least one regional price migration must be specified.")
        cohorts, moved = dict(self.catalogue.cohorts.get(name, {})), []
        for migration in request["regionalPriceMigrations"]:
            region = migration.get("regionCode", "")
            money.currency_of(region, version)
            if region not in sold_in:
                raise invalid(f"The base plan {name} has no price for {region}.")
            cut_off = checks.moment(migration.get("oldestAllowedPriceVersionTime", ""))
            paid = cohorts.get(region, [])
            if old := [price for since, price in paid[:-1] if since <= cut_off]:
                cohorts[region] = paid[len(old) :]
                increase = migration.get("priceIncreaseType")
                moved.append({"plan": name, "region": region, "from": old, "to": paid[-1][1], "increase": increase})
        self.catalogue.cohorts[name] = cohorts
        self.catalogue.migrations += moved
        return {}
