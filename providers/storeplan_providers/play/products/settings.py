"""A plan's own settings, between the manifest's names and Play's."""

from collections.abc import Mapping

from storeplan.api import Field, Json
from storeplan_providers.play.products import markers
from storeplan_providers.play.products.options import PlayDefaults
from storeplan_providers.play.products.plans import BUY, PREPAID, RENEWING, ProductPlan, period_of, type_of

FLAGS = (Field("legacy_compatible", "legacyCompatible"), Field("multi_quantity", "multiQuantityEnabled"))
RECOVERY = (Field("grace_period", "gracePeriodDuration"), Field("account_hold", "accountHoldDuration"))
# The settings that each type of plan has. The other types, such as prepaid plans, have none.
_TAKES = {
    RENEWING: ("legacy_compatible", "grace_period", "account_hold"),
    "installmentsBasePlanType": ("grace_period", "account_hold"),
    BUY: ("legacy_compatible", "multi_quantity"),
}


def inapplicable(kind: str) -> list[str]:
    return [spec.name for spec in (*FLAGS, *RECOVERY) if spec.name not in _TAKES.get(kind, ())]


def new_type(plan: ProductPlan) -> str:
    if not plan.family.renews:
        return BUY
    return PREPAID if plan.declared.values.get("prepaid") else RENEWING


def settings_of(live: Json) -> dict[str, Json]:
    terms = live.get(type_of(live), {})
    return {
        "period": period_of(live),
        "prepaid": PREPAID in live,
        "tags": markers.users_tags(live),
        **{spec.name: terms.get(spec.wire, False) for spec in FLAGS},
        **{spec.name: terms.get(spec.wire) for spec in RECOVERY},
    }


def with_settings(live: Json, values: Mapping[str, Json]) -> Json:
    kind = type_of(live)
    given = [spec for spec in (*FLAGS, *RECOVERY) if spec.name in values and spec.name in _TAKES.get(kind, ())]
    live = live | {kind: live[kind] | {spec.wire: values[spec.name] for spec in given}}
    if "tags" in values:
        live = markers.with_users_tags(live, values["tags"])
    return live


def new_plan(plan: ProductPlan, siblings: list[Json]) -> Json:
    """A draft with no regions. Only one plan can be legacy-compatible, so a new one is not if a sibling is."""
    values = plan.declared.values
    taken = any(settings_of(each)["legacy_compatible"] for each in siblings)
    legacy = plan.declared.options_as(PlayDefaults)["defaults"].get("legacy_compatible", False) and not taken
    terms = {"billingPeriodDuration": values["period"]} if plan.family.renews else {}
    return with_settings({plan.family.plan_id: plan.id, new_type(plan): terms}, {"legacy_compatible": legacy} | values)
