"""Failures that a user has asked for: which requests each one hits, and how often."""

import re
from dataclasses import dataclass, field

from storeplan_sandbox.wire import Call, SandboxError

EFFECTS = (
    "status",
    "status_after",
    "lose_before",
    "lose_after",
    "hang_before",
    "hang_after",
    "conflict",
    "invalidate_edit",
)


@dataclass(slots=True)
class Fault:
    effect: str
    method: str | None = None
    path: str | None = None
    body: str | None = None
    writes: bool = False
    skip: int = 0
    # None keeps firing until the faults are cleared.
    times: int | None = 1
    status: int | None = None
    retry_after: float | None = None
    # Strikes in the middle of a body, once this many bytes in all have arrived on matching uploads.
    after_bytes: int | None = None
    arrived: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        if self.effect not in EFFECTS:
            raise SandboxError(f"There is no effect {self.effect!r}. The effects are: {', '.join(EFFECTS)}.")
        if self.effect.startswith("status") and not 400 <= (self.status or 0) <= 599:
            raise SandboxError(f"The effect {self.effect!r} needs a status from 400 to 599.")
        if self.skip < 0 or (self.times or 0) < 0 or (self.retry_after or 0) < 0:
            raise SandboxError("skip, times and retry_after cannot be negative.")
        if self.after_bytes is not None and (
            self.after_bytes < 1 or self.skip or self.body or not self.effect.startswith(("lose", "hang"))
        ):
            raise SandboxError("after_bytes is at least 1, needs a lose or hang effect, and takes no skip or body.")
        try:
            re.compile(self.path or "")
        except re.error as error:
            raise SandboxError(f"The path {self.path!r} is not a regular expression: {error}.") from error

    def matches(self, call: Call, service: str, write: bool) -> bool:
        return (
            self.times != 0
            and (write or not self.writes)
            and (service == "play" or self.effect != "invalidate_edit")
            and (self.method is None or self.method.upper() == call.method)
            and (self.path is None or re.search(self.path, call.path) is not None)
            and (self.body is None or self.body.encode() in call.body)
        )


class Faults:
    def __init__(self) -> None:
        self.waiting: list[Fault] = []
        self.fired = 0

    def draw(self, call: Call, service: str, write: bool) -> Fault | None:
        """The first fault that is due. Every fault that is still skipping counts the request."""
        due = None
        for fault in self.waiting:
            if fault.after_bytes is not None or not fault.matches(call, service, write):
                continue
            if fault.skip:
                fault.skip -= 1
            elif due is None:
                due = fault
                if fault.times is not None:
                    fault.times -= 1
        return due

    def meter(self, call: Call, service: str, size: int) -> tuple[Fault, int] | None:
        """Counts `size` more bytes of an upload. If a fault cuts it here, returns it and how many of them arrive."""
        for fault in self.waiting:
            if fault.after_bytes is None or not fault.matches(call, service, write=True):
                continue
            room = fault.after_bytes - fault.arrived
            fault.arrived += size
            if size >= room:
                fault.arrived = 0
                if fault.times is not None:
                    fault.times -= 1
                return fault, room
        return None
