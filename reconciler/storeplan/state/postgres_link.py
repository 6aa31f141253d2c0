"""One connection to PostgreSQL, on which any number of statements take one round trip. It is never made again."""

import re
import socket
import threading
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import unquote

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.rows import dict_row

from storeplan.core.diagnostic import bad_input
from storeplan.state.database import VARIABLE, Row, StateFault, StateLost, Value
from storeplan.state.patience import patience

ANSWER_SECONDS = 60
_CONNECT_SECONDS = 10
_DEFAULTS = {"application_name": "storeplan", "keepalives_idle": "30"}


class PostgresLink:
    def __init__(self, url: str) -> None:
        self.fault: StateFault | None = None  # Once there is one, nothing more is sent.
        self._hung = False
        given = _parsed(url)
        self._password = given.get("password")
        defaults = _DEFAULTS | {"connect_timeout": f"{patience(_CONNECT_SECONDS):.0f}"}
        self._answer_seconds = patience(ANSWER_SECONDS)
        try:
            self._connection = psycopg.connect(
                make_conninfo("", **(defaults | given | {"client_encoding": "utf8"})),
                autocommit=True,
                row_factory=dict_row,
            )
        except (psycopg.Error, UnicodeError) as error:
            raise StateFault(
                f"The database in {VARIABLE} cannot be reached: {self._reason(error)}. "
                "Check the address and the server. No other state is used in its place."
            ) from None
        self._cursor = psycopg.ClientCursor(self._connection)

    def bound(self, statement: str, values: Sequence[Value]) -> str:
        """The driver quotes the values here, since the server binds them for one statement at a time only."""
        return "" if self.fault else self._cursor.mogrify(statement.replace("?", "%s"), values)

    def send(self, statements: Sequence[str]) -> list[list[Row]]:
        """The rows of each. Unless they say otherwise, they are one transaction."""
        if self.fault:
            raise self.fault
        deadline = threading.Timer(self._answer_seconds, self._hang_up)
        deadline.start()
        try:
            self._cursor.execute(";\n".join(statements).encode())
            results = [self._rows()]
            while self._cursor.nextset():
                results.append(self._rows())
            return results
        except psycopg.Error as error:
            reason = f"no answer in {self._answer_seconds:g} seconds" if self._hung else self._reason(error)
            self.fault = (
                StateLost(f"The database in {VARIABLE} was lost, so this run stopped: {reason}. Run this again.")
                if self._connection.closed or isinstance(error, psycopg.errors.TransactionRollback)
                else StateFault(f"The database in {VARIABLE} cannot be read or written: {reason}.")
            )
            raise self.fault from None
        finally:
            deadline.cancel()

    def close(self) -> None:
        self._connection.close()

    def _rows(self) -> list[Row]:
        return self._cursor.fetchall() if self._cursor.description else []

    def _hang_up(self) -> None:
        """The driver has no timeout for an answer, and a server that hangs keeps none of its own."""
        self._hung = True
        with (
            suppress(OSError, psycopg.Error),
            socket.fromfd(self._connection.fileno(), socket.AF_INET, socket.SOCK_STREAM) as line,
        ):
            line.shutdown(socket.SHUT_RDWR)

    def _reason(self, error: Exception) -> str:
        text = str(error).replace(self._password, "[redacted]") if self._password else str(error)
        return " ".join(text.strip().partition("\n")[0].split()).removeprefix("connection failed: ").rstrip(".")


def _parsed(url: str) -> dict[str, str]:
    """The driver's own complaints quote the URL, and it takes the tail of an unescaped password for the host."""
    with suppress(psycopg.Error, UnicodeError):
        given = {name: str(value) for name, value in conninfo_to_dict(url).items()}
        before, at, _ = url.partition("://")[2].rpartition("@")
        meant = unquote(before.partition(":")[2])
        in_option = re.search(r"[?&](user|password|application_name|host)=[^&]*$", before)
        if not at or in_option or meant == given.get("password", ""):
            return given
    remedy = (
        "Write it like `postgresql://USER:PASSWORD@HOST/DATABASE`, with `@`, `/` and `%` as `%40`, `%2F` and `%25`."
    )
    raise bad_input("bad-state", f"{VARIABLE} is not a PostgreSQL URL.", remedy=remedy)
