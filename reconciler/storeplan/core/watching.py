"""What a look at the stores, a flow and a scheduled run came to."""

from collections.abc import Sequence
from dataclasses import dataclass

from storeplan.core.change import Note, Problem
from storeplan.core.kind import Standing
from storeplan.core.outcome import Exit, Status, exit_for, firing_statuses
from storeplan.core.want import Json


@dataclass(frozen=True, slots=True)
class Report:
    """One app on one store."""

    app: str
    store: str
    title: str
    endpoint: str
    standings: tuple[Standing, ...] = ()
    problem: Problem | None = None

    @property
    def address(self) -> str:
        return f"{self.app}/{self.store}"


@dataclass(frozen=True, slots=True)
class StepReport:
    name: str
    what: str
    status: Status | None = None  # None if it was not reached.
    message: str = ""


@dataclass(frozen=True, slots=True)
class FlowResult:
    flow: str
    steps: Sequence[StepReport]
    run: str = ""  # Empty for a preview, and where nothing was left to do.
    firings: Sequence[Json] = ()
    interrupted: bool = False
    halts: Sequence[Note] = ()  # What `halt_if` halted on the way.
    failed_halts: Sequence[Problem] = ()

    @property
    def exit(self) -> Exit:
        statuses = [*(each.status for each in self.steps if each.status), *firing_statuses(self.firings)]
        statuses += [each.status for each in self.failed_halts]
        return Exit.INTERRUPTED if self.interrupted else exit_for(statuses)


@dataclass(frozen=True)
class Tended:
    """`run` is empty if there was nothing to do, and then the state is unchanged."""

    run: str = ""
    reports: Sequence[Report] = ()
    halts: Sequence[Note] = ()
    problems: Sequence[Problem] = ()
    firings: Sequence[Json] = ()
    flows: Sequence[FlowResult] = ()
    unsettled: Sequence[str] = ()  # For each recent action whose outcome only a person can find out.
    interrupted: bool = False

    @property
    def looked(self) -> bool:
        return bool(self.run)

    @property
    def rung_due(self) -> bool:
        """Whether an apply would climb a ladder now."""
        return any(each.topic == "ladder" and each.facts["due"] for report in self.reports for each in report.standings)

    @property
    def statuses(self) -> list[Status]:
        """A flow that waits for time or for a person is doing its job."""
        steps = [step.status for flow in self.flows for step in flow.steps if step.status in ("failed", "stale")]
        return [*(each.status for each in self.problems), *firing_statuses(self.firings), *steps]

    @property
    def exit(self) -> Exit:
        return Exit.INTERRUPTED if self.interrupted else exit_for(self.statuses)
