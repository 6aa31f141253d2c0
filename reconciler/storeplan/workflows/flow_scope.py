"""What of the stores a flow is about: the releases that it ships, and the facts that it waits for."""

import glob
from collections.abc import Mapping, Sequence

from storeplan.applying.session import Run
from storeplan.core.change import Selection
from storeplan.core.kind import Standing
from storeplan.core.release import Build
from storeplan.core.want import Json, Target
from storeplan.core.watching import Report
from storeplan.planning.selection import selects
from storeplan.plugins import providers
from storeplan.rules.book import FlowStep, Invocation
from storeplan.rules.templates import as_text, is_template
from storeplan.workflows.builds import read_builds
from storeplan.workflows.check import check
from storeplan.workflows.options import Options, Watcher
from storeplan.workflows.project import Project, narrowed


class FlowScope:
    def __init__(self, project: Project, steps: Sequence[FlowStep]) -> None:
        self._project = project
        self._steps = steps
        applies = [each for step in steps for each in step.applies]
        self._selections = [_selection(each) for each in applies]
        # A flow that names the release it widens is not about the others, such as each day's build for testers.
        self._versions = {str(each.args["release"]) for each in applies if each.args.get("release")}
        self.shipping = self._shipping(project.targets)  # By target, the addresses that bring a build to people.
        self.builds: list[Build] = []

    @property
    def addresses(self) -> set[str]:
        return {*self.shipping, *(step.wait["at"] for step in self._steps if "at" in step.wait)}

    async def read_builds(self, run: Run) -> list[Build]:
        """From the files as they are now, which is how an apply step would read them."""
        if not self._selections:
            return []
        _, targets = check(Options(self._project.options.location), Watcher())
        self.shipping = self._shipping(targets)
        exact = Selection(tuple(map(glob.escape, (each for own in self.shipping.values() for each in own))))
        chosen = [each for each in targets if each.address in self.shipping]
        self.builds = await read_builds(narrowed(self._project, exact, chosen), run) if chosen else []
        return self.builds

    def halts(self, reports: Sequence[Report]) -> dict[str, Json]:
        """For each of the flow's rollouts, how often it was halted and whether it is now."""
        return {
            f"{report.address} {each.part} {each.facts['release']}": [each.facts["halts"], each.facts["halted"]]
            for report in reports
            for each in report.standings
            if "halts" in each.facts and self._concerns(report.address, each)
        }

    def candidates(self, wait: Mapping[str, Json], report: Report, shipped: bool) -> list[Standing]:
        """What a wait looks at. Once the flow has `shipped`, another build counts only if the wait names it."""
        own = [
            each for each in report.standings if each.topic == wait["topic"] and wait.get("part") in (None, each.part)
        ]
        if not shipped or wait.get("facts", {}).keys() & {"version", "build", "version_codes"}:
            return own
        return [each for each in own if not self._is_another_build(report.address, each)]

    def _concerns(self, target: str, standing: Standing) -> bool:
        if self._known_at(target):
            return not self._is_another_build(target, standing)
        return any(
            step.wait.get("at") == target and step.wait.get("part") in (None, standing.part) for step in self._steps
        )

    def _is_another_build(self, target: str, standing: Standing) -> bool:
        builds, facts = self._known_at(target), standing.facts
        if not builds or "release" not in facts:
            return False
        return not any((each.release, each.number) == (facts["release"], facts.get("build")) for each in builds)

    def _known_at(self, target: str) -> list[Build]:
        return [each for each in self.builds if each.number and each.address.startswith(f"{target}/")]

    def _shipping(self, targets: Sequence[Target]) -> dict[str, list[str]]:
        found = {}
        for target in targets:
            wants = [
                want
                for want in target.wants
                if providers()[target.store].releases.ships(want)
                and any(selects(each, want.address) for each in self._selections)
            ]
            named = [want for want in wants if want.key.get("version") in self._versions]
            if wants:
                found[target.address] = [want.address for want in named or wants]
        return found


def fits(standing: Standing, store: str, wait: Mapping[str, Json]) -> bool:
    """A list in the manifest is a choice. A state may be the store's own, or what events call it."""
    wanted = dict(wait.get("facts", {}))
    if "for" in wait and "in_review" in standing.facts:
        wanted.setdefault("in_review", False)  # Nobody has it yet, so that time proves nothing.
    shared = providers()[store].releases.states.get(standing.topic, {})
    for name, value in wanted.items():
        shown = as_text(standing.facts.get(name))
        spellings = {shown, shared.get(shown, shown)} if name == "state" else {shown}
        if spellings.isdisjoint(map(as_text, value if isinstance(value, list) else [value])):
            return False
    return True


def _selection(apply: Invocation) -> Selection:
    """A pattern that a template makes could be any."""

    def patterns(name: str) -> list[str]:
        value = apply.args.get(name) or []
        return [str(each) for each in (value if isinstance(value, list) else [value])]

    only, skip = patterns("only"), patterns("skip")
    return Selection(
        () if any(map(is_template, only)) else tuple(only), tuple(each for each in skip if not is_template(each))
    )
