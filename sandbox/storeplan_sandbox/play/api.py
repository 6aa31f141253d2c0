"""Play's API: checks the token, the quotas and the request against table.py, and then calls its handler."""

import re
from collections import defaultdict
from dataclasses import replace
from urllib.parse import parse_qsl

from storeplan_sandbox import images
from storeplan_sandbox.play import commanded, errors, messages, resumable, table
from storeplan_sandbox.play.edits import IMAGE_PATH
from storeplan_sandbox.play.products.dispatch import handler_of
from storeplan_sandbox.play.products.legacy import NOT_FOR_THIS_APP
from storeplan_sandbox.play.releases import ReleaseHandlers
from storeplan_sandbox.play.store import PlayStore
from storeplan_sandbox.play.tokens import Tokens
from storeplan_sandbox.quotas import Window
from storeplan_sandbox.settings import Settings
from storeplan_sandbox.wire import Answer, Call, Json, Refusal

REQUESTS_A_MINUTE = 3000
SAVES_A_DAY = 48
PRODUCT_WRITES_AN_HOUR = 7200
RELEASE_READS_IN_30_MINUTES = 12
REVIEW_READS_AN_HOUR = 200
REPLIES_A_DAY = 2000


class PlayApi:
    name = "play"

    def __init__(self, store: PlayStore, tokens: Tokens) -> None:
        self._store = store
        self._tokens = tokens
        self._requests: defaultdict[str, Window] = defaultdict(lambda: Window(60))  # By developer account.
        self._release_reads: defaultdict[str, Window] = defaultdict(lambda: Window(1800))
        self._saves: defaultdict[str, Window] = defaultdict(lambda: Window(86400))
        self._review_reads: defaultdict[str, Window] = defaultdict(lambda: Window(3600))
        self._replies: defaultdict[str, Window] = defaultdict(lambda: Window(86400))
        self._product_writes: defaultdict[str, Window] = defaultdict(lambda: Window(3600))

    def claims(self, call: Call) -> bool:
        return call.path.startswith(("/androidpublisher/", "/upload/androidpublisher/", "/resumable/upload/"))

    def spools(self, call: Call) -> bool:
        """Whether the body may be too large for memory."""
        found = "/upload/" in call.path and table.route(call.method, call.path)
        return bool(found and found[0].media and (found[0].media.large or "upload_id" in call.query))

    def writes(self, call: Call) -> bool:
        found = table.route(call.method, call.path)
        return found[0].write if found else call.method != "GET"

    def failure(self, status: int, call: Call) -> Answer:
        return (_out_of_quota(call) if status == 403 else errors.refusal(status)).answer

    def handle(self, call: Call) -> Answer:
        return commanded.relay(call, self._handle) if commanded.COMMAND in call.headers else self._handle(call)

    def _handle(self, call: Call) -> Answer:
        call = _with_form_as_query(call)
        found = table.route(call.method, call.path)
        if found is None and not table.LEGACY_PRODUCTS.fullmatch(call.path):
            raise errors.refusal(404, "Method not found.")
        if found and found[0].media and call.method == "PUT":
            method, path = found
            return resumable.resume(
                self._store,
                call,
                found[0].media,
                lambda user, file: self._on_app(method, replace(call, file=file), path, {}, user),
            )
        user = self._admit(call)
        if found is None:
            raise errors.refusal(403, NOT_FOR_THIS_APP)
        method, path = found
        _check_parameters(method, call, path)
        body = _read_body(method, call)
        self._check_access(method, call, path["packageName"], user)
        if method.media and call.query["uploadType"] == "resumable":
            if "editId" in path:  # Refuses an edit that has ended before any bytes are sent.
                self._store.apps[path["packageName"]].edit(path["editId"], user, self._store.conditions.now())
            return resumable.start(self._store, call, method.media, user)
        if method.id.startswith(("monetization.", "inappproducts.")):
            content = self._on_products(method, call, path, body)
        else:
            content = self._on_app(method, call, path, body, user)
        if not call.console:
            content = _as_configured(content, method, self._store.conditions.settings)
        return Answer(204 if content is None else 200, content)

    def _admit(self, call: Call) -> str:
        """Checks the token, counts the request against its account's quota, and returns the user."""
        user = "console" if call.console else self._tokens.play_user(call)
        settings = self._store.conditions.settings
        account = self._tokens.developers.of_google_user(user)
        self._spend(call, self._requests[account], settings.limit(settings.play_minute_limit, REQUESTS_A_MINUTE))
        return user

    def _check_access(self, method: table.Method, call: Call, package: str, user: str) -> None:
        developers = self._tokens.developers
        if package not in self._store.apps:
            raise errors.refusal(404, f"Package not found: {package}.")
        if not call.console and not developers.owns(developers.of_google_user(user), package):
            raise errors.refusal(403)
        if developers.only_reads(user) and _beyond_a_reader(method, self._store.conditions.settings):
            raise errors.refusal(403)

    def _on_app(self, method: table.Method, call: Call, path: dict[str, str], body: Json, user: str) -> Json | None:
        package, settings = path["packageName"], self._store.conditions.settings
        if method.id == "edits.commit":
            # Before the checks, because commits that fail count too.
            limit = settings.limit(settings.play_daily_saves, SAVES_A_DAY)
            self._spend(call, self._saves[package], limit, _out_of_quota(call))
        if method.id == "applications.tracks.releases.list":
            limit = settings.limit(settings.play_release_reads, RELEASE_READS_IN_30_MINUTES)
            account = self._tokens.developers.of_google_user(user)
            self._spend(call, self._release_reads[account], limit, _out_of_quota(call))
        if method.id == "reviews.reply":
            self._spend(call, self._replies[package], settings.limit(settings.play_review_replies, REPLIES_A_DAY))
        elif method.id.startswith("reviews."):
            limit = settings.limit(settings.play_review_reads, REVIEW_READS_AN_HOUR)
            self._spend(call, self._review_reads[package], limit)
        handlers = ReleaseHandlers(self._store, self._store.apps[package], user, call, path, body)
        content: Json | None = getattr(handlers, method.id.replace(".", "_"))()
        return content

    def _on_products(self, method: table.Method, call: Call, path: dict[str, str], body: Json) -> Json | None:
        package, settings = path["packageName"], self._store.conditions.settings
        limit = settings.limit(settings.play_hourly_product_writes, PRODUCT_WRITES_AN_HOUR)
        if method.write:
            # Each item of a batch counts as a write.
            for item in body.get("requests", [{**call.query, **body}]):
                if not _tolerant(item):
                    self._spend(call, self._product_writes[package], limit)
        kind, act = handler_of(method.id)
        content = act(kind(self._store, call, path, body))
        if call.console and method.write:
            self._store.apps[package].changed_from_outside()
        return content

    def _spend(self, call: Call, window: Window, limit: int | None, refusal: Refusal | None = None) -> None:
        if call.console:
            return
        now = self._store.conditions.now()
        if window.full(now, limit):
            raise refusal or errors.rate_limited()
        window.add(now, limit)


def _with_form_as_query(call: Call) -> Call:
    """When a POST has no body, Google's Ruby client sends its query as a form."""
    if call.media_type != "application/x-www-form-urlencoded" or not call.body:
        return call
    pairs = [*call.pairs, *parse_qsl(call.body.decode(errors="replace"))]
    return replace(call, query=dict(pairs), pairs=pairs, body=b"")


def _as_configured(content: Json | None, method: table.Method, settings: Settings) -> Json | None:
    """Applies the settings that say how defaults and empty lists are sent."""
    if content and not settings.play_omits_defaults:
        content = messages.spelled_out(content)
    has_items = any(isinstance(value, list) for value in (content or {}).values())
    if method.id.endswith(".list") and not has_items and settings.play_empty_list == "204":
        return None
    return content


def _out_of_quota(call: Call) -> Refusal:
    if call.path.endswith("/releases"):
        return errors.refusal(403, "Listing releases quota exceeded.")
    return errors.out_of_saves() if call.path.endswith(":commit") else errors.rate_limited()


def _beyond_a_reader(method: table.Method, settings: Settings) -> bool:
    """Whether an account that may only view is refused a call that saves nothing."""
    if method.id == "edits.insert":
        return not settings.play_reader_opens_edits
    return method.id == "monetization.convertRegionPrices" and not settings.play_reader_converts_prices


def _tolerant(item: Json) -> bool:
    """Whether a write may take a day to reach devices, which spares it the quota. It may say so one level down."""
    inner = (value for value in item.values() if isinstance(value, dict))
    return any(each.get("latencyTolerance") == table.LATENCY[-1] for each in (item, *inner))


def _check_parameters(method: table.Method, call: Call, path: dict[str, str]) -> None:
    allowed = {**table.COMMON_QUERY, **method.query}
    for name, value in call.query.items():
        if name not in allowed:
            message = f'Invalid JSON payload received. Unknown name "{name}": Cannot bind query parameter.'
            raise errors.refusal(400, message)
        if value not in (allowed[name] or (value,)):
            raise errors.refusal(400, f"Invalid value at '{name}', \"{value}\"")
    if "imageType" in path and path["imageType"] not in table.IMAGE_RULES:
        raise errors.refusal(400, f"Invalid value at 'image_type', \"{path['imageType']}\"")


def _read_body(method: table.Method, call: Call) -> Json:
    if method.media:
        if "uploadType" not in call.query:
            raise errors.refusal(400, "Upload requests must include an uploadType URL parameter.")
        if call.query["uploadType"] == "media":
            resumable.check_media(method.media, call.media_type, call.size)
        return {}
    try:
        body = call.json() if call.body else {}
    except ValueError as error:
        raise errors.refusal(400, "Invalid JSON payload received.") from error
    if not isinstance(body, dict):
        raise errors.refusal(400, 'Invalid JSON payload received. Unknown name "": Root element must be a message.')
    message: Json = messages.read(method.body or "Empty", body)
    # `read` drops empty fields. Details and listings need them back, because there an empty field clears its value.
    return dict.fromkeys(body, "") | message if method.body in table.BODIES else message


class PlayDownloads:
    """An image's `url`: a small preview, or with a suffix such as `=s0` the full size."""

    name = "download"
    _PATH = re.compile(IMAGE_PATH + r"(png|jpeg)-([0-9a-f]{64})(?:=[shw](\d{1,5}))?")

    def __init__(self, store: PlayStore) -> None:
        self._store = store

    def claims(self, call: Call) -> bool:
        return call.path.startswith(IMAGE_PATH)

    def writes(self, call: Call) -> bool:
        return False

    def failure(self, status: int, call: Call) -> Answer:
        return Answer(status, f"Error {status}")

    def handle(self, call: Call) -> Answer:
        match = self._PATH.fullmatch(call.path)
        if match is None or call.method != "GET":
            raise Refusal(404, "Not Found")
        kind, digest, size = match.groups("512")
        try:
            data = self._store.blobs.get(digest)
        except FileNotFoundError as error:
            raise Refusal(404, "Not Found") from error
        side = int(size) or 2**16
        return Answer(200, images.reencoded(data, kind.upper(), (side, side)), {"Content-Type": f"image/{kind}"})
