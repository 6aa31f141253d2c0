"""The state for an urgent decision. It is used while it works, and no fault of it stops the decision."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from storeplan.core.faults import Later
from storeplan.core.want import Json
from storeplan.state.connection import connect
from storeplan.state.database import Database, Row, StateFault, Value, state_folder
from storeplan.state.locks import Lock, Mutex
from storeplan.state.sqlite import Sqlite

T = TypeVar("T")
_NOWHERE = Path(os.devnull)  # Nothing can be read from below it, or saved there.


class Forgiving(Database):
    """After the first fault it goes on in memory. Each statement is a transaction of its own."""

    def __init__(self, folder: Path, sandbox: bool) -> None:
        super().__init__(folder)
        self.fault: Exception | None = None  # Why the decision is not on record.
        self.lock_fault: Exception | None = None  # Why it could not take a lock.
        self.state = _NOWHERE
        self._memory = Sqlite(folder, _NOWHERE, lasting=False)
        self._real: Database | None = None
        with self.forgiving():
            self.state = state_folder(folder, sandbox)
            self._real = real = connect(folder, sandbox)
            self.shared, self.project, self.place = real.shared, real.project, real.place

    @contextmanager
    def forgiving(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.fault = self.fault or error

    def now(self) -> float:
        return self._in_use.now()

    def take_turn(self) -> None:
        """There are no transactions to order."""

    def lock(self, key: str, what: str) -> Lock:
        return _ForgivingLock(self, lambda: self._in_use.lock(key, what), what)

    def mutex(self, name: str) -> Mutex:
        return self._in_use.mutex(name)

    def close(self) -> None:
        self._memory.close()
        if self._real:
            with suppress(Exception):
                self._real.close()

    @property
    def _in_use(self) -> Database:
        return self._real if self._real and not self.fault else self._memory

    def _query(self, statement: str, values: Sequence[Value]) -> list[Row]:
        return self._on_whichever_works(lambda database: database.query(statement, *values))

    def _write(self, statement: str, values: Sequence[Value]) -> None:
        self._on_whichever_works(lambda database: database.write(statement, *values))

    def _on_whichever_works(self, statement: Callable[[Database], T]) -> T:
        with self.forgiving():
            return statement(self._in_use)
        return statement(self._memory)

    def _commit(self, wait: bool) -> None:
        """Each statement has been committed already."""

    def _roll_back(self) -> None:
        """Each statement has been committed already."""


class _ForgivingLock(Lock):
    """It still says when another run has the lock. If the lock itself is out of order, it counts as taken."""

    def __init__(self, database: Forgiving, make: Callable[[], Lock], what: str) -> None:
        super().__init__(what)
        self._database = database
        self._make = make
        self._real: Lock | None = None

    def acquire(self, command: str, force: bool) -> None:
        with self._forgiving():
            self._real = self._make()
            self._real.acquire(command, force)

    def release(self) -> None:
        if self._real:
            with suppress(Exception):
                self._real.release()

    def _take(self, record: Json, force: bool) -> Json:
        raise NotImplementedError

    def _renew(self) -> bool:
        if self._real:
            with self._forgiving():
                self._real.check()
        return True

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if isinstance(error, Later) and not isinstance(error, StateFault):
                raise  # Another run has it.
            self._database.lock_fault = self._database.lock_fault or error
            self.release()
            self._real = None
