"""Locks across machines.

A row names the holder. Each runner also holds an advisory lock, which the server frees when its connection ends, so a
dead holder is told from a live one without leases or clocks.
"""

import hashlib
import json
import secrets
import time
from contextlib import suppress

from storeplan.core.want import Json
from storeplan.state.database import Database, Row, StateFault
from storeplan.state.locks import SILENCE_SECONDS, Lock, Mutex

LOCKS = """CREATE TABLE locks (
    key TEXT PRIMARY KEY, token TEXT NOT NULL, runner BIGINT NOT NULL, holder TEXT NOT NULL,
    seen DOUBLE PRECISION NOT NULL
)"""
# A lock that was confirmed this recently is not checked again. The write takes as long to reach the store anyway.
_FRESH_SECONDS = 0.25
_SIGN_OF_LIFE_SECONDS = 60
# The holder's life is tested with a shared lock, so that two runners who test at once do not block each other.
_TAKE = """
INSERT INTO locks VALUES (?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE
SET token = excluded.token, runner = excluded.runner, holder = excluded.holder, seen = excluded.seen
WHERE ? OR locks.seen < excluded.seen - ?
    OR (locks.runner != excluded.runner AND pg_try_advisory_xact_lock_shared(locks.runner));
SELECT token, holder FROM locks WHERE key = ?
"""


def number(name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"storeplan {name}".encode(errors="replace")).digest()[:8]) >> 1


class Holdings:
    """What one connection holds, as the server last told it."""

    def __init__(self) -> None:
        self.runner = secrets.randbits(63)
        self.question = f"SELECT token FROM locks WHERE runner = {self.runner}"
        self.tokens: set[str] = set()
        self.heard = 0.0
        self.mutexes: set[int] = set()  # The server would grant each of them to the same connection twice.

    def note(self, rows: list[Row]) -> None:
        self.tokens, self.heard = {row["token"] for row in rows}, time.time()


class SharedLock(Lock):
    def __init__(self, database: Database, holdings: Holdings, key: str, what: str) -> None:
        super().__init__(what)
        self._database = database
        self._holdings = holdings
        self._key = key
        self._seen = 0.0

    def release(self) -> None:
        if self._token in self._holdings.tokens:
            with suppress(StateFault):  # It goes with the connection.
                self._database.write("DELETE FROM locks WHERE key = ? AND token = ?", self._key, self._token)

    def _take(self, record: Json, force: bool) -> Json:
        self._seen = self._database.now()
        ours = self._key, self._token, self._holdings.runner, json.dumps(record), self._seen
        (row,) = self._database.query(_TAKE, *ours, force, SILENCE_SECONDS, self._key)
        return None if row["token"] == self._token else json.loads(row["holder"])

    def _renew(self) -> bool:
        now = self._database.now()
        # By the wall clock, which goes on while a laptop sleeps.
        fresh = 0 <= time.time() - self._holdings.heard < _FRESH_SECONDS
        if not fresh or now - self._seen > _SIGN_OF_LIFE_SECONDS:
            self._seen = now
            self._database.write("UPDATE locks SET seen = ? WHERE key = ? AND token = ?", now, self._key, self._token)
        return self._token in self._holdings.tokens


class AdvisoryMutex(Mutex):
    def __init__(self, database: Database, holdings: Holdings, key: int) -> None:
        self._database = database
        self._held = holdings.mutexes
        self._key = key

    def acquire(self) -> bool:
        if got := self._key not in self._held and self._call("pg_try_advisory_lock"):
            self._held.add(self._key)
        return got

    def release(self, for_good: bool = False) -> None:
        self._held.discard(self._key)
        with suppress(StateFault):  # It goes with the connection.
            self._call("pg_advisory_unlock")

    def is_held(self) -> bool:
        return self._key in self._held or not self._call("pg_try_advisory_xact_lock_shared")

    def _call(self, function: str) -> bool:
        return bool(self._database.query(f"SELECT {function}(?) AS answer", self._key)[0]["answer"])
