"""The Play Developer Reporting API: the crash and ANR rates of each version code.

It has its own host and scope, and has to be enabled apart. Its figures trail the clock, and a query may not reach past
the freshness that a metric set reports.
"""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import Decimal
from zoneinfo import ZoneInfo

from storeplan_sandbox.play import errors, messages
from storeplan_sandbox.play.store import PlayStore
from storeplan_sandbox.play.tokens import Tokens
from storeplan_sandbox.wire import Answer, Call, Json, SandboxError

SCOPE = "https://www.googleapis.com/auth/playdeveloperreporting"
_PATH = re.compile(r"/v1beta1/(?P<name>apps/(?P<package>[^/]+)/(?P<set>crash|anr)RateMetricSet)(?P<query>:query)?")
_FILTER = re.compile(r"versionCode ?= ?(\d+)")
_NO_COMBINATION = "The requested metrics, dimensions and aggregation_period do not match any possible combination."
_DISABLED = (
    "Google Play Developer Reporting API has not been used in project 1 before or it is disabled. "
    "Enable it, then retry."
)
_USUAL_PAGE, _LARGEST_PAGE = 1000, 10_000
_LONGEST_TIMELINE = timedelta(days=1100)


@dataclass(frozen=True)
class Period:
    name: str
    zone: tzinfo
    zone_id: str
    length: timedelta
    delay: timedelta  # From its end until its figures are there.

    def start_of(self, moment: datetime) -> datetime:
        hour = moment.astimezone(self.zone).replace(minute=0, second=0, microsecond=0)
        return hour.replace(hour=0) if self.name == "DAILY" else hour


# In the order in which Google has been seen to list them.
_PERIODS = {
    "HOURLY": Period("HOURLY", UTC, "UTC", timedelta(hours=1), timedelta(hours=2)),
    "DAILY": Period(
        "DAILY", ZoneInfo("America/Los_Angeles"), "America/Los_Angeles", timedelta(days=1), timedelta(hours=12)
    ),
}


def set_vitals(store: PlayStore, package: str, code: int, figures: Json, hours: float | None) -> None:
    """The figures hold from `hours` ago on, or without it for all the time that there is."""
    if not all(0 <= figures[name] <= 1 for name in ("crash", "anr")) or figures["users"] < 0:
        raise SandboxError("A rate is a fraction from 0 to 1, and the number of users cannot be negative.")
    since = 0 if hours is None else store.conditions.now() - hours * 3600
    history = store.app(package).vitals.setdefault(str(code), [])
    history[:] = [*(each for each in history if each["since"] < since), figures | {"since": since}]


class ReportingApi:
    name = "reporting"

    def __init__(self, store: PlayStore, tokens: Tokens) -> None:
        self._store = store
        self._tokens = tokens

    def claims(self, call: Call) -> bool:
        return call.path.startswith("/v1beta1/")

    def writes(self, call: Call) -> bool:
        return False

    def failure(self, status: int, call: Call) -> Answer:
        return errors.refusal(status).answer

    def handle(self, call: Call) -> Answer:
        route = _PATH.fullmatch(call.path)
        if not route or call.method != ("POST" if route["query"] else "GET"):
            raise errors.refusal(404, "Method not found.")
        developers = self._tokens.developers
        account = developers.of_google_user(self._tokens.play_user(call, SCOPE))
        if not self._store.conditions.settings.play_reporting_enabled:
            raise errors.refusal(403, _DISABLED, reason="accessNotConfigured", info="SERVICE_DISABLED")
        if route["package"] not in self._store.apps or not developers.owns(account, route["package"]):
            raise errors.refusal(403)
        if route["query"]:
            return Answer(200, self._query(route["package"], route["set"], _read_query(call)))
        freshnesses = [
            {"aggregationPeriod": name, "latestEndTime": _written(self._freshness(period), period)}
            for name, period in _PERIODS.items()
        ]
        return Answer(200, {"name": route["name"], "freshnessInfo": {"freshnesses": freshnesses}})

    def _freshness(self, period: Period) -> datetime:
        conditions = self._store.conditions
        now = datetime.fromtimestamp(conditions.now() - conditions.settings.play_vitals_stall_seconds, UTC)
        return period.start_of(now - period.delay)

    def _query(self, package: str, sort: str, query: Json) -> Json:
        timeline, settings = query.get("timelineSpec", {}), self._store.conditions.settings
        period = _PERIODS.get(timeline.get("aggregationPeriod"))
        rate = f"userPerceived{sort.capitalize()}Rate"
        metrics = set(query.get("metrics", ()))
        refused = period and period.name == "HOURLY" and not settings.play_vitals_by_hour
        if not period or refused or not metrics or metrics - {rate, "distinctUsers"}:
            raise errors.invalid(_NO_COMBINATION)
        if query.get("dimensions") != ["versionCode"]:
            raise errors.invalid("The sandbox has figures by `versionCode` only.")
        start, end = (_read_time(timeline.get(name, {}), period) for name in ("startTime", "endTime"))
        if end > (freshness := self._freshness(period)):
            message = (
                f"'timeline_spec.end_date' field should be at most the current freshness {freshness:%Y-%m-%d %H:%M}"
            )
            raise errors.invalid(message)
        if not timedelta() < end - start <= _LONGEST_TIMELINE:
            raise errors.invalid("'timeline_spec.start_date' field should be earlier than the end date.")
        vitals = _filtered(self._store.apps[package].vitals, query.get("filter", ""))
        rows = [
            _row(
                period,
                moment,
                {"dimension": "versionCode", settings.play_vitals_code_field: code},
                {rate: figures[sort], "distinctUsers": _rounded(figures["users"])},
                metrics,
            )
            for moment in _points(start, end, period)
            for code, history in vitals.items()
            if (figures := _figures_at(history, moment)) and _rounded(figures["users"])
        ]
        return self._page(rows, query)

    def _page(self, rows: list[Json], query: Json) -> Json:
        """A token is good only with the query that it came from. With no rows the answer is `{}`."""
        rest = {name: value for name, value in query.items() if name != "pageToken"}
        seal = hashlib.sha256(json.dumps(rest, sort_keys=True).encode()).hexdigest()[:12]
        own_seal, _, offset = query.get("pageToken", f"{seal}-0").partition("-")
        if own_seal != seal or not offset.isdecimal() or query.get("pageSize", 0) < 0:
            raise errors.invalid("The page token or the page size is not valid for this request.")
        size = min(query.get("pageSize", _USUAL_PAGE), self._store.conditions.settings.page_size or _LARGEST_PAGE)
        end = int(offset) + size
        answer: Json = {"rows": rows[int(offset) : end], "nextPageToken": f"{seal}-{end}" if end < len(rows) else ""}
        return {name: value for name, value in answer.items() if value}


def _read_query(call: Call) -> Json:
    try:
        query: Json = messages.read("MetricsQuery", call.json())
    except ValueError as error:
        raise errors.invalid("Invalid JSON payload received.") from error
    return query


def _read_time(written: Json, period: Period) -> datetime:
    if written.get("timeZone", {}).get("id", period.zone_id) != period.zone_id:
        raise errors.invalid(f"The only supported time zone for {period.name} is {period.zone_id}.")
    try:
        parts = (written.get(name, 0) for name in ("year", "month", "day", "hours", "minutes", "seconds"))
        moment = datetime(*parts).replace(tzinfo=period.zone)
    except ValueError as error:
        raise errors.invalid("The timeline needs a valid start and end.") from error
    if moment != period.start_of(moment):
        raise errors.invalid("The timeline's start and end must be aligned to the aggregation period.")
    return moment


def _written(moment: datetime, period: Period) -> Json:
    """Google leaves out what is zero, and so the hour at midnight."""
    hours = {"hours": moment.hour} if moment.hour else {}
    return {"year": moment.year, "month": moment.month, "day": moment.day, **hours, "timeZone": {"id": period.zone_id}}


def _filtered(vitals: dict[str, list[Json]], expression: str) -> dict[str, list[Json]]:
    if not expression:
        return vitals
    if not (wanted := _FILTER.fullmatch(expression)):
        raise errors.invalid("The sandbox filters by `versionCode = NUMBER` only.")
    return {code: history for code, history in vitals.items() if code == wanted[1]}


def _points(start: datetime, end: datetime, period: Period) -> Iterator[datetime]:
    while start < end:
        yield start
        start += period.length


def _figures_at(history: list[Json], moment: datetime) -> Json | None:
    return next((each for each in reversed(history) if each["since"] <= moment.timestamp()), None)


def _rounded(users: int) -> int:
    """Google rounds a number of users, and the more coarsely the larger it is."""
    if users < 1000:
        return round(users, -1)
    return round(users, -2) if users < 10_000 else round(users, -3)


def _row(period: Period, start: datetime, dimension: Json, values: Json, metrics: set[str]) -> Json:
    return {
        "aggregationPeriod": period.name,
        "startTime": _written(start, period),
        "dimensions": [dimension],
        "metrics": [
            {"metric": name, "decimalValue": {"value": f"{Decimal(str(value)):f}"}}
            for name, value in values.items()
            if name in metrics
        ],
    }
