"""Requests and answers as plain values, so that every service is a synchronous function.

Handlers never await, which is why the stores' state needs no locks.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Call:
    method: str
    path: str
    query: Mapping[str, str]
    headers: Mapping[str, str]
    body: bytes
    origin: str
    # A person in the store's own console: no lag, no quota.
    console: bool = False
    # The query as it was sent. `query` has only the last value of a parameter that is repeated.
    pairs: Sequence[tuple[str, str]] = ()
    # Holds a body that may not fit in memory. `body` is then empty.
    file: Path | None = None
    # The connection ended before the body did.
    cut: bool = False

    @property
    def size(self) -> int:
        return self.file.stat().st_size if self.file else len(self.body)

    def values(self, name: str) -> list[str]:
        return [value for key, value in self.pairs if key == name]

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @property
    def bearer(self) -> str:
        scheme, _, token = self.headers.get("authorization", "").partition(" ")
        return token if scheme.lower() == "bearer" else ""

    def json(self) -> Any:
        """Raises ValueError unless the body is JSON that could be stored and sent back."""
        try:
            value = json.loads(self.body)
            # The parser lets lone surrogates and NaN through; no store does.
            json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
        except RecursionError as error:
            raise ValueError("nested too deeply") from error
        return value


@dataclass
class Answer:
    status: int = 200
    # An iterator is drained in a worker thread, so slow work there holds up nobody else.
    content: Json | list[Json] | str | Iterator[bytes] | None = None
    headers: dict[str, str] = field(default_factory=dict)

    @cached_property
    def as_json(self) -> bytes:
        """The content as it is sent. It is cached because the tape needs it too, and it may be large."""
        return json.dumps(self.content, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode()


class Refusal(Exception):
    """A store says no, in its own words."""

    def __init__(self, status: int, content: Json | str) -> None:
        super().__init__(status, content)
        self.answer = Answer(status, content)


class SandboxError(Exception):
    """The sandbox itself was asked for something it cannot do. The message is for a person."""


class Service(Protocol):
    name: str

    def claims(self, call: Call) -> bool: ...

    def writes(self, call: Call) -> bool: ...

    def handle(self, call: Call) -> Answer:
        """May raise Refusal."""

    def failure(self, status: int, call: Call) -> Answer:
        """What this service's answer looks like when it fails with that status."""
