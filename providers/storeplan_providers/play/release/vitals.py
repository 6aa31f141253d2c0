"""A build's crash and ANR rates, judged by its `halt_if`. Whatever is in doubt means wait."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from enum import StrEnum

from storeplan.api import Fault, Json, Once, Refused, now, together
from storeplan_providers.play.release.names import percent
from storeplan_providers.play.release.policy import RATES, Limits
from storeplan_providers.play.reporting import DAY, HOUR, MetricSet, weighted_rate
from storeplan_providers.play.view import PlayView

# A day's figures usually come one or two days after its end.
_STALE_AFTER = timedelta(days=4)


class Health(StrEnum):
    """Worst first. The worst of a build's rates counts."""

    OVER_LIMIT = "over_limit"
    UNREADABLE = "unreadable"
    STALE = "stale"
    NO_DATA = "no_data"
    TOO_FEW_USERS = "too_few_users"
    HEALTHY = "healthy"


@dataclass(frozen=True)
class Vitals:
    health: Health
    text: str
    figures: dict[str, Json] = field(default_factory=dict)  # The rates in percent, `users` and `period`.


async def vitals_of(view: PlayView, codes: list[str], limits: Limits) -> Vitals:
    """The worst of the rates that `limits` names. Play is asked once for each view."""

    async def read() -> Vitals:
        rates = await together(_judged(view, name, codes, limits) for name in limits.rates)
        health = min((each.health for each in rates), key=list(Health).index)
        worst = [each for each in rates if each.health is health]
        figures = {name: value for each in (*rates, *worst) for name, value in each.figures.items()}
        return Vitals(health, " ".join(dict.fromkeys(each.text for each in worst)), figures)

    found: Vitals = await view.vitals.setdefault(f"{codes} {limits}", Once(read)).get()
    return found


async def _judged(view: PlayView, name: str, codes: list[str], limits: Limits) -> Vitals:
    """One rate. Only a whole day's figures can let a build widen. Hourly ones come sooner, and can only halt it."""
    metrics = MetricSet.of(view.reader.companion("reporting"), view.target.identifier, name)
    try:
        ends = await metrics.freshness()
        by_hour = await _by_hour(metrics, ends.get(HOUR), name, codes, limits)
        return by_hour or await _by_day(metrics, ends.get(DAY), name, codes, limits)
    except Fault as fault:
        return Vitals(Health.UNREADABLE, f"The rates cannot be read. {fault}")
    except (ArithmeticError, LookupError, TypeError, ValueError, AttributeError) as error:
        return Vitals(Health.UNREADABLE, f"Google Play's answer about the rates cannot be understood: {error!r}.")


async def _by_day(metrics: MetricSet, end: datetime | None, name: str, codes: list[str], limits: Limits) -> Vitals:
    if not end or not (days := await metrics.samples(DAY, end, codes)):
        return Vitals(Health.NO_DATA, "Google Play has no figures for it yet.")
    latest = days[-1]
    when = f"on {latest.start:%Y-%m-%d}"
    judged = _against_limit(name, latest.rate, latest.users, when, limits)
    if now() - (latest.start + DAY.length) > _STALE_AFTER:
        return Vitals(Health.STALE, f"Its newest figures are from {latest.start:%Y-%m-%d}, too old to go by.")
    if latest.users < limits.min_users:
        text = f"It had {latest.users:,} users {when}, and `min_users` is {limits.min_users:,}."
        return Vitals(Health.TOO_FEW_USERS, text, judged.figures)
    return judged


async def _by_hour(
    metrics: MetricSet, end: datetime | None, name: str, codes: list[str], limits: Limits
) -> Vitals | None:
    """None unless the last 24 hours are over the limit.

    A user has less time to crash in an hour than in a day, so an hourly rate within the limit proves nothing.
    """
    if not end or now() - end > _STALE_AFTER:
        return None
    try:
        hours = await metrics.samples(HOUR, end, codes)
    except Refused as refusal:
        if refusal.status != 400:  # Google takes only some combinations of period, metrics and dimensions.
            raise
        return None
    # One user can be in several hours, so the counts must not be added up.
    users = max((each.users for each in hours), default=0)
    judged = _against_limit(name, weighted_rate(hours), users, f"in the 24 hours to {end:%Y-%m-%d %H:%M} UTC", limits)
    return judged if judged.health is Health.OVER_LIMIT and users >= limits.min_users else None


def _against_limit(name: str, fraction: Decimal, users: int, when: str, limits: Limits) -> Vitals:
    rate, limit = fraction * 100, limits.rates[name]
    health, side = (Health.OVER_LIMIT, "over") if rate > limit else (Health.HEALTHY, "within")
    text = f"Its {RATES[name]} was {percent(rate)} among {users:,} users {when}, {side} the limit of {percent(limit)}."
    return Vitals(health, text, {name: float(round(rate, 4)), "users": users, "period": when})
