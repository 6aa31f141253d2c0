"""How far a flow has come, and the builds and rollouts that this progress belongs to."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

from storeplan.core.release import Build
from storeplan.core.soak import Memory
from storeplan.core.want import Json
from storeplan.rules.book import FlowStep

_MOST_EARLIER = 100
_NEVER_HALTED = [0, False]


@dataclass
class FlowProgress:
    """As it is stored. Every field but `begun` has a default, so that a record which lacks one still opens."""

    begun: str  # Names this pass through the flow.
    finished: list[list[str]] = field(default_factory=list)  # The name and digest of each step.
    void: list[str] = field(default_factory=list)  # Finished waits and questions that a halt has undone.
    complete: bool = False
    builds: dict[str, str] | None = None  # By the release's address. A build that is not known yet is empty.
    halts: dict[str, Json] = field(default_factory=dict)  # By rollout, at the last look.
    # Whether these steps are known not to have run before. With no record, `--resume` cannot assume that.
    first_pass: bool = False
    permitted: list[str] = field(default_factory=list)  # Steps that a person has let run without that knowledge.
    unshipped: bool = False  # When it began, a store did not have one of its builds.
    earlier_builds: list[str] = field(default_factory=list)  # Those of earlier passes.
    since: float | None = None  # When the current wait began, in a record from before waits used `Soak`.

    @classmethod
    def recall(cls, memory: Memory, flow: str) -> "FlowProgress | None":
        record = memory.recall(f"flow {flow}")
        return cls(**{"first_pass": True, **record}) if record else None

    def save(self, memory: Memory, flow: str) -> None:
        memory.remember(f"flow {flow}", asdict(self))

    def following(self, begun: str) -> "FlowProgress":
        """The start of the next pass."""
        known = [*self.earlier_builds, *filter(None, (self.builds or {}).values())]
        return FlowProgress(begun, earlier_builds=list(dict.fromkeys(known))[-_MOST_EARLIER:])

    def is_finished(self, index: int, step: FlowStep) -> bool:
        return index < len(self.finished) and step.name not in self.void

    def next_step(self, steps: Sequence[FlowStep]) -> FlowStep | None:
        return next((step for index, step in enumerate(steps) if not self.is_finished(index, step)), None)

    def finish(self, step: FlowStep, steps: Sequence[FlowStep]) -> None:
        if step.name in self.void:
            self.void.remove(step.name)
        else:
            self.finished.append([step.name, step.digest])
        self.since, self.complete = None, self.next_step(steps) is None

    def other_build(self, builds: Sequence[Build], steps: Sequence[FlowStep]) -> str:
        """Says why the progress belongs to other builds than these, or is empty. A build may move between tracks."""
        if self.builds is None:
            applied = any(step.applies for step in steps[: len(self.finished)])
            lacking = [each for each in builds if not each.shipped] if applied else []
            return f"The store does not have {_names(lacking)}, so the flow was not begun for it." if lacking else ""
        now = self._filled(builds)
        before = {address: name or now.get(address, "") for address, name in self.builds.items()}
        if _identities(before) == _identities(now):
            return ""
        return f"The flow was begun for {_listed(before)}, and the manifest now means {_listed(now)}."

    def tie_to(self, builds: Sequence[Build]) -> None:
        if self.builds is None:
            self.unshipped = any(each.number and not each.shipped for each in builds)
        self.builds = self._filled(builds)

    def open_to_halts(self, steps: Sequence[FlowStep]) -> list[str]:
        """The waits and questions that a halt would undo: those finished since the last apply, if another follows."""
        names = []
        for step in reversed(steps[: len(self.finished)]):
            if step.applies:
                break
            if not step.rule:
                names.append(step.name)
        return names if any(step.applies for step in steps[len(self.finished) :]) else []

    def note_halts(self, halts: Mapping[str, Json], steps: Sequence[FlowStep]) -> None:
        if any(self.halts.get(rollout, _NEVER_HALTED) != record for rollout, record in halts.items()):
            self.void, self.since = self.open_to_halts(steps), None
            self.halts |= halts

    def _filled(self, builds: Sequence[Build]) -> dict[str, str]:
        """The builds' names by address. A run without the binary may not know one, and keeps the recorded name."""
        return {each.address: each.name or (self.builds or {}).get(each.address, "") for each in builds}


def _identities(builds: Mapping[str, str]) -> set[tuple[str, ...]]:
    return {(*address.split("/")[:2], name or address) for address, name in builds.items()}


def _listed(builds: Mapping[str, str]) -> str:
    return " and ".join(dict.fromkeys(name or address for address, name in builds.items())) or "no release"


def _names(builds: Sequence[Build]) -> str:
    return _listed({each.address: each.name for each in builds})
