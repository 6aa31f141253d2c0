"""Each write, recorded before it is sent and again when its outcome is known."""

from typing import Literal, NamedTuple

from storeplan.core.contract import Contract, Retry
from storeplan.core.kind import Fate
from storeplan.state.database import Database

RECALL_SECONDS = 24 * 3600

# An entry is `open` from its intent until an answer, or a later read of the store, says what came of it.
StepStatus = Literal["open", "done", "found", "refused", "not-applied", "settled"]


class Scope(NamedTuple):
    """Evidence is kept by store and identifier, so it survives the renaming of an app in the manifest."""

    key: str
    prefix: str  # `APP/STORE`, which is left out of stored addresses.

    def path(self, address: str) -> str:
        return address.removeprefix(self.prefix)


class JournalEntry(NamedTuple):
    seq: int
    address: str
    at: float
    store_id: str | None
    creates: bool


class Journal:
    def __init__(self, database: Database, scope: Scope, run: str, credentials: str) -> None:
        self._database = database
        self._scope = scope
        self._run = run
        self._credentials = credentials
        self.had_entries = bool(database.query("SELECT 1 FROM steps WHERE scope = ? LIMIT 1", scope.key))

    def intend(self, address: str, request: str, identity: str, contract: Contract) -> int:
        terms = contract.effect.value, contract.idempotency.value, contract.retry.value, self._credentials
        (row,) = self._database.query(
            "INSERT INTO steps"
            " (run, scope, path, request, identity, effect, idempotency, retry, credentials, at, status)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'open') RETURNING seq",
            *(self._run, self._scope.key, self._scope.path(address), request, identity, *terms, self._database.now()),
        )
        return int(row["seq"])

    def conclude(self, seq: int, status: StepStatus, store_id: str | None = None, message: str = "") -> None:
        """Also sets the entry's time to now. The list lag counts from when the store got the request."""
        query = "UPDATE steps SET status = ?, store_id = ?, message = ?, at = ? WHERE seq = ?"
        with self._database.soon():
            self._database.write(query, status, store_id, message, self._database.now(), seq)

    def removed(self, store_id: str) -> None:
        query = "UPDATE steps SET store_id = NULL WHERE store_id = ? AND scope = ?"
        with self._database.soon():
            self._database.write(query, store_id, self._scope.key)

    def created(self, identity: str) -> str | None:
        """The id of what was made under this key in the last day."""
        rows = self._database.query(
            "SELECT store_id FROM steps WHERE scope = ? AND identity = ? AND store_id IS NOT NULL AND at > ?"
            " ORDER BY seq DESC LIMIT 1",
            *(self._scope.key, identity, self._database.now() - RECALL_SECONDS),
        )
        return rows[0]["store_id"] if rows else None

    def done(self, identity: str) -> bool:
        query = "SELECT 1 FROM steps WHERE scope = ? AND identity = ? AND status = 'done' LIMIT 1"
        return bool(self._database.query(query, self._scope.key, identity))

    def fate(self, identity: str, seconds: float) -> Fate:
        rows = self._database.query(
            "SELECT status FROM steps WHERE scope = ? AND identity = ? AND at > ? AND status != 'refused'"
            " ORDER BY seq DESC LIMIT 1",
            *(self._scope.key, identity, self._database.now() - seconds),
        )
        if not rows:
            return "none"
        return "done" if rows[0]["status"] in ("done", "found") else "unclear"

    def open_entries(self) -> list[JournalEntry]:
        return self._entries("status = 'open'")

    def created_since(self, moment: float) -> list[JournalEntry]:
        """Times in the journal are by the state's clock."""
        return self._entries("store_id IS NOT NULL AND at > ?", moment)

    def last_sign_of_life(self) -> float:
        """The newest time recorded by a run that left a create open. The create may have been sent up to then."""
        (row,) = self._database.query(
            "SELECT max(at) AS at FROM steps"
            " WHERE run IN (SELECT run FROM steps WHERE scope = ? AND status = 'open' AND retry = ?)",
            *(self._scope.key, Retry.LOOK_FIRST.value),
        )
        return float(row["at"] or 0)

    def _entries(self, condition: str, *values: float) -> list[JournalEntry]:
        query = f"SELECT seq, path, at, store_id, retry FROM steps WHERE scope = ? AND {condition}"
        return [
            JournalEntry(
                row["seq"],
                self._scope.prefix + row["path"],
                row["at"],
                row["store_id"],
                row["retry"] == Retry.LOOK_FIRST,
            )
            for row in self._database.query(query, self._scope.key, *values)
        ]
