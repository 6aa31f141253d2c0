"""The journal of rules: each action, recorded before it runs and again when its outcome is known."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from storeplan.core.want import Json
from storeplan.state.database import Database, Row

# How an attempt at an action stands:
#   open                      it was begun, and its outcome is not recorded
#   done                      it succeeded
#   refused, later, skipped   it had no effect: it was turned down, has to wait, or was never started
#   partial, failed, unknown  it had part of its effect, or may have had some
#   kept, blocked             a later run did not repeat it. These say nothing about its effect
#   void                      a person has said, with `settle`, that the earlier attempts had no effect
#   eligible                  a dry run would repeat it. This is never stored
ActionStatus = Literal[
    "open", "done", "refused", "later", "skipped", "partial", "failed", "unknown", "kept", "blocked", "void", "eligible"
]
NO_EFFECT = ("refused", "later", "skipped", "void")
IN_DOUBT = ("open", "unknown", "partial", "failed")


@dataclass(frozen=True, slots=True)
class Attempt:
    position: str  # Such as `2.on_error.1`.
    kind: str
    status: ActionStatus
    contract: Json = None  # With the action's version.
    identity: str = ""
    credentials: str = ""
    message: str = ""
    outputs: Mapping[str, Json] = field(default_factory=dict)
    blockers: Mapping[str, str] = field(default_factory=dict)
    digest: str = ""  # Of the rule as it was then.


class Firings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def start(self, run: str, event: str, rule: str, digest: str) -> int:
        (row,) = self._database.query(
            "INSERT INTO firings (project, run, event, rule, digest, status) VALUES (?, ?, ?, ?, ?, 'open')"
            " RETURNING seq",
            *(self._database.project, run, event, rule, digest),
        )
        return int(row["seq"])

    def end(self, firing: int, status: str, message: str = "") -> None:
        self._database.write("UPDATE firings SET status = ?, message = ? WHERE seq = ?", status, message, firing)

    def add(self, firing: int, attempt: Attempt) -> int:
        terms = attempt.position, attempt.kind, json.dumps(attempt.contract), attempt.identity, attempt.credentials
        (row,) = self._database.query(
            "INSERT INTO actions"
            " (firing, position, kind, contract, identity, credentials, status, message, blockers, at)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING seq",
            *(firing, *terms, attempt.status, attempt.message, json.dumps(attempt.blockers), self._database.now()),
        )
        return int(row["seq"])

    def conclude(self, seq: int, attempt: Attempt) -> None:
        query = "UPDATE actions SET status = ?, message = ?, outputs = ?, blockers = ? WHERE seq = ?"
        outputs, blockers = json.dumps(attempt.outputs), json.dumps(attempt.blockers)
        self._database.write(query, attempt.status, attempt.message, outputs, blockers, seq)

    def rules_of(self, event: str) -> dict[str, str]:
        """The rules that an event has fired, each with how its latest firing ended."""
        return {row["rule"]: row["status"] for row in self._of_event(event)}

    def cut_off(self, event: str) -> set[str]:
        return {row["rule"] for row in self._of_event(event) if row["status"] == "open"}

    def unfinished(self) -> list[tuple[str, str]]:
        """The events and rules whose latest firing ended with something left to do, and was not blocked."""
        rows = self._database.query(
            "SELECT event, rule FROM firings AS own WHERE project = ? AND status NOT IN ('done', 'skipped', 'blocked')"
            " AND NOT EXISTS (SELECT 1 FROM firings WHERE event = own.event AND rule = own.rule"
            " AND project = own.project AND seq > own.seq) ORDER BY seq",
            self._database.project,
        )
        return [(row["event"], row["rule"]) for row in rows]

    def tries(self, event: str, rule: str, position: str) -> int:
        return sum(1 for row in self._attempts(event, rule) if row["position"] == position)

    def evidence(self, event: str, rule: str) -> dict[str, Attempt]:
        """By position, the latest attempt. One that had no effect does not replace one that may have had some."""
        latest: dict[str, Attempt] = {}
        for row in self._attempts(event, rule):
            attempt, before = Attempt(**_action(row), digest=row["digest"]), latest.get(row["position"])
            hidden = before and before.status not in NO_EFFECT and attempt.status in NO_EFFECT
            if not hidden or attempt.status == "void":
                latest[attempt.position] = attempt
        return latest

    def _attempts(self, event: str, rule: str) -> list[Row]:
        return self._database.query(
            "SELECT actions.*, digest FROM firings JOIN actions ON firing = firings.seq WHERE project = ?"
            " AND event = ? AND rule = ? AND actions.status NOT IN ('kept', 'blocked') ORDER BY actions.seq",
            *(self._database.project, event, rule),
        )

    def of_run(self, run: str) -> list[Json]:
        """What the run fired, and what later runs did for its events."""
        joined = "firings JOIN events ON event = id AND firings.project = events.project"
        own = f"SELECT seq FROM firings WHERE run = ? UNION SELECT firings.seq FROM {joined} WHERE events.run = ?"
        query = f"SELECT firings.*, body FROM {joined} WHERE firings.seq IN ({own}) ORDER BY firings.seq"
        firings, actions = self._database.query(query, run, run), defaultdict(list)
        for row in self._database.query(f"SELECT * FROM actions WHERE firing IN ({own}) ORDER BY seq", run, run):
            actions[row["firing"]].append(_action(row))
        return [
            {
                **{name: row[name] for name in ("run", "rule", "status", "message")},
                "event": event_summary(json.loads(row["body"])),
                "actions": sorted(actions[row["seq"]], key=lambda each: _order(each["position"])),
            }
            for row in firings
        ]

    def undelivered(self, run: str) -> list[Json]:
        rows = self._database.query("SELECT body FROM events WHERE run = ? AND due = 1 ORDER BY seq", run)
        return [event_summary(json.loads(row["body"])) for row in rows]

    def _of_event(self, event: str) -> list[Row]:
        query = "SELECT rule, status FROM firings WHERE project = ? AND event = ? ORDER BY seq"
        return self._database.query(query, self._database.project, event)


def event_summary(body: Json) -> Json:
    return {name: body[name] for name in ("id", "name", "subject_ref")}


def _action(row: Row) -> Json:
    return {
        **{name: row[name] for name in ("position", "kind", "status", "message", "identity", "credentials")},
        **{name: json.loads(row[name]) for name in ("contract", "outputs", "blockers")},
    }


def _order(position: str) -> list[str]:
    return [part.zfill(4) for part in position.split(".")]
