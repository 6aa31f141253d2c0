"""What is remembered of an app's rollouts. Like baselines, it belongs to the app in its store and to no project."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime

from storeplan.core import clock
from storeplan.core.soak import SOAK_PREFIX
from storeplan.core.want import Json
from storeplan.state.database import Database


@dataclass(frozen=True)
class Memories:
    """A part of the table `memory`. Each key is stored between `prefix` and `suffix`."""

    database: Database
    project: str = ""
    prefix: str = ""
    suffix: str = ""

    def now(self) -> datetime:
        return datetime.fromtimestamp(self.database.now(), UTC) + clock.ahead()

    def recall(self, key: str) -> Json:
        query = "SELECT value FROM memory WHERE project = ? AND key = ?"
        rows = self.database.query(query, self.project, self.prefix + key + self.suffix)
        return json.loads(rows[0]["value"]) if rows else None

    def remember(self, key: str, value: Json) -> None:
        """Joins the caller's transaction, if there is one."""
        query = "INSERT INTO memory VALUES (?, ?, ?) ON CONFLICT (project, key) DO UPDATE SET value = excluded.value"
        self.database.write(query, self.project, self.prefix + key + self.suffix, json.dumps(value))


def memory_of(database: Database, scope: str) -> Memories:
    return Memories(database, suffix=f" of {scope}")


def restart_all(database: Database) -> None:
    """Starts the time of every ladder and flow again, for state that may have missed a halt."""
    query = "DELETE FROM memory WHERE project IN ('', ?) AND (key LIKE ? OR key LIKE ?)"
    database.write(query, database.project, f"{SOAK_PREFIX}%", f"rehearsal:{SOAK_PREFIX}%")
