"""One writer per store and app: what a lock promises, wherever it is kept."""

import os
import secrets
import socket
import time
from abc import ABC, abstractmethod
from pathlib import Path

from storeplan.core.faults import Later
from storeplan.core.want import Json
from storeplan.state.provenance import job, operator

SILENCE_SECONDS = 12 * 3600


class Lock(ABC):
    """It is free once its holder is dead, has been silent for too long, or has had it taken by force."""

    def __init__(self, what: str) -> None:
        self._what = what
        self._waived = False
        self._token = secrets.token_hex(8)

    def acquire(self, command: str, force: bool) -> None:
        """Raises `Later`, naming the holder, if someone has it."""
        record = {
            "who": f"{operator()}@{socket.gethostname()}",
            "pid": os.getpid(),
            "command": command,
            "folder": job() or str(Path.cwd()),
            "since": time.strftime("%Y-%m-%d %H:%M:%S %Z"),
        }
        if holder := self._take(record, force):
            raise Later(
                f"{self._what} is locked by {holder['who']} (process {holder['pid']}, `storeplan "
                f"{holder['command']}` in {holder['folder']}, since {holder['since']}). "
                "Run this again when it has ended, or use `--force-unlock` if it hangs."
            )

    def waive(self) -> None:
        """Lets writes go ahead without the lock. For one that cannot wait, and cannot collide with another run's."""
        self._waived = True

    def check(self) -> None:
        """Called before each write: it proves that the lock is still ours, and is our sign of life."""
        if not self._waived and not self._renew():
            raise Later(f"Another run has taken the lock on {self._what}, so this one stopped.")

    @abstractmethod
    def release(self) -> None: ...

    @abstractmethod
    def _take(self, record: Json, force: bool) -> Json:
        """Takes the lock and returns None, or returns the record of whoever holds it."""

    @abstractmethod
    def _renew(self) -> bool: ...


class Mutex(ABC):
    """Held until it is released or its holder dies. It cannot be taken by force."""

    @abstractmethod
    def acquire(self) -> bool:
        """Does not wait."""

    @abstractmethod
    def release(self, for_good: bool = False) -> None:
        """`for_good` says that nobody will acquire this name again."""

    @abstractmethod
    def is_held(self) -> bool:
        """For a name that only one run ever acquires: whether that run is alive."""
