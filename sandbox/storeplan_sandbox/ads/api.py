"""Apple Ads' API: checks the token, the rate limit and the account's header, and then routes the request."""

import math
import re
from typing import Any

from storeplan_sandbox.ads import errors, query, table
from storeplan_sandbox.ads.render import shown
from storeplan_sandbox.ads.signin import AdsTokens
from storeplan_sandbox.ads.store import ACCOUNT_ID, ORG_ID, AdsStore
from storeplan_sandbox.ads.table import KEYWORDS, KINDS, Kind
from storeplan_sandbox.quotas import Window
from storeplan_sandbox.wire import Answer, Call, Json, Refusal

# Our own figure: Apple publishes none.
REQUESTS_A_MINUTE = 300
# App Store Connect has the rest of /v1, and none of these names.
_PATH = re.compile(r"/v1/(acls|me|ad-accounts|campaigns|adgroups|keywords)(?:/(.*))?")
_ACCOUNT = {"id": ACCOUNT_ID, "name": "Sandbox", "orgId": ORG_ID}
_OF_THE_USER: dict[str, Json] = {
    "/v1/acls": {"acls": [{"adAccount": _ACCOUNT, "roles": ["API Account Manager"]}]},
    "/v1/me": {"orgId": ORG_ID, "userId": 3962840},
}


class AdsApi:
    name = "ads"

    def __init__(self, store: AdsStore, tokens: AdsTokens) -> None:
        self._store = store
        self._tokens = tokens
        self._minute = Window(60)

    def claims(self, call: Call) -> bool:
        return _PATH.fullmatch(call.path) is not None

    def writes(self, call: Call) -> bool:
        return call.method != "GET" and not call.path.endswith("/query")

    def failure(self, status: int, call: Call) -> Answer:
        return self._with_rate(errors.usual(status).answer)

    def handle(self, call: Call) -> Answer:
        try:
            if not call.console:
                self._admit(call)
            answer = Answer(200, self._route(call))
        except Refusal as refusal:
            answer = refusal.answer
            if answer.status in (400, 404) and self._store.conditions.settings.ads_errors_in_200 and not call.console:
                assert isinstance(answer.content, dict)
                answer = Answer(200, {"result": None, **answer.content})
        return self._with_rate(answer)

    def _limit(self) -> int | None:
        settings = self._store.conditions.settings
        return settings.limit(settings.ads_minute_limit, REQUESTS_A_MINUTE)

    def _admit(self, call: Call) -> None:
        self._tokens.check(call)
        now = self._store.conditions.now()
        if self._minute.full(now, self._limit()):
            refusal = errors.usual(429)
            refusal.answer.headers["Retry-After"] = str(math.ceil(self._minute.frees_in(now)))
            raise refusal
        self._minute.add(now, self._limit())
        context = call.headers.get("x-ap-context")
        if call.path in _OF_THE_USER:
            if context is not None:
                raise errors.usual(403, "This endpoint takes no X-AP-Context header.")
        elif context is None:
            raise errors.usual(400, "The X-AP-Context header is required.")
        elif context.removesuffix(";") != f"adAccountId={ACCOUNT_ID}":
            raise errors.usual(403, "The user has no access to this ad account.")

    def _with_rate(self, answer: Answer) -> Answer:
        now, limit = self._store.conditions.now(), self._limit()
        limit = REQUESTS_A_MINUTE if limit is None else limit
        answer.headers |= {
            "RateLimit-Limit": str(limit),
            "RateLimit-Remaining": str(max(0, limit - self._minute.used(now))),
            "RateLimit-Reset": str(math.ceil(self._minute.frees_in(now))),
        }
        return answer

    def _route(self, call: Call) -> Json:
        if call.method == "GET" and call.path in _OF_THE_USER:
            return {"result": _OF_THE_USER[call.path]}
        if (call.method, call.path) == ("GET", f"/v1/ad-accounts/{ACCOUNT_ID}"):
            currency = self._store.conditions.settings.ads_currency
            held = {"currency": currency, "timezone": "America/Los_Angeles", "paymentModel": "PAYG"}
            return {"result": _ACCOUNT | held | {"systemStatus": "ACTIVE"}}
        found = _PATH.fullmatch(call.path)
        if found is None or found[1] not in KINDS:
            raise errors.usual(404)
        return self._on_entities(call, KINDS[found[1]], found[2] or "")

    def _on_entities(self, call: Call, kind: Kind, rest: str) -> Json:
        store, numbered = self._store, rest.isdecimal() and len(rest) < 20
        match call.method, "ID" if numbered else rest.lower():
            case "POST", "query":
                return query.answer(store, kind, _body(call))
            case "POST", "bulk-create" | "bulk-update" | "bulk-delete" as action if kind is KEYWORDS:
                return self._bulk(action, _body(call))
            case "POST", "":
                row = store.create(kind, _body(call))
            case "GET", "ID":
                row = store.get(kind, int(rest), deleted=True)
            case "PUT", "ID":
                body = _body(call)
                # Only a bulk call may send this.
                if isinstance(body, dict) and body.get("bid", {}) is None:
                    raise errors.invalid("INVALID_VALUE", "bid cannot be null.")
                row = store.update(kind, int(rest), body)
            case "DELETE", "ID":
                store.delete(kind, int(rest))
                return {}
            case _:
                raise errors.usual(404)
        return {"result": shown(store, kind, row)}

    def _bulk(self, action: str, body: Json) -> Json:
        table.check(KEYWORDS, action, body)
        store, settings = self._store, self._store.conditions.settings
        if len(body["items"]) > settings.ads_bulk_limit:
            raise errors.invalid("INVALID_VALUE", f"items can have at most {settings.ads_bulk_limit} entries.")
        before = dict(store.rows[KEYWORDS])
        results = [self._item(action.removeprefix("bulk-").upper(), item) for item in body["items"]]
        failures = [result["error"] for result in results if not result["success"]]
        if not failures or body.get("allowPartialSuccess"):
            return {"result": results}
        store.rows[KEYWORDS] = before
        if settings.ads_failed_bulk_status == 400:
            raise Refusal(400, {"error": failures[0]})
        for result in results:
            if result.pop("result", None):
                result |= {"success": False, "error": {"code": "NOT_APPLIED", "message": "Another item failed."}}
        return {"result": results}

    def _item(self, operation: str, item: Json) -> Json:
        store, data = self._store, dict(item["data"])
        result = {"correlationId": item.get("correlationId"), "operation": operation}
        try:
            if operation == "CREATE":
                row = store.create(KEYWORDS, data)
            elif operation == "UPDATE":
                row = store.update(KEYWORDS, data.pop("id"), data)
            else:
                row = store.delete(KEYWORDS, data["id"])
        except Refusal as refusal:
            assert isinstance(refusal.answer.content, dict)
            error = refusal.answer.content["error"]
            # An item's error always has a code of its own.
            return result | {"success": False, "error": error.get("errors", [error])[0]}
        return result | {"success": True, "result": shown(store, KEYWORDS, row)}


def _body(call: Call) -> Any:
    if call.media_type != "application/json":
        raise errors.usual(400, "The Content-Type must be application/json.")
    try:
        return table.without_nulls(call.json())
    except ValueError as error:
        raise errors.usual(400, "The body is not valid JSON.") from error
