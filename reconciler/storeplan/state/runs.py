"""The history of runs: who changed what, when and from which commit."""

import json
import re
import secrets
import socket
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice

from storeplan.core.change import Change, FieldShape
from storeplan.core.diagnostic import bad_input
from storeplan.core.outcome import Exit, Outcome, Result
from storeplan.core.want import Json
from storeplan.state.database import Database, Row, Value
from storeplan.state.firings import Firings
from storeplan.state.git import Checkout
from storeplan.state.provenance import ci_actor, job, operator

_PAGE = 500
_BEGUN = "It was begun, and its end is not on record."
# A change that failed or was cut off may have had its effect. The index `outcomes_tried` has the same condition.
_TRIED = "status IN ('done', 'failed', 'later')"


@dataclass(frozen=True, slots=True)
class RunSearch:
    """`by` is part of the actor, the commit's author or the host. `since` is in seconds from the epoch."""

    by: str = ""
    since: float = 0

    def condition(self) -> tuple[str, list[Value]]:
        who = "lower(actor || ' ' || host || ' ' || coalesce(author, '')) LIKE lower(?) ESCAPE '!'"
        return f"started >= ? AND {who}", [self.since, f"%{_literal(self.by)}%"]


_ALL = RunSearch()


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    @staticmethod
    def new_id() -> str:
        return f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(4)}"

    def start(self, run: str, command: str, commit: str | None) -> None:
        database, checkout = self._database, Checkout(self._database.folder)
        who = ci_actor() or checkout.user() or operator(), socket.gethostname(), job()
        source = commit, commit and checkout.author(commit), int(checkout.is_dirty())
        database.write(
            "INSERT INTO runs (project, id, command, actor, host, job, git_commit, author, dirty, started)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(database.project, run, command, *who, *source, database.now()),
        )

    def begin(self, run: str, change: Change) -> None:
        """Records a change as begun, until `add` replaces that. A killed run then still shows the old values."""
        self._record(run, Outcome(change, "later", tuple(each.name for each in change.sendable), _BEGUN))

    def add(self, run: str, outcome: Outcome, declared: Json = None) -> None:
        """Written as each change ends, so that a killed run still shows what it did.

        The `declared` values are kept where the store made something else of them, as it does of prices.
        """
        self._record(run, outcome, declared)

    def _record(self, run: str, outcome: Outcome, declared: Json = None) -> None:
        change, declared = outcome.change, declared or {}
        fields = [
            {"name": each.name, "before": each.before, "after": each.after}
            | ({"declared": own} if (own := declared.get(each.name, each.after)) != each.after else {})
            | ({"prices": each.detail} if each.shape == FieldShape.PRICES else {})
            for each in change.fields
            if each.name in outcome.fields
        ]
        with self._database.soon():
            drop = "DELETE FROM outcomes WHERE run = ? AND address = ? AND message = ?"
            self._database.write(drop, run, change.address, _BEGUN)
            self._add(run, change.address, change.action, outcome.status, outcome.message, fields)

    def remark(self, run: str, address: str, status: str, message: str) -> None:
        """An outcome that belongs to no change."""
        self._add(run, address, "", status, message, [])

    def finish(self, result: Result) -> None:
        for problem in result.problems:
            self.remark(result.run, problem.address, problem.status, problem.message)
        counts = Counter([*(each.status for each in result.outcomes), *(each.status for each in result.problems)])
        self.end(result.run, result.exit, counts)

    def end(self, run: str, code: Exit, counts: Json = None) -> None:
        query = "UPDATE runs SET ended = ?, exit = ?, counts = ? WHERE id = ?"
        self._database.write(query, self._database.now(), int(code), json.dumps(counts or {}), run)

    def amend(self, run: str, code: Exit) -> None:
        """Updates the exit code of a run whose rules ran after it was recorded as ended."""
        self._database.write("UPDATE runs SET ended = ?, exit = ? WHERE id = ?", self._database.now(), int(code), run)

    def newest(self, limit: int, search: RunSearch = _ALL) -> list[Json]:
        condition, values = search.condition()
        return self._runs(f"{condition} ORDER BY seq DESC LIMIT ?", *values, limit)

    def changing(
        self, patterns: Sequence[str], wanted: Callable[[str], bool], limit: int, search: RunSearch = _ALL
    ) -> list[Json]:
        """The newest runs that tried to change a `wanted` address, with those outcomes. `patterns` cover all such."""
        found: list[Json] = []
        names = self._tried(patterns, wanted, search)
        while page := list(islice(names, min(_PAGE, limit - len(found)))):
            runs = {run["id"]: run | {"outcomes": []} for run in self._runs(_among("id", page), *page)}
            query = f"SELECT * FROM outcomes WHERE {_among('run', page)} AND {_TRIED} ORDER BY seq"
            for row in self._database.query(query, *page):
                if wanted(row["address"]):
                    runs[row["run"]]["outcomes"].append(_outcome(row))
            found += (runs[name] for name in page)
        return found

    def attempts_at(self, address: str, limit: int) -> list[Json]:
        """The newest outcomes that tried to change one address, each with its run's `exit` and `commit`.

        A plan asks this for many resources, so unlike `changing` it reads nothing else of those runs.
        """
        query = (
            "SELECT outcomes.*, runs.exit AS run_exit, runs.git_commit AS run_commit"
            " FROM outcomes JOIN runs ON runs.id = outcomes.run"
            f" WHERE outcomes.project = ? AND address = ? AND {_TRIED} ORDER BY outcomes.seq DESC LIMIT ?"
        )
        rows = self._database.query(query, self._database.project, address, limit)
        return [_outcome(row) | {"exit": row["run_exit"], "commit": row["run_commit"]} for row in rows]

    def one(self, run: str) -> Json:
        if not (found := self._runs("id = ?", run)):
            raise bad_input("no-run", f"There is no run `{run}`.", remedy="`storeplan runs` lists them.")
        steps = "scope, path, request, identity, effect, idempotency, retry, credentials, status, message FROM steps"
        return {
            **found[0],
            "outcomes": [_outcome(row) for row in self._rows("* FROM outcomes", run)],
            "steps": self._rows(steps, run),
            "rules": Firings(self._database).of_run(run),
            "undelivered": Firings(self._database).undelivered(run),
        }

    def _tried(self, patterns: Sequence[str], wanted: Callable[[str], bool], search: RunSearch) -> Iterator[str]:
        """Each run once, newest first. The database narrows the addresses down, and `wanted` decides."""
        condition, values = search.condition()
        like = " OR ".join(["address LIKE ? ESCAPE '!'"] * len(patterns))
        query = (
            f"SELECT seq, address, run FROM outcomes WHERE project = ? AND seq < ? AND {_TRIED} AND ({like})"
            f" AND EXISTS (SELECT 1 FROM runs WHERE id = run AND {condition}) ORDER BY seq DESC LIMIT {_PAGE}"
        )
        before, seen = 2**63 - 1, set()
        while rows := self._database.query(query, self._database.project, before, *map(_like, patterns), *values):
            for row in rows:
                if row["run"] not in seen and wanted(row["address"]):
                    seen.add(row["run"])
                    yield row["run"]
            before = rows[-1]["seq"]

    def _runs(self, condition: str, *values: Value) -> list[Json]:
        rows = self._database.query(
            f"SELECT * FROM runs WHERE project = ? AND {condition}", self._database.project, *values
        )
        runs = {row["id"]: _run(row) for row in rows}
        names = iter(runs)
        while page := list(islice(names, _PAGE)):
            query = f"SELECT DISTINCT run, scope, credentials FROM steps WHERE {_among('run', page)} ORDER BY scope"
            for row in self._database.query(query, *page):
                runs[row["run"]]["credentials"][":".join(row["scope"].split(":")[:2])] = row["credentials"]
        return list(runs.values())

    def _rows(self, columns: str, run: str) -> list[Row]:
        return self._database.query(f"SELECT {columns} WHERE run = ? ORDER BY seq", run)

    def _add(self, run: str, address: str, action: str, status: str, message: str, fields: Json) -> None:
        with self._database.soon():
            self._database.write(
                "INSERT INTO outcomes (project, run, address, action, status, message, fields)"
                " VALUES (?, ?, ?, ?, ?, ?, ?)",
                *(self._database.project, run, address, action, status, message, json.dumps(fields)),
            )


def _among(column: str, values: Sequence[str]) -> str:
    return f"{column} IN ({', '.join('?' * len(values))})"


def _literal(text: str) -> str:
    return re.sub(r"[!%_]", r"!\g<0>", text)


def _like(pattern: str) -> str:
    """A LIKE pattern that matches at least the addresses that the glob does, and all below them."""
    return re.sub(r"[*?]", "%", _literal(pattern.partition("[")[0].rstrip("/"))) + "%"


def _outcome(row: Row) -> Json:
    plain = {name: row[name] for name in ("address", "action", "status", "message")}
    return plain | {"fields": json.loads(row["fields"])}


def _run(row: Row) -> Json:
    def moment(seconds: float | None) -> str | None:
        return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds") if seconds else None

    return {
        **{name: row[name] for name in ("id", "command", "actor", "host", "job")},
        "commit": row["git_commit"],
        "author": row["author"],
        "dirty": bool(row["dirty"]),
        "credentials": {},  # The fingerprint that wrote, by store and app.
        "started": moment(row["started"]),
        "ended": moment(row["ended"]),
        "exit": row["exit"],
        "counts": json.loads(row["counts"]),
    }
