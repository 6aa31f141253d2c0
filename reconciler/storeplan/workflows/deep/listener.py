"""A reader that spends few requests, and notes what each answer says about the store."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from pathlib import Path
from urllib.parse import unquote, urlsplit

from storeplan.core.assumptions import Assumptions
from storeplan.core.contract import READ, Contract
from storeplan.core.faults import Fault
from storeplan.core.service import Answer, Quota, Service
from storeplan.core.step import Request
from storeplan.core.text import counted
from storeplan.core.want import Json
from storeplan.transport.client import MOST_SKEW, Client
from storeplan.transport.network import Network
from storeplan.workflows.deep.shapes import Oddity, Shapes

MOST_PAGES = 3
MOST_FOR_AN_AREA = 60
MOST_FOR_A_STORE = 600
_WORD = re.compile(r"[a-z][A-Za-z_]*(V\d)?|v\d+|-")


class Enough(Fault):
    """The sample ends here, which is no failure."""


class Listener(Client):
    def __init__(self, service: Service, network: Network, assumptions: Assumptions) -> None:
        super().__init__(service, network)
        self._assumptions = assumptions
        self._odd: dict[Oddity, None] = {}
        self._paged: set[str] = set()
        self._continued: set[str] = set()  # Endpoints whose answer said that there is more.
        self._begun = self._begun_before = 0
        self._paced = False  # A stand-in that counts no requests may give figures that mean no limit.
        self.shapes = Shapes(assumptions)
        self.statuses: dict[str, Counter[int]] = defaultdict(Counter)  # By endpoint.
        self.refused = ""  # The endpoint of the latest refusal.
        self.sampled = False
        self.quotas: dict[int, Quota] = {}
        self.skew: float | None = None  # By how many seconds this machine is ahead.

    @property
    def requests(self) -> int:
        return sum(each.total() for each in self.statuses.values())

    def begin_area(self) -> None:
        self._begun_before, self.sampled, self.refused, self.shapes.last = self._begun, False, "", ""

    async def read(self, request: Request, contract: Contract = READ) -> Json:
        spent = self._begun - self._begun_before >= MOST_FOR_AN_AREA or self._begun >= MOST_FOR_A_STORE
        if spent and request.method != "DELETE":
            self.sampled = True
            raise Enough
        self._begun += 1
        body = await super().read(request, contract)
        if request.raw or request.whole:
            return body
        endpoint = self.endpoint(request)
        if _promises_more(body):
            self._continued.add(endpoint)
        return self.shapes.watch(body, endpoint)

    async def pages(self, request: Request) -> AsyncIterator[Json]:
        first, bodies = self.endpoint(request), list[Json]()
        while True:
            self._paged.add(self.endpoint(request))
            body = await self.read(request)
            if body in bodies:
                self._odd[Oddity("paging", first, "the next page is an earlier one again")] = None
                return
            bodies.append(body)
            yield body
            if not (following := self.service.next_page(request, body)):
                self._check_end(first, bodies)
                return
            if len(bodies) == MOST_PAGES:
                self.sampled = True
                return
            request = following

    async def download(self, url: str, to: Path) -> None:
        raise Enough

    def heard(self, request: Request, answer: Answer) -> None:
        self.statuses[endpoint := self.endpoint(request)][answer.status] += 1
        if answer.status >= 400:
            self.refused = endpoint
        self.quotas |= {each.seconds: each for each in self.service.quotas(answer)}
        self._paced |= bool(self.quotas) or (not self.service.is_real and "rate-limit" in " ".join(answer.headers))
        with suppress(ValueError):
            ahead = time.time() - parsedate_to_datetime(answer.headers.get("date", "")).timestamp()
            self.skew = min(ahead, ahead if self.skew is None else self.skew, key=abs)  # The least: delay is not skew.

    def endpoint(self, request: Request) -> str:
        """With `*` for each id and name, all of which came from an earlier answer or from the manifest."""
        if request.presigned:
            return str(request)
        words = re.split("([/:])", urlsplit(request.path).path)
        own = (_WORD.fullmatch(each) and unquote(each) not in self.shapes.content for each in words)
        shown = (each if kept or each in "/:" else "*" for each, kept in zip(words, own, strict=True))
        return f"{request.method} {''.join(shown)}"

    def oddities(self) -> Iterator[Oddity]:
        yield from self.shapes.oddities()
        yield from self._odd
        for endpoint in sorted(self._continued - self._paged):
            yield Oddity("paging", endpoint, "it has further pages, and storeplan reads only the first")
        answered = any(status < 300 for each in self.statuses.values() for status in each)
        if answered and not self._paced and type(self.service).quotas is not Service.quotas:
            yield Oddity("rate headers", "", "no answer had them in the form that storeplan paces itself by")
        if self.skew is not None and abs(self.skew) > MOST_SKEW:
            side = "ahead of" if self.skew > 0 else "behind"
            yield Oddity("clock", "", f"this machine is {counted(round(abs(self.skew)), 'second')} {side} the store")

    def _check_end(self, endpoint: str, bodies: list[Json]) -> None:
        if _promises_more(bodies[-1]):
            self._odd[Oddity("paging", endpoint, "it names a next page in a way that storeplan does not follow")] = None
        if self._assumptions.total:
            counts = list(map(self._assumptions.total, bodies))
            rows, total = sum(each for each, _ in counts), counts[-1][1]
            if total is not None and total != rows:
                self._odd[Oddity("paging", endpoint, f"it gave {counted(rows, 'row')}, and says it has {total}")] = None


def _promises_more(body: Json, depth: int = 2) -> bool:
    """Whether the answer names a next page. Any key that starts with `next` counts, also one the provider ignores."""
    return isinstance(body, dict) and any(
        (key.lower().startswith("next") and bool(each)) or (depth > 1 and _promises_more(each, depth - 1))
        for key, each in body.items()
    )
