"""The body of a `/query` call: filters, sorting and paging."""

import operator
from collections.abc import Callable
from typing import Any

from storeplan_sandbox.ads import errors, table
from storeplan_sandbox.ads.render import shown
from storeplan_sandbox.ads.store import AdsStore
from storeplan_sandbox.ads.table import CAMPAIGNS, GROUPS, KEYWORDS, Kind
from storeplan_sandbox.wire import Json

USUAL_PAGE = 20
LONGEST_IN = 1000
_EVERY = ("id", "adAccountId", "status", "displayStatus", "deleted", "creationTime", "modificationTime")
_FIELDS = {
    CAMPAIGNS: (*_EVERY, "name", "systemStatus", "billingEvent", "promotedObjectId", "promotedObjectType"),
    GROUPS: (*_EVERY, "name", "systemStatus", "campaignId", "pricingModel"),
    KEYWORDS: (*_EVERY, "campaignId", "adGroupId", "text", "matchType"),
}
_KEYWORD_SCOPES = {("campaignId", "EQUALS"), *((name, how) for name in ("id", "adGroupId") for how in ("EQUALS", "IN"))}
_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "EQUALS": operator.eq,
    "NOT_EQUALS": operator.ne,
    "IN": lambda held, given: held in given,
    "NOT_IN": lambda held, given: held not in given,
    "LESS_THAN": operator.lt,
    "LESS_THAN_OR_EQUAL_TO": operator.le,
    "GREATER_THAN": operator.gt,
    "GREATER_THAN_OR_EQUAL_TO": operator.ge,
    "STARTS_WITH": lambda held, given: str(held).startswith(str(given)),
    "ENDS_WITH": lambda held, given: str(held).endswith(str(given)),
    "LIKE": lambda held, given: str(given) in str(held),
    "NOT_LIKE": lambda held, given: str(given) not in str(held),
}


def answer(store: AdsStore, kind: Kind, body: Json) -> Json:
    table.check(kind, "query", body)
    filters, sorting = body.get("filters", []), body.get("sorting", [])
    if unknown := {each["field"] for each in filters + sorting} - set(_FIELDS[kind]):
        raise errors.invalid("INVALID_FIELD", f"A query of {kind.noun}s cannot use the field '{min(unknown)}'.")
    if kind is KEYWORDS and not _KEYWORD_SCOPES & {(each["field"], each["operator"]) for each in filters}:
        raise errors.invalid("MISSING_REQUIRED_FILTER", "Filter on adGroupId, on id, or on campaignId with EQUALS.")
    if all(each["field"] != "deleted" for each in filters):
        filters = [*filters, {"field": "deleted", "operator": "EQUALS", "value": False}]
    tests = [_test(each) for each in filters]
    rows = [shown(store, kind, row) for row in store.rows[kind].values()]
    rows = [row for row in rows if all(test(row) for test in tests)]
    for order in reversed(sorting):
        rows.sort(key=operator.itemgetter(order["field"]), reverse=order.get("order") == "DESC")
    return _page(store, rows, body.get("pagination", {}))


def _test(condition: Json) -> Callable[[Json], bool]:
    name, how, value = condition["field"], condition["operator"], condition.get("value")
    many = how in ("IN", "NOT_IN")
    if how not in _OPERATORS or value is None or many != isinstance(value, list) or (many and len(value) > LONGEST_IN):
        raise errors.invalid("INVALID_FILTER", f"The filter on {name} has a wrong operator or value.")

    def plain(item: Any) -> Any:
        if name == "id" or (name.endswith("Id") and name != "promotedObjectId"):
            if not str(item).isdecimal():
                raise errors.invalid("INVALID_FILTER", f"The filter on {name} needs numbers.")
            return int(item)
        return str(item).casefold() if condition.get("ignoreCase") or name == "deleted" else str(item)

    given = {plain(item) for item in value} if many else plain(value)
    return lambda row: _OPERATORS[how](plain(row[name]), given)


def _page(store: AdsStore, rows: list[Json], wanted: Json) -> Json:
    settings = store.conditions.settings
    offset, size = int(wanted.get("offset", 0)), int(wanted.get("pageSize", USUAL_PAGE))
    if "pageSize" in wanted and size > settings.ads_page_limit:
        raise errors.invalid("INVALID_VALUE", f"pagination.pageSize can be at most {settings.ads_page_limit}.")
    size = min(size, settings.page_size or size)
    total = {"totalCount": len(rows)} if wanted.get("fetchTotalCount") else {}
    return {"result": rows[offset : offset + size], "pagination": {"offset": offset, "pageSize": size, **total}}
