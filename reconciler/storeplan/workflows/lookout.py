"""A look at the stores that acts on what it sees. It comes before every widening, and with every scheduled run.

It halts what is over its limits, and fires the rules that wait for news. Where a guard could not do its work, it keeps
the app's rollouts from widening for the rest of the run.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial

from storeplan.applying.session import Session
from storeplan.core.change import Block, Note, Problem, Selection
from storeplan.core.decision import Decision
from storeplan.core.diagnostic import BadInput
from storeplan.core.kind import CustomerReview
from storeplan.core.release import Alarm
from storeplan.core.shared import together
from storeplan.core.want import Target
from storeplan.core.watching import Report
from storeplan.plugins import providers, watched
from storeplan.rules import events
from storeplan.rules.customer_reviews import REVIEWED, post_reviews, read_reviews
from storeplan.rules.runtime import Runtime
from storeplan.rules.watched import RELEASE_EVENTS, has_looked, post_news
from storeplan.workflows.builds import shipping
from storeplan.workflows.decide import Deciding
from storeplan.workflows.project import Project, narrowed
from storeplan.workflows.reading import problem_of, reason_of
from storeplan.workflows.standings import read_report


@dataclass
class Outlook:
    reports: list[Report] = field(default_factory=list)
    unread: list[Problem] = field(default_factory=list)  # Stores, or their customer reviews, that could not be read.
    halts: list[Note] = field(default_factory=list)  # What was halted for being over a limit.
    failed_halts: list[Problem] = field(default_factory=list)


async def worth_a_look(project: Project, runtime: Runtime) -> set[str]:
    """The targets to look at before an apply: those with a guard on a release, or whose events need a first look."""
    shipped = {each.address: each for each in project.targets if shipping(project, each)}
    if not shipped:
        return set()
    wanted = {each.address for each in watched(runtime.setting.manifest) if each.wants and each.address in shipped}
    if runtime.book.listens(*RELEASE_EVENTS):
        own = narrowed(project, Selection(), list(shipped.values()))
        async with own.sessions(runtime.setting.run, writing=False, unopened={}) as sessions:
            wanted |= {each.target.address for each in sessions if not has_looked(runtime, each)}
    return wanted | guarded_by_rules(runtime, {each.app for each in shipped.values()})


def guarded_by_rules(runtime: Runtime, apps: Collection[str]) -> set[str]:
    """The apps' addresses, if a rule may halt a rollout on news from the stores. That news can come from any store."""
    if not any(rule.is_guard and {REVIEWED, *RELEASE_EVENTS} & set(rule.on) for rule in runtime.book.rules.values()):
        return set()
    return {each.address for each in watched(runtime.setting.manifest) if each.app in apps}


async def look(project: Project, runtime: Runtime, addresses: Collection[str]) -> Outlook:
    """At the targets with these addresses. The run must have begun, and hold no lock."""
    targets = watched(runtime.setting.manifest)
    chosen = [each for each in targets if each.address in addresses]
    outlook = await _read_and_post(project, runtime, chosen)
    for report in outlook.reports:
        for alarm in _alarms([report], report.app):
            stores = {*alarm.also, report.store} if alarm.running else set(alarm.also)
            reached = [each for each in targets if each.app == report.app and each.store in stores]
            await _halt(project, runtime, reached, alarm, outlook)
    guards_before = _guard_firings(runtime)
    await runtime.retry_recent(lambda rule: rule.is_guard)
    await runtime.deliver()
    if outlook.halts or _guard_firings(runtime) > guards_before:
        # So that a halt is announced by the run that made it, and nobody goes on from what is no longer so.
        halted = {each.address for each in outlook.halts}
        again = await _read_and_post(
            project, runtime, [each for each in targets if each in chosen or each.address in halted]
        )
        outlook.reports, outlook.unread = again.reports, again.unread
        await runtime.deliver()
    _hold_widenings(runtime, targets, outlook, {each.app for each in chosen})
    return outlook


def _guard_firings(runtime: Runtime) -> int:
    guards = {name for name, rule in runtime.book.rules.items() if rule.is_guard}
    return sum(1 for each in runtime.fired() if each["rule"] in guards) if guards else 0


async def post_events(runtime: Runtime, sessions: Sequence[Session], reports: Sequence[Report]) -> list[Problem]:
    """Posts what is new since the last look. Returns why customer reviews could not be read, if so."""

    async def reviews_of(session: Session) -> list[CustomerReview] | Problem | None:
        try:
            return await read_reviews(runtime, session)
        except Exception as error:
            return problem_of(session, error)

    read = [(session, report) for session, report in zip(sessions, reports, strict=True) if not report.problem]
    reviewed = [session for session, _ in read] if runtime.book.listens(REVIEWED) else []
    reviews = list(zip(reviewed, await together(map(reviews_of, reviewed)), strict=True))
    database = runtime.setting.run.database
    with database:
        # Of two looks at once, only one may find a change new.
        database.take_turn()
        for session, report in read:
            post_news(runtime, session, report.standings, _alarms(reports, report.app))
        for session, found in reviews:
            if isinstance(found, list):
                post_reviews(runtime, session, found)
    return [found for _, found in reviews if isinstance(found, Problem)]


def _alarms(reports: Sequence[Report], app: str) -> list[Alarm]:
    return [each.alarm for report in reports if report.app == app for each in report.standings if each.alarm]


async def _read_and_post(project: Project, runtime: Runtime, targets: Sequence[Target]) -> Outlook:
    """One store's missing credentials do not keep the others from being read."""
    outlook, run = Outlook(), runtime.setting.run
    readable = []
    for target in targets:
        try:
            project.service(target, writing=False)
            readable.append(target)
        except BadInput as fault:
            outlook.unread.append(Problem(target.address, "failed", reason_of(fault)))
    if readable:
        run.common.clear()
        async with narrowed(project, Selection(), readable).sessions(run, writing=False) as sessions:
            outlook.reports = await together(read_report(project, session) for session in sessions)
        run.common.clear()
        outlook.unread += [each.problem for each in outlook.reports if each.problem]
        outlook.unread += await post_events(runtime, sessions, outlook.reports)
    return outlook


async def _halt(project: Project, runtime: Runtime, targets: Sequence[Target], alarm: Alarm, outlook: Outlook) -> None:
    if not targets:
        return
    propose = {each.store: partial(providers()[each.store].releases.halt, alarm=alarm) for each in targets}
    decision = Decision("halt", propose, urgent=True)
    deciding = Deciding(narrowed(project, Selection(), targets), decision, acting=True, nested=True)
    failed = f"{alarm.version} is over a limit of `halt_if`, and could not be halted. {alarm.reason}"
    try:
        verdicts = (await deciding(runtime.setting.run)).verdicts
    except BadInput as fault:
        outlook.failed_halts.append(Problem(targets[0].address, "failed", f"{failed} {reason_of(fault)}"))
        return
    for each in verdicts:
        if each.status != "done":
            outlook.failed_halts.append(Problem(each.address, "failed", f"{failed} {each.message}"))
        elif each.acted:
            outlook.halts.append(Note(each.address, "result", f"Halted by `halt_if`. {alarm.reason} {each.message}"))


def _hold_widenings(runtime: Runtime, targets: Sequence[Target], outlook: Outlook, looked_at: set[str]) -> None:
    """Blocks the widening of each app whose guard could not do its work. Only a look at that app lifts the block."""
    reasons: dict[str | None, str] = {}  # By app, or under None for all of them.
    for event, rule, attempts in runtime.loose_ends():
        if unfinished := [each for each in attempts if rule.is_guard and events.action(each.kind).guards]:
            reasons[event.body.get("app")] = (
                f"The rule `{rule.name}` has not halted what it was to. {unfinished[0].message}"
            )
    for problem in outlook.unread:
        if guarded_by_rules(runtime, [app := problem.address.partition("/")[0]]):
            reasons[app] = f"A rule guards this app, and {problem.address} could not be read for it. {problem.message}"
    blocks = runtime.setting.run.guard_blocks
    for target in targets:
        if reason := reasons.get(target.app) or reasons.get(None):
            blocks[target.address] = Block(
                reason.strip(), "No rollout widens until that is mended.", waiting_helps=True
            )
        elif target.app in looked_at:
            blocks.pop(target.address, None)
