"""What the actions that leave the machine share: credentials, addresses, errors, and looking after a lost answer."""

import asyncio
import re
import time
from abc import abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import TypeVar
from urllib.parse import SplitResult, urlsplit

from storeplan.api import (
    ONCE,
    READ,
    Action,
    Answer,
    Arg,
    Call,
    Contract,
    Fault,
    Json,
    Refused,
    Request,
    Service,
    Throttled,
    Unclear,
    bad_input,
    list_lag,
    protect,
    redact,
)

T = TypeVar("T")
ACCOUNT = Arg(literal=True)
LOOPBACK = ("127.0.0.1", "localhost", "::1")
_LONGEST_POLL = 10


class Destination(Service):
    """`STOREPLAN_<prefix>_URL` takes the place of `address`'s origin."""

    prefix: str
    repeats_401 = False

    def __init__(self, call: Call, address: SplitResult, account: str) -> None:
        variable, real = f"STOREPLAN_{self.prefix}_URL", f"{address.scheme}://{address.netloc}"
        # An address on this machine is not overridden, so that a local receiver can be tried beside `sandbox serve`.
        # With `--sandbox` every address is overridden.
        keeps_address = address.hostname in LOOPBACK and not call.sandbox
        super().__init__({} if keeps_address else call.environ, variable, real, account)
        if call.sandbox and self.is_real:
            raise Refused(f"The sandbox has no stand-in for {self.title}, so nothing was sent.")
        self.call = call
        # Names the destination in the state. A stand-in's own origin would not do, since its port changes.
        self.place = real if self.is_real else f"stand-in for {real}"
        self.authority = f"{self.place} {account}"

    def variable(self, call: Call, suffix: str) -> str:
        account = None if call.sandbox else call.args.get("account")
        return "_".join(filter(None, (self.prefix, account, suffix)))

    def setting(self, call: Call, suffix: str, form: str = r"[!-~]+", secret: bool = True) -> str:
        variable = self.variable(call, suffix)
        value = call.environ.get(variable, "").strip()
        if not value:
            message = f"{self.title} needs {variable}, which is empty or not set."
            raise bad_input("no-credentials", message, remedy="Set it. To rehearse, use `--sandbox`.")
        if not re.fullmatch(form, protect(value) if secret else value):
            raise bad_input("bad-credentials", f"{variable} does not hold what {self.title} issues.")
        return value

    def secure_address(self, call: Call, suffix: str, secret: bool) -> SplitResult:
        address = parsed_url(self.setting(call, suffix, secret=secret))
        if not address or (address.scheme != "https" and address.hostname not in LOOPBACK):
            message = f"{self.variable(call, suffix)} is not an https address without a user name."
            raise bad_input("bad-address", message)
        return address

    async def token(self, refused: str | None = None) -> str:
        return ""  # `authorize` has what it needs.

    @abstractmethod
    def reason(self, answer: Answer) -> str:
        """The destination's own words for a refusal."""

    def wait(self, answer: Answer) -> float:
        """The seconds that a 429 asks for, where Retry-After does not tell."""
        return 0

    def fault(self, answer: Answer) -> Fault:
        redirect = "it redirects, and credentials are never sent on" if 300 <= answer.status < 400 else ""
        said = " ".join(redact(redirect or self.reason(answer)).split())[:300].rstrip(". ")
        message = f"{self.title} answered {answer.status}: {said or 'it gave no reason'}."
        if answer.status == 429:
            after = answer.headers.get("retry-after", "")
            return Throttled(message, max(self.wait(answer), int(after) if after.isdecimal() else 0))
        if answer.status >= 500 or answer.status == 408:
            return Unclear(message)
        return Refused(message, answer.status, answer.body)

    async def read(self, request: Request) -> Json:
        try:
            return await self.call.send(self, request, READ)
        except Unclear as fault:
            # Whatever became of a read, it changed nothing.
            raise Refused(str(fault)) from None

    async def settle(self, doubt: Unclear, look: Callable[[], Awaitable[T | None]]) -> T:
        """After a write with no clear answer, looks for what it made. If the list lag passes first, it made nothing."""
        deadline, pause = time.monotonic() + list_lag(self.call.environ), 0.25
        self.call.say(f"{doubt} Looking for the post.")
        while True:
            left = deadline - time.monotonic()
            try:
                if (found := await look()) is not None:
                    return found
            except Fault:
                raise doubt from None
            if left <= 0:
                raise Refused(f"{doubt} A later look showed that it posted nothing.")
            await asyncio.sleep(min(pause, left))
            pause = min(pause * 2, _LONGEST_POLL)


class Outgoing(Action):
    """A message or a post. It cannot be taken back, so it is never repeated, even where it checks for duplicates."""

    @abstractmethod
    def destination(self, call: Call) -> Destination: ...

    def contract(self, args: Mapping[str, Json]) -> Contract:
        return ONCE

    def check(self, args: Mapping[str, Json]) -> Iterable[str]:
        if args.get("account") and not re.fullmatch(r"[A-Z][A-Z0-9_]*", args["account"]):
            yield "`account` is part of a variable's name, so it takes capital letters, digits and `_`."

    def authority(self, call: Call) -> str:
        return self.destination(call).authority


def parsed_url(url: str) -> SplitResult | None:
    try:
        parts = urlsplit(url)
        fits = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return None
    return parts if fits and not re.search(r"[@\\\s]", parts.netloc) else None


def mapping(value: Json) -> dict[str, Json]:
    """The value if it is a mapping, or else an empty one. An answer may be a proxy's error page, of any shape."""
    return value if isinstance(value, dict) else {}
