"""Events from their cause until their rules have run, and what rules remember between runs.

`add`, `remember`, `hold` and `release` are meant to join the transaction that records their cause.
"""

import json
from collections.abc import Iterable
from typing import NamedTuple

from storeplan.core.want import Json
from storeplan.state.database import Database
from storeplan.state.locks import Mutex
from storeplan.state.soaks import Memories

_REHEARSAL = "rehearsal:"


class Posted(NamedTuple):
    body: Json  # What templates read as `event`.
    lineage: tuple[str, ...]  # The rules whose actions led to it.
    owner: str
    due: bool

    @property
    def id(self) -> str:
        return str(self.body["id"])


class Held(NamedTuple):
    """A change that an apply set out to make, and that no event has reported as part of a whole apply yet."""

    address: str
    key: str
    digest: str  # Of what the manifest declared.
    attrs: Json


class Outbox:
    """Each event has one owner, a run that holds a mutex in its own name. Another takes over only when that is free.

    A rehearsal against stand-ins on this machine may share its state with real runs. Its events and memories carry a
    mark, so that a real run neither delivers them nor takes them for its own.
    """

    def __init__(self, database: Database, run: str, rehearsal: bool) -> None:
        self.mark = _REHEARSAL if rehearsal else ""
        self.database = database
        self.run = run
        self._project = database.project
        self._life = self.lock(run)
        self.memory = Memories(database, database.project, self.mark)

    def __enter__(self) -> "Outbox":
        self._life.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        self._life.release(for_good=True)

    def lock(self, key: str) -> Mutex:
        return self.database.mutex(key)

    def add(self, body: Json, lineage: Iterable[str], due: bool = True) -> bool:
        """Returns False, and adds nothing, if an event with this id is there already."""
        query = (
            "INSERT INTO events (project, id, run, owner, body, lineage, due) VALUES (?, ?, ?, ?, ?, ?, ?)"
            " ON CONFLICT DO NOTHING RETURNING seq"
        )
        values = body["id"], self.run, self.run, json.dumps(body), json.dumps(list(lineage)), int(due)
        return bool(self.database.query(query, self._project, *values))

    def get(self, event: str) -> Posted:
        return self._select("project = ? AND id = ?", self._project, event)[0]

    def due(self) -> list[Posted]:
        return [event for event in self._select("project = ? AND due = 1", self._project) if self.is_ours(event.id)]

    def is_ours(self, key: str) -> bool:
        return key.startswith(_REHEARSAL) == bool(self.mark)

    def of_run(self, run: str) -> list[Posted]:
        fired = "project = ? AND id IN (SELECT event FROM firings WHERE run = ?)"
        own = f"SELECT seq FROM events WHERE run = ? UNION SELECT seq FROM events WHERE {fired}"
        return self._select(f"seq IN ({own})", run, self._project, run)

    def claim(self, event: Posted) -> bool:
        """Makes this run the event's owner. Returns False if its owner is still alive."""
        if event.owner == self.run:
            return True
        if self._busy(event.owner):
            return False
        query = "UPDATE events SET owner = ? WHERE project = ? AND id = ? AND owner = ? RETURNING seq"
        return bool(self.database.query(query, self.run, self._project, event.id, event.owner))

    def delivered(self, event: Posted) -> None:
        self.database.write("UPDATE events SET due = 0 WHERE project = ? AND id = ?", self._project, event.id)

    def recall(self, key: str) -> Json:
        return self.memory.recall(key)

    def remember(self, key: str, value: Json) -> None:
        self.memory.remember(key, value)

    def hold(self, held: Held) -> None:
        self.database.write(
            "INSERT INTO underway VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (project, address) DO UPDATE"
            " SET key = excluded.key, digest = excluded.digest, attrs = excluded.attrs, owner = excluded.owner",
            *(self._project, self.mark + held.address, held.key, held.digest, json.dumps(held.attrs), self.run),
        )

    def release(self, addresses: Iterable[str]) -> None:
        query = "DELETE FROM underway WHERE project = ? AND address = ?"
        for each in addresses:
            self.database.write(query, self._project, self.mark + each)

    def abandoned(self) -> list[Held]:
        """The changes that runs which have since ended were holding."""
        owners = self.database.query("SELECT DISTINCT owner FROM underway WHERE project = ?", self._project)
        # Owners are checked before the rows are read. One that finishes in between has deleted its rows by then.
        gone = {row["owner"] for row in owners if not self._busy(row["owner"])}
        return [
            Held(row["address"].removeprefix(self.mark), row["key"], row["digest"], json.loads(row["attrs"]))
            for row in self.database.query("SELECT * FROM underway WHERE project = ?", self._project)
            if row["owner"] in gone and self.is_ours(row["address"])
        ]

    def _busy(self, owner: str) -> bool:
        return owner != self.run and self.lock(owner).is_held()

    def _select(self, condition: str, *values: str) -> list[Posted]:
        return [
            Posted(json.loads(row["body"]), tuple(json.loads(row["lineage"])), row["owner"], bool(row["due"]))
            for row in self.database.query(f"SELECT * FROM events WHERE {condition} ORDER BY seq", *values)
        ]
