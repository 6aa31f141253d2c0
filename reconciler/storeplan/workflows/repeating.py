"""Goes back to the rules of an earlier run: to repeat them, to see what that would do, or to settle an outcome."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import NamedTuple, TypeVar

from storeplan.applying.session import Run
from storeplan.core.diagnostic import BadInput, bad_input
from storeplan.core.want import Json
from storeplan.rules import evidence
from storeplan.rules.chain import Mode
from storeplan.rules.preview import preview_replay
from storeplan.rules.runtime import Runtime
from storeplan.state.firings import IN_DOUBT, Attempt, Firings
from storeplan.state.runs import Runs
from storeplan.workflows.automation import Fired, automated, concluded
from storeplan.workflows.check import check
from storeplan.workflows.options import Options, Watcher
from storeplan.workflows.project import opened

T = TypeVar("T")
_NO_RULES = "{} fired no rule. To repeat a store write, run `apply` again."


def repeat(options: Options, watcher: Watcher, earlier: str, replay: bool) -> Fired:
    """Raises `Later` while another run works on the same events."""

    async def work(runtime: Runtime) -> Fired:
        if not (claimed := runtime.claim(earlier)):
            return Fired("", remark=_NO_RULES.format(earlier))
        _start(runtime, "replay" if replay else "retry")
        await runtime.repeat(claimed, Mode.REPLAY if replay else Mode.RETRY)
        return concluded(runtime, "" if runtime.fired() else f"No action of {earlier} is left to run again.")

    return _with_rules(options, watcher, earlier, work)


def rehearse_replay(options: Options, watcher: Watcher, earlier: str, reading: bool = True) -> Fired:
    async def work(runtime: Runtime) -> Fired:
        firings = await preview_replay(runtime, earlier, reading)
        return Fired("", firings, remark="Nothing was run." if firings else _NO_RULES.format(earlier))

    return _with_rules(options, watcher, earlier, work)


def add_replay_blockers(options: Options, run: Json) -> None:
    """Gives each action of a run from the history what blocks its replay, as far as that shows without a request.

    With no usable manifest, only the recorded contract can be judged.
    """
    try:
        previews = rehearse_replay(options, Watcher(), run["id"], reading=False).firings
    except BadInput:
        previews = ()
    blockers = {
        (firing["event"]["id"], firing["rule"], action["position"]): action["blockers"]
        for firing in previews
        for action in firing["actions"]
    }
    for firing in run["rules"]:
        for action in firing["actions"]:
            if action["status"] not in ("kept", "blocked"):
                place = firing["event"]["id"], firing["rule"], action["position"]
                action["blockers"] = blockers.get(place, evidence.unsafe(Attempt(**action)))


class _Doubt(NamedTuple):
    name: str  # As `--action` takes it.
    event: str
    rule: str
    attempt: Attempt


def settle(options: Options, watcher: Watcher, earlier: str, chosen: str | None, done: bool) -> Fired:
    """Records what a person has found at the destination of an action whose outcome is in doubt."""

    async def work(runtime: Runtime) -> Fired:
        run = runtime.setting.run
        journal = Firings(run.database)
        doubt = _chosen_doubt(_doubts(runtime, journal, earlier), earlier, chosen)
        message = f"Settled by hand: it had {'its' if done else 'no'} effect."
        with run.database:
            _start(runtime, "settle")
            firing = journal.start(run.id, doubt.event, doubt.rule, doubt.attempt.digest)
            journal.add(firing, replace(doubt.attempt, status="done" if done else "void", message=message))
            journal.end(firing, "settled")
        flow, is_step, _ = doubt.rule.partition("/")
        command = f"flow run {flow} --apply --resume" if is_step else f"retry {earlier}"
        return concluded(runtime, f"`storeplan {command}` now runs {'what follows it' if done else 'it again'}.")

    return _with_rules(options, watcher, earlier, work)


def _doubts(runtime: Runtime, journal: Firings, earlier: str) -> list[_Doubt]:
    found = [
        _Doubt(f"{rule}:{attempt.position}", event.id, rule, attempt)
        for event in runtime.claim(earlier)
        for rule in journal.rules_of(event.id)
        for attempt in journal.evidence(event.id, rule).values()
        if attempt.status in IN_DOUBT
    ]
    names = [each.name for each in found]
    # One rule may have fired for several events.
    return [each._replace(name=f"{each.name}@{each.event}") if names.count(each.name) > 1 else each for each in found]


def _chosen_doubt(doubts: list[_Doubt], earlier: str, chosen: str | None) -> _Doubt:
    if not doubts:
        message = f"No action of run {earlier} has an outcome that is in doubt."
        raise bad_input("no-match", message, remedy=f"`storeplan runs {earlier}` shows how each ended.")
    matching = [each for each in doubts if chosen in (None, each.name)]
    if len(matching) != 1:
        message = f"`{chosen}` is not in doubt." if chosen else f"Run {earlier} has {len(doubts)} actions in doubt."
        choices = ", ".join(f"`--action {each.name}` ({each.attempt.kind})" for each in doubts)
        raise bad_input("no-match", message, remedy=f"Name one: {choices}.")
    return matching[0]


def _start(runtime: Runtime, command: str) -> None:
    run = runtime.setting.run
    Runs(run.database).start(run.id, command, run.checkout.commit)


def _with_rules(options: Options, watcher: Watcher, earlier: str, work: Callable[[Runtime], Awaitable[T]]) -> T:
    manifest, targets = check(options, watcher)
    with opened(manifest.files.folder, targets, options, watcher) as project:

        async def in_run(run: Run) -> T:
            Runs(run.database).one(earlier)
            with automated(project, manifest, run) as runtime:
                return await work(runtime)

        return project.execute(in_run)
