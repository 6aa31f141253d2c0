"""The events about releases, from what one look at a store shows and the look before it did not.

The first look only takes note, so that old news fires nothing and lost state announces nothing twice.
"""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from storeplan.applying.session import Session
from storeplan.core.action import Occurrence
from storeplan.core.kind import Standing
from storeplan.core.release import Alarm, Milestone, ReviewState, RolloutState
from storeplan.core.want import Json
from storeplan.plugins import providers
from storeplan.rules.runtime import Runtime
from storeplan.rules.states import ONLY_STORE_STATE

_BY_TOPIC = {"review": "review.changed", "beta_review": "review.changed", "rollout": "rollout.changed"}
RELEASE_EVENTS = (*(f"release.{each}" for each in Milestone), *dict.fromkeys(_BY_TOPIC.values()))
_VERDICTS = (ReviewState.APPROVED, ReviewState.REJECTED)
_MOST_COUNTED = 2000  # Far more than the stores show of one app at a time.
_SAID = {
    Milestone.REJECTED: "was rejected",
    Milestone.APPROVED: "was approved",
    Milestone.LIVE: "is live",
    Milestone.HALTED: "was halted",
}


def has_looked(runtime: Runtime, session: Session) -> bool:
    return runtime.outbox.recall(_news_key(session)) is not None


def post_news(runtime: Runtime, session: Session, standings: Sequence[Standing], alarms: Sequence[Alarm]) -> None:
    """Joins the caller's transaction. `alarms` are the app's, from any store, and tell why a release was halted."""
    if runtime.book.listens(*RELEASE_EVENTS):
        _Look(runtime, session, standings, alarms).post()


@dataclass(frozen=True)
class _Reached:
    milestone: Milestone
    standing: Standing


class _Look:
    def __init__(
        self, runtime: Runtime, session: Session, standings: Sequence[Standing], alarms: Sequence[Alarm]
    ) -> None:
        self._runtime = runtime
        self._session = session
        self._standings = standings
        self._alarms = alarms
        self._read_all = not any(each.topic == "unread" for each in standings)
        record = runtime.outbox.recall(_news_key(session))
        self._first = record is None
        # An event's id is made of `epoch`, what it says and how often that was said. So two runs that start from the
        # same state give the same news the same id.
        record = record or {"epoch": secrets.token_hex(8), "counts": {}, "rejected": []}
        self._epoch: str = record["epoch"]
        self._counts: dict[str, int] = record["counts"]
        self._rejected: list[str] = record["rejected"]  # The rejections that stood at the last look.

    def post(self) -> None:
        newly_live = self._post_milestones()
        for topic, name in _BY_TOPIC.items():
            if self._runtime.book.listens(name):
                self._post_changes(topic, name, newly_live)
        # After a first look that missed something, the next one would take what it had missed for news.
        if self._read_all or not self._first:
            counts = dict(list(self._counts.items())[-_MOST_COUNTED:])
            record = {"epoch": self._epoch, "counts": counts, "rejected": self._rejected}
            self._runtime.outbox.remember(_news_key(self._session), record)

    def _post_milestones(self) -> list[Standing]:
        """Returns the releases that have gone live since the last look."""
        reached, newly_live = dict(self._reached()), []
        for what, each in reached.items():
            # A build is approved and goes live once, but it can be sent to review and rejected again.
            rejected_again = each.milestone is Milestone.REJECTED and what not in self._rejected
            if what in self._counts and not rejected_again:
                self._counts[what] = self._counts.pop(what)  # Moves it to the end, as the oldest entries are dropped.
            elif self._first:
                self._counts[what] = 1
            else:
                self._announce(f"release.{each.milestone}", what, self._milestone_attrs(each))
                if each.milestone is Milestone.LIVE:
                    newly_live.append(each.standing)
        rejected = [what for what, each in reached.items() if each.milestone is Milestone.REJECTED]
        self._rejected = rejected if self._read_all else list(dict.fromkeys([*self._rejected, *rejected]))
        return newly_live

    def _reached(self) -> Iterator[tuple[str, _Reached]]:
        """The milestones that the store shows as reached, each under a name that is the same at every look."""
        for standing in (each for each in self._standings if each.facts.get("release")):
            facts = standing.facts
            release = f"{facts.get('channel')} {standing.part} {facts['release']} {facts.get('build')}"
            for milestone in standing.reached:
                if milestone is Milestone.REJECTED:
                    yield f"{milestone} {release} {facts.get('submitted')}", _Reached(milestone, standing)
                else:
                    yield f"{milestone} {release}", _Reached(milestone, standing)
            # Going by the count of halts also catches one of ours that was resumed before this look.
            if facts.get("halts"):
                yield f"{Milestone.HALTED} {release} {facts['halts']}", _Reached(Milestone.HALTED, standing)

    def _milestone_attrs(self, reached: _Reached) -> Json:
        attrs = self._release_attrs(reached.standing)
        build = f" ({attrs['build']})" if attrs["build"] else ""
        place = providers()[self._session.target.store].releases.channels.get(
            attrs["channel"], self._session.service.title
        )
        text = f"{self._session.target.app} {attrs['version']}{build} {_SAID[reached.milestone]}"
        attrs["text"] = f"{text} on {place} ({attrs['part']})."
        if reached.milestone is Milestone.HALTED:
            attrs |= dict.fromkeys(("reason", "crash_rate", "anr_rate", "users"))
            if alarm := next((each for each in self._alarms if _is_about(each, reached.standing)), None):
                attrs |= {**alarm.figures, "reason": alarm.reason, "text": f"{attrs['text']} {alarm.reason}"}
        return attrs

    def _release_attrs(self, standing: Standing) -> Json:
        facts = standing.facts
        channel = facts.get("channel") or self._session.target.store
        return {"channel": channel, "part": standing.part, "version": facts.get("version"), "build": facts.get("build")}

    def _post_changes(self, topic: str, name: str, newly_live: Sequence[Standing]) -> None:
        key = f"{topic} {self._session.scope.key}"
        shared = providers()[self._session.target.store].releases.states.get(topic, {})
        recalled = self._runtime.outbox.recall(key)
        before = {subject: _with_shared_state(was, shared) for subject, was in (recalled or {}).items()}
        now = {
            _subject(each): self._change_attrs(each, shared)
            for each in self._standings
            if each.topic == topic and each.facts.get("state")
        }
        changed = self._changed(name, before, now)
        if topic == "review":
            # A review may have begun and ended between two looks.
            stored = (each for each in newly_live if each.topic != "beta_review")
            changed |= {_subject(each): _over(self._release_attrs(each), ReviewState.RELEASED) for each in stored}
        if self._read_all:
            changed |= dict(self._ended(topic, {own: was for own, was in before.items() if own not in now}))
        else:
            now = before | now  # What is missing may only be unread.
        if recalled is not None:
            for subject, attrs in changed.items():
                was = before.get(subject, {})
                previous = {"previous": was.get("state"), "previous_store_state": was.get("store_state")}
                self._announce(name, f"{topic} {subject} {attrs['state']} {attrs.get('percent')}", attrs | previous)
        if self._read_all or recalled is not None:
            self._runtime.outbox.remember(key, now)

    def _changed(self, name: str, before: Mapping[str, Json], now: Mapping[str, Json]) -> dict[str, Json]:
        """The reviews or rollouts that the event `name` has news of."""
        rules = self._runtime.book.rules.values()
        named = {word for rule in rules if name in rule.on for word in rule.store_words.named}
        changed = {}
        for subject, attrs in now.items():
            if _differs(before.get(subject), attrs):
                changed[subject] = attrs
                continue
            old_word, new_word = before[subject]["store_state"], attrs["store_state"]
            if old_word != new_word and (old_word in named or new_word in named):
                changed[subject] = attrs | {ONLY_STORE_STATE: True}
        return changed

    def _change_attrs(self, standing: Standing, shared: Mapping[str, str]) -> Json:
        facts = standing.facts
        attrs = _with_shared_state(self._release_attrs(standing) | {"state": facts["state"]}, shared)
        if standing.topic == "rollout":
            percent = float(round((facts.get("fraction") or 0) * 100, 6))
            attrs["percent"] = int(percent) if percent.is_integer() else percent
        elif attrs["state"] in _VERDICTS:
            # Tells one verdict from the next, where no look fell between them.
            judged = any(each.reached and _subject(each) == _subject(standing) for each in self._standings)
            attrs["verdict_on"] = f"{facts.get('build')} {facts.get('submitted')}" if judged else None
        return attrs | {"text": standing.text, "attention": standing.attention}

    def _ended(self, topic: str, gone: Mapping[str, Json]) -> Iterator[tuple[str, Json]]:
        """The last event of each review or rollout in `gone`. The stores simply stop showing one that is over."""
        live = {_subject(each) for each in self._standings if each.topic == "live"}
        out = live | {_subject(each) for each in self._standings if each.topic == "rollout"}
        for subject, was in gone.items():
            if topic == "review":
                yield subject, _over(was, ReviewState.RELEASED if subject in out else ReviewState.CLOSED)
            elif topic == "beta_review" and was["state"] not in _VERDICTS:
                yield subject, _over(was, ReviewState.CLOSED)
            elif topic == "rollout" and subject in live and was["percent"] != 100:
                yield subject, _over(was, RolloutState.COMPLETED) | {"percent": 100, "text": "100%"}

    def _announce(self, name: str, what: str, attrs: Json) -> None:
        self._counts[what] = count = self._counts.pop(what, 0) + 1
        target = self._session.target
        where = {"app": target.app, "store": target.store, "channel": target.store, "build": None}
        shown = {key: value for key, value in attrs.items() if key != "verdict_on"}
        self._runtime.post(name, Occurrence(f"{self._epoch} {what} {count}", target.address, where | shown))


def _news_key(session: Session) -> str:
    return f"news {session.scope.key}"


def _is_about(alarm: Alarm, standing: Standing) -> bool:
    facts = standing.facts
    return alarm.version == facts.get("version") or (alarm.part, alarm.build) == (standing.part, facts.get("build"))


def _subject(standing: Standing) -> str:
    subject = f"{standing.part} {standing.facts.get('version') or standing.facts.get('items')}"
    return f"{subject} {standing.facts.get('build')}" if standing.topic == "beta_review" else subject


def _with_shared_state(attrs: Json, shared: Mapping[str, str]) -> Json:
    own = attrs.get("store_state", attrs["state"])
    return attrs | {"state": str(shared.get(own, own)), "store_state": own}


def _differs(was: Json, now: Json) -> bool:
    if not was or any(was.get(name) != now.get(name) for name in ("state", "percent")):
        return True
    return bool("verdict_on" in was and now.get("verdict_on") and was["verdict_on"] != now["verdict_on"])


def _over(was: Json, state: str) -> Json:
    return was | {"state": str(state), "store_state": str(state), "text": state.lower(), "attention": False}
