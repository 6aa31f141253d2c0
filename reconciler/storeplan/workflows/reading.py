"""What came of reading one app on one store and comparing it with the manifest."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from storeplan.applying.session import Session
from storeplan.core.change import Change, Problem
from storeplan.core.diagnostic import BadInput
from storeplan.core.faults import Later
from storeplan.planning.diff import Difference
from storeplan.transport.redaction import explain, redact


@dataclass
class StoreReading:
    session: Session
    found: Difference = field(default_factory=Difference)
    problem: Problem | None = None  # Why the store could not be read or planned. `found` is then empty.


def differences(readings: Sequence[StoreReading]) -> list[tuple[Session, Sequence[Change]]]:
    """The changes of each store that could be read."""
    return [(each.session, each.found.changes) for each in readings if not each.problem]


def reason_of(error: Exception) -> str:
    """One line that is fit to show, with the way out if the error is in the user's input."""
    return redact(error.sentences) if isinstance(error, BadInput) else explain(error)


def problem_of(session: Session, error: Exception) -> Problem:
    return Problem(session.target.address, "later" if isinstance(error, Later) else "failed", explain(error))
