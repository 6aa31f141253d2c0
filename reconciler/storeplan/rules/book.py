"""A manifest's rules and flows, with every fault that can be found offline."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from storeplan.core.action import Fields, Shape
from storeplan.core.diagnostic import BadInput, Diagnostics, Origin, did_you_mean
from storeplan.core.want import Json
from storeplan.manifest.load import Manifest
from storeplan.manifest.tree import Map
from storeplan.planning.planfile import digest
from storeplan.plugins import identify
from storeplan.rules import events
from storeplan.rules.arguments import check_arguments, check_template
from storeplan.rules.fields import shape_at
from storeplan.rules.states import StoreWords, check_wait_states, read_rule_states
from storeplan.rules.templates import is_template, template

MAX_DEPTH = 8
MAX_ACTIONS = 200
_STEP_SORTS = ("apply", "wait", "action", "ask")
APPLY = "store.apply"


@dataclass(frozen=True, slots=True)
class Invocation:
    position: str
    kind: str
    args: Mapping[str, Json]
    on_success: Sequence["Invocation"] = ()
    on_error: Sequence["Invocation"] = ()

    def walk(self) -> Iterator["Invocation"]:
        yield self
        for each in (*self.on_success, *self.on_error):
            yield from each.walk()


@dataclass(frozen=True, slots=True)
class EventRule:
    name: str
    digest: str
    actions: Sequence[Invocation]
    on: Sequence[str] = ()
    when: str = ""
    stop_on_error: bool = False
    parallel: bool = False
    store_words: StoreWords = field(default_factory=StoreWords)

    @property
    def is_guard(self) -> bool:
        """Whether it may stop a rollout."""
        return any(events.action(each.kind).guards for top in self.actions for each in top.walk())

    def wants(self, event: Json) -> bool:
        """Raises `TemplateFault`."""
        if event["name"] not in self.on or not self.store_words.concern(event):
            return False
        return not self.when or bool(template(self.when).render({"event": self.store_words.translate(event)}))


@dataclass(frozen=True, slots=True)
class FlowStep:
    """It has a `rule` to run, a `question` to ask, or else it waits."""

    name: str
    digest: str
    rule: EventRule | None = None
    question: str = ""
    wait: Mapping[str, Json] = field(default_factory=dict)

    @property
    def applies(self) -> list[Invocation]:
        actions = self.rule.actions if self.rule else ()
        return [each for top in actions for each in top.walk() if each.kind == APPLY]


@dataclass(frozen=True, slots=True)
class RuleBook:
    rules: Mapping[str, EventRule]
    flows: Mapping[str, Sequence[FlowStep]]
    scheduled: Sequence[str] = ()  # The flows that start by themselves.

    def listens(self, *names: str) -> bool:
        return any(name in rule.on for rule in self.rules.values() for name in names)


def read_book(manifest: Manifest) -> RuleBook:
    """Faults go into `manifest.found`. A book that has any must not be run."""
    reader = _Reader(manifest)
    rules = {name: reader.rule(name, entry) for name, entry in reader.named(manifest.tree.listed("rules"))}
    written = manifest.tree.child("flows")
    flows = {
        flow: [reader.step(flow, name, entry) for name, entry in reader.named(written.listed(flow))] for flow in written
    }
    scheduled = manifest.tree.listed("scheduled_flows")
    for name, at in scheduled:
        if name not in flows:
            remedy = did_you_mean(name, flows, "Add it under `flows:`.")
            manifest.found.error("unknown-flow", f"There is no flow `{name}`.", at, remedy)
    return RuleBook(rules, flows, [name for name, _ in scheduled])


class _Reader:
    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._found = manifest.found
        self._count = 0

    def named(self, entries: list[tuple[Map, Origin]]) -> Iterator[tuple[str, Map]]:
        taken: dict[str, Origin] = {}
        for entry, at in entries:
            if not self._has(entry, "name"):
                continue
            if (name := entry["name"]) in taken:
                self._found.error("set-twice", f"`{name}` is also the name at {taken[name]}.", at, "Rename one.")
            taken[name], self._count = at, 0
            yield name, entry

    def rule(self, name: str, entry: Map) -> EventRule:
        self._has(entry, "on", "actions")
        when = str(entry.get("when", ""))
        if when and not is_template(when):
            when = "{{ " + when + " }}"
        when = when.strip()
        actions: list[Invocation] = []
        for event, at in entry.listed("on"):
            if context := self._event(event, at):
                self._count = 0
                actions = self._invocations(entry.listed("actions"), "", context, {})
                if when:
                    self._condition(when, entry.at["when"], context)
        on = [each for each, _ in entry.listed("on")]
        store_words = read_rule_states(self._manifest, entry, on, when)
        stop = entry.get("stop_on_error", False)
        # `stop_on_error` wins over `parallel`, since actions that have all started cannot be stopped.
        parallel = entry.get("execution_mode") == "parallel" and not stop
        return EventRule(name, digest(entry), actions, on, when, stop, parallel, store_words)

    def step(self, flow: str, name: str, entry: Map) -> FlowStep:
        if sum(sort in entry for sort in _STEP_SORTS) != 1:
            self._found.error(
                "bad-value", "A step has exactly one of `apply`, `wait`, `action` and `ask`.", entry.origin
            )
        action = entry.listed("action")
        if "apply" in entry:
            spelt = Map(entry.at["apply"])
            spelt.put("kind", APPLY, spelt.origin)
            spelt.put("args", entry["apply"], spelt.origin)
            action = [(spelt, spelt.origin)]
        actions = self._invocations(action, "", events.event_fields(events.FLOW_STEP), {})
        rule = EventRule(f"{flow}/{name}", digest(entry), actions) if actions else None
        if (wait := entry.child("wait")) and wait.keys() != {"for"}:
            self._awaited(wait)
        return FlowStep(name, digest(entry), rule, entry.get("ask", ""), wait)

    def _awaited(self, wait: Map) -> None:
        known = {each.address: each for each in identify(self._manifest)}
        if not self._has(wait, "at", "topic"):
            return
        if wait["at"] in known:
            check_wait_states(self._manifest, wait, known[wait["at"]])
        else:
            remedy = did_you_mean(wait["at"], known, f"Name one of {', '.join(known)}.")
            self._found.error("no-match", f"`{wait['at']}` is not an app on a store.", wait.at["at"], remedy)

    def _has(self, entry: Map, *keys: str) -> bool:
        """Reports missing keys. The schema leaves that to us: it would drop the rule, and hide its other faults."""
        for key in keys:
            if key not in entry:
                self._found.error("missing-key", f"This needs `{key}`.", entry.origin)
        return all(key in entry for key in keys)

    def _condition(self, when: str, at: Origin, context: Fields) -> None:
        own = Diagnostics()
        check_template(when, at, context, own)
        if not list(own) and not template(when).lone:
            own.error("bad-template", "A condition is one expression.", at, "Write `when: event.attrs.rating < 3`.")
        self._found.extend(own)

    def _event(self, name: str, at: Origin) -> Fields | None:
        if name not in (known := [*events.BUILT_IN, *events.outside_names()]):
            remedy = did_you_mean(name, known, f"The events are {', '.join(known)}.")
            self._found.error("unknown-event", f"`{name}` is not a known event.", at, remedy)
            return None
        try:
            return events.event_fields(name)
        except BadInput as fault:
            self._found.error("bad-plugin", str(fault), at, fault.diagnostics[0].remedy)
            return None

    def _invocations(
        self, entries: list[tuple[Map, Origin]], prefix: str, event: Fields, result: Fields
    ) -> list[Invocation]:
        made = []
        for number, (entry, at) in enumerate(entries, 1):
            self._count += 1
            if self._count > MAX_ACTIONS or prefix.count(".") > 2 * MAX_DEPTH:
                message = f"A rule has at most {MAX_ACTIONS} actions, and {MAX_DEPTH} levels of follow-ups."
                self._found.error("too-large", message, at, "Split it.")
                break
            if self._has(entry, "kind") and (yields := self._check(entry, {**event, **result})) is not None:
                position = f"{prefix}{number}"
                follow_ups = (
                    self._invocations(entry.listed(key), f"{position}.{key}.", event, events.result_fields(outputs))
                    for key, outputs in (("on_success", yields), ("on_error", {}))
                )
                made.append(Invocation(position, entry["kind"], entry.child("args"), *follow_ups))
        return made

    def _check(self, entry: Map, context: Fields) -> Fields | None:
        """What the action yields, or None if there is no such action."""
        kind, at = entry["kind"], entry.at["kind"]
        if kind not in (known := events.action_names()):
            remedy = did_you_mean(kind, known, f"The actions are {', '.join(known)}.")
            self._found.error("unknown-action", f"`{kind}` is not a known action.", at, remedy)
            return None
        try:
            action = events.action(kind)
        except BadInput as fault:
            self._found.error("bad-plugin", str(fault), at, fault.diagnostics[0].remedy)
            return None
        check_arguments(kind, action, entry.child("args"), context, self._found)
        for written, shape in action.expects.items():
            path = written.removesuffix("?")
            given = shape_at(context, path.split("."))
            if (given is None and path == written) or (given and given != shape and Shape.ANY not in (given, shape)):
                has = f"here that is {given}" if given else "nothing here yields it"
                self._found.error("unmet-expectation", f"`{kind}` expects `{path}` as {shape}, and {has}.", at)
        return action.yields
