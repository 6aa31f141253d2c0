"""The Play Developer Reporting API on the wire: one metric set's rates for some version codes.

Its figures trail the clock by hours or days, and it refuses a query that ends after the freshness that it reports.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import Decimal
from zoneinfo import ZoneInfo

from storeplan.api import READ, Json, Reader, Request

_PAGE = 10_000


@dataclass(frozen=True)
class Period:
    name: str
    zone: tzinfo
    zone_id: str
    length: timedelta
    window: timedelta  # How far back a query goes.


DAY = Period("DAILY", ZoneInfo("America/Los_Angeles"), "America/Los_Angeles", timedelta(days=1), timedelta(days=7))
HOUR = Period("HOURLY", UTC, "UTC", timedelta(hours=1), timedelta(hours=24))


@dataclass(frozen=True)
class Sample:
    """One day or hour, of all the version codes together."""

    start: datetime
    users: int
    rate: Decimal  # A fraction, although Google's reference says "percentage".


@dataclass(frozen=True)
class MetricSet:
    reader: Reader
    path: str
    metric: str

    @classmethod
    def of(cls, reader: Reader, package: str, rate: str) -> "MetricSet":
        """`rate` is `crash_rate` or `anr_rate`."""
        sort = rate.removesuffix("_rate")
        return cls(reader, f"/v1beta1/apps/{package}/{sort}RateMetricSet", f"userPerceived{sort.capitalize()}Rate")

    async def freshness(self) -> dict[Period, datetime]:
        """Where the figures end, for each period that has any."""
        answer = await self.reader.read(Request("GET", self.path)) or {}
        entries = answer.get("freshnessInfo", {}).get("freshnesses", ())
        ends = {each.get("aggregationPeriod"): each.get("latestEndTime") for each in entries}
        return {period: _moment(ends[period.name], period) for period in (DAY, HOUR) if ends.get(period.name)}

    async def samples(self, period: Period, end: datetime, codes: list[str]) -> list[Sample]:
        """Oldest first. Google leaves out the periods in which a build had next to no users."""
        timeline = {"startTime": _written(end - period.window, period), "endTime": _written(end, period)}
        body = {
            "timelineSpec": {"aggregationPeriod": period.name, **timeline},
            "dimensions": ["versionCode"],
            "metrics": [self.metric, "distinctUsers"],
            "pageSize": _PAGE,
        }
        if len(codes) == 1:
            body["filter"] = f"versionCode = {codes[0]}"
        by_start = defaultdict(list)
        for row in await self._rows(Request("POST", f"{self.path}:query", json=body)):
            values = {each["metric"]: each["decimalValue"] for each in row.get("metrics", ()) if "decimalValue" in each}
            if _version_code(row) in codes and {self.metric, "distinctUsers"} <= values.keys():
                start = _moment(row["startTime"], period)
                users, rate = _number(values["distinctUsers"]), _number(values[self.metric])
                by_start[start].append(Sample(start, int(users), rate))
        return [
            Sample(start, sum(each.users for each in own), weighted_rate(own))
            for start, own in sorted(by_start.items())
        ]

    async def _rows(self, request: Request) -> list[Json]:
        rows, tokens = [], set()
        while True:
            page = await self.reader.read(request, READ) or {}
            rows += page.get("rows", ())
            if not (token := page.get("nextPageToken")):
                return rows
            if token in tokens:
                raise ValueError("its pages go round in a circle")
            tokens.add(token)
            request = replace(request, json=request.json | {"pageToken": token})


def weighted_rate(samples: list[Sample]) -> Decimal:
    users = sum(each.users for each in samples)
    return sum((each.rate * each.users for each in samples), Decimal()) / users if users else Decimal()


def _moment(written: Json, period: Period) -> datetime:
    """A daily freshness may have an hour, which only says how far into the next day Google has come."""
    hour = written.get("hours", 0) if period is HOUR else 0
    return datetime(written["year"], written["month"], written["day"], hour, tzinfo=period.zone)


def _written(moment: datetime, period: Period) -> Json:
    hours = {"hours": moment.hour} if period is HOUR else {}
    return {"year": moment.year, "month": moment.month, "day": moment.day, **hours, "timeZone": {"id": period.zone_id}}


def _version_code(row: Json) -> str:
    own: Json = next((each for each in row.get("dimensions", ()) if each.get("dimension") == "versionCode"), {})
    return str(own.get("int64Value") or own.get("stringValue"))


def _number(decimal: Json) -> Decimal:
    """An empty value is zero."""
    return Decimal(decimal.get("value") or 0)
