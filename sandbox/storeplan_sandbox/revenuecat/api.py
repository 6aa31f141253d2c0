"""RevenueCat's API: checks the key, the rate limit and the request against table.py, and then calls its handler."""

from functools import cache

import jsonschema_rs

from storeplan_sandbox.quotas import Window
from storeplan_sandbox.revenuecat import errors, table
from storeplan_sandbox.revenuecat.handlers import ProjectHandlers
from storeplan_sandbox.revenuecat.store import PROJECT, RevenueCatStore
from storeplan_sandbox.wire import Answer, Call, Json

REQUESTS_A_MINUTE = 60


class RevenueCatApi:
    name = "revenuecat"

    def __init__(self, store: RevenueCatStore, key: str) -> None:
        self._store = store
        self._key = key
        self._minute = Window(60)

    def claims(self, call: Call) -> bool:
        # The rest of /v2 is Apple's.
        return f"{call.path}/".startswith(f"{table.ROOT}/")

    def writes(self, call: Call) -> bool:
        return call.method != "GET"

    def failure(self, status: int, call: Call) -> Answer:
        return errors.refusal(status).answer

    def handle(self, call: Call) -> Answer:
        headers = {} if call.console else self._admit(call)
        found = table.route(call.method, call.path)
        if found is None:
            # A project's own key cannot create another project.
            raise errors.refusal(403 if (call.method, call.path) == ("POST", table.ROOT) else 404)
        operation, path = found
        if path.get("project_id", PROJECT["id"]) != PROJECT["id"]:
            raise errors.refusal(403, "The API key does not belong to this project.")
        expand = _read_query(operation, call)
        handlers = ProjectHandlers(self._store, call, operation.kind, path, _read_body(operation, call), expand)
        return Answer(201 if operation.action == "create" else 200, getattr(handlers, operation.action)(), headers)

    def _admit(self, call: Call) -> dict[str, str]:
        """With no limit in force nothing is counted, so a client that paces itself never slows down."""
        if call.bearer != self._key:
            raise errors.refusal(401)
        settings, now = self._store.conditions.settings, self._store.conditions.now()
        limit = settings.limit(settings.revenuecat_minute_limit, REQUESTS_A_MINUTE)
        if self._minute.full(now, limit):
            raise errors.refusal(429, wait=self._minute.frees_in(now))
        self._minute.add(now, limit)
        return {
            "RevenueCat-Rate-Limit-Current-Usage": str(self._minute.used(now)),
            "RevenueCat-Rate-Limit-Current-Limit": str(limit or REQUESTS_A_MINUTE),
        }


def _read_query(operation: table.Operation, call: Call) -> list[str]:
    """What to expand in each object."""
    if unknown := call.query.keys() - operation.parameters:
        name = min(unknown)
        raise errors.refusal(400, f"Unknown query parameter '{name}'", param=name)
    if unknown := set(call.values("expand")) - set(operation.expand):
        raise errors.refusal(400, f"'{min(unknown)}' is not one of {list(operation.expand)}", param="expand")
    return [value.removeprefix("items.") for value in call.values("expand")]


def _read_body(operation: table.Operation, call: Call) -> Json:
    if operation.body is None:
        return {}
    if call.media_type != "application/json":
        raise errors.refusal(400, "Content-Type must be application/json", kind="invalid_request")
    try:
        body: Json = call.json()
    except ValueError as error:
        raise errors.refusal(400, "The body is not valid JSON", kind="invalid_request") from error
    if problem := next(_validator(operation).iter_errors(body), None):
        raise errors.refusal(400, problem.message[:300], param=".".join(map(str, problem.instance_path)))
    return body


@cache
def _validator(operation: table.Operation) -> jsonschema_rs.Draft202012Validator:
    return jsonschema_rs.Draft202012Validator(operation.body or {})
