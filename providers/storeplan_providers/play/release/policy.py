"""How a release widens and when it halts: its ladder, its soak and its `halt_if`, as the manifest has them."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from storeplan.api import Diagnostics, Json, Map, Origin, Want
from storeplan_providers.play.release.names import DRAFT, EVERYONE, percent, share
from storeplan_providers.play.release.options import (
    release_options,
)

USUAL_SOAK = "1d"
USUAL_MIN_USERS = 100
RATES = {"crash_rate": "crash rate", "anr_rate": "ANR rate"}


@dataclass(frozen=True)
class Limits:
    rates: dict[str, Decimal]  # In percent, by the keys of `RATES`.
    min_users: int
    pause_app_store: bool

    def __str__(self) -> str:
        rates = ", ".join(f"{RATES[name]} {percent(limit)}" for name, limit in self.rates.items())
        return f"{rates}, from {self.min_users:,} users" + ("; pauses the App Store" if self.pause_app_store else "")


@dataclass(frozen=True)
class RolloutPolicy:
    rungs: tuple[str, ...]  # Empty for a release with one share.
    soak: str
    limits: Limits | None

    @classmethod
    def from_json(cls, written: Json) -> "RolloutPolicy":
        """`written` is what `read_policy` returns. The state keeps an approved ladder in the same form."""
        limits = None
        if halt_if := written["halt_if"]:
            rates = {name: share(halt_if[name]) for name in RATES if name in halt_if}
            limits = Limits(rates, halt_if["min_users"], halt_if["pause_app_store"])
        return cls(tuple(written["rungs"]), written["soak"], limits)

    def rung_above(self, rollout: str) -> str | None:
        return next((each for each in self.rungs if share(each) > share(rollout)), None)

    @property
    def terms(self) -> dict[str, str | None]:
        """All that an approval of the ladder covers, as a plan shows it."""
        ladder = f"{', '.join(self.rungs)}; {self.soak} at each"
        return {"ladder": ladder, "halt_if": str(self.limits) if self.limits else None}


def policy_of(want: Want) -> RolloutPolicy | None:
    written = release_options(want).get("policy")
    return RolloutPolicy.from_json(written) if written else None


def read_share(written: str, origin: Origin, found: Diagnostics) -> str | None:
    number = Decimal(written.rstrip(" %"))
    if not written.endswith("%"):
        meant = f"`{written}%`" + (f" or `{percent(number * 100)}`" if 0 < number <= 1 else "")
        message = f"`rollout: {written}` has no unit, so it could be a percentage or a fraction."
        found.error("ambiguous-rollout", message, origin, f"Write {meant}.")
    elif not 0 < number <= 100:
        remedy = "To save a release without starting it, write `draft`. To stop one, run `storeplan halt`."
        found.error("bad-value", "A rollout is above 0% and at most 100%.", origin, remedy)
    else:
        return percent(number)
    return None


def read_rungs(block: Map, found: Diagnostics) -> list[str]:
    """The shares that `rollout` names, which is one unless it is a ladder. Empty after a fault."""
    written = [read_share(str(each), origin, found) for each, origin in block.listed("rollout")]
    rungs = [each for each in written if each]
    if len(rungs) < len(written):
        return []
    if any(share(lower) >= share(higher) for lower, higher in pairwise(rungs)):
        remedy = "Write them like `[5%, 20%, 50%, 100%]`."
        found.error("bad-value", "Each rung of a ladder is above the one before it.", block.at["rollout"], remedy)
        return []
    return rungs


def read_policy(block: Map, rungs: list[str], found: Diagnostics) -> Json:
    """The ladder and `halt_if` as JSON, for a want's options. None for a release that has neither."""
    is_ladder = len(rungs) > 1
    if "soak" in block and not is_ladder:
        message = "`soak` is the time at each rung of a ladder, and `rollout` is no ladder."
        remedy = "Write `rollout: [5%, 20%, 50%, 100%]`, or remove `soak`."
        found.warn("unused-key", message, block.at["soak"], remedy)
    halt_if = _read_limits(block, rungs, found) if "halt_if" in block else None
    if not is_ladder and not halt_if:
        return None
    return {"rungs": rungs if is_ladder else [], "soak": block.get("soak", USUAL_SOAK), "halt_if": halt_if}


def _read_limits(block: Map, rungs: list[str], found: Diagnostics) -> Json:
    written, origin = block.child("halt_if"), block.at["halt_if"]
    rates = {name: percent(share(written[name])) for name in RATES if name in written}
    if not rates:
        if not written.faulty:
            found.error("missing-key", "`halt_if` has no limit.", origin, "Add `crash_rate: 1%` or `anr_rate: 0.4%`.")
        return None
    if rungs == [DRAFT]:
        return None
    if rungs == [EVERYONE]:
        message = "`halt_if` can hold back the step to 100%, but halts nothing once everyone has the release."
        found.note("unused-key", message, origin, "To be guarded from the start, write `rollout: [5%, 20%, 100%]`.")
    others = {
        "min_users": written.get("min_users", USUAL_MIN_USERS),
        "pause_app_store": written.get("pause_app_store", False),
    }
    return rates | others
