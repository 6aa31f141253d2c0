"""X's API v2 for one account: creating and editing posts, and reading its own timeline."""

import html
import math
import re
import unicodedata
import zlib
from datetime import datetime
from http.client import responses

from storeplan_sandbox.messages.oauth import Credentials, Verifier
from storeplan_sandbox.messages.outbox import Outbox, json_object
from storeplan_sandbox.quotas import Window
from storeplan_sandbox.wire import Answer, Call, Json, Refusal

MAX_WEIGHT = 280
EDIT_SECONDS = 30 * 60
MAX_EDITS = 5
_FIRST_ID = 1_900_000_000_000_000_000
_LINK = re.compile(r"https?://\S*[\w/]|\b[a-z\d-]+(\.[a-z\d-]+)*\.(com|org|net|io|me|app|dev)\b(/\S*[\w/])?", re.I)
_PICTURE = "[\u2600-\u27bf\U0001f300-\U0001faff][\ufe0f\U0001f3fb-\U0001f3ff]?"
_EMOJI = re.compile(f"[\U0001f1e6-\U0001f1ff]{{2}}|[#*0-9]\ufe0f\u20e3|{_PICTURE}(\u200d{_PICTURE})*")
_LIGHT = re.compile("[\x00-\u10ff\u2000-\u200d\u2010-\u201f\u2032-\u2037]")


def weight(text: str) -> int:
    text = _EMOJI.sub("xx", _LINK.sub("x" * 23, unicodedata.normalize("NFC", text)))
    return 2 * len(text) - len(_LIGHT.findall(text))


def _refusal(status: int, detail: str = "") -> Refusal:
    title = responses.get(status, "Error")
    return Refusal(status, {"title": title, "detail": detail or title, "type": "about:blank", "status": status})


class XApi:
    name = "x"

    def __init__(self, outbox: Outbox, credentials: Credentials) -> None:
        self._outbox = outbox
        self._conditions = outbox.conditions
        self._verifier = Verifier(credentials)
        self._user = credentials.token.partition("-")[0]
        self._quarter, self._day = Window(900), Window(86_400)

    def claims(self, call: Call) -> bool:
        return call.path.startswith("/2/")

    def writes(self, call: Call) -> bool:
        return call.method != "GET"

    def failure(self, status: int, call: Call) -> Answer:
        return self._throttled(0) if status == 429 else _refusal(status).answer

    def handle(self, call: Call) -> Answer:
        if call.bearer:
            raise _refusal(403, "Authenticating with OAuth 2.0 Application-Only is forbidden for this endpoint.")
        if not self._verifier.accepts(call, self._conditions.wall()):
            raise _refusal(401)
        if (call.method, call.path) == ("POST", "/2/tweets"):
            return self._admit() or Answer(201, {"data": self._post(json_object(call) or {})})
        if (call.method, call.path) == ("GET", f"/2/users/{self._user}/tweets"):
            return Answer(200, self._timeline(call))
        raise _refusal(404)

    def _admit(self) -> Answer | None:
        settings, now = self._conditions.settings, self._conditions.now()
        limits = {self._quarter: settings.limit(settings.x_post_limit, 100), self._day: settings.limit(None, 10_000)}
        if waits := [window.frees_in(now) for window, limit in limits.items() if window.full(now, limit)]:
            return self._throttled(max(waits))
        for window, limit in limits.items():
            window.add(now, limit)
        return None

    def _throttled(self, seconds: float) -> Answer:
        reset = math.ceil(self._conditions.wall() + seconds)
        headers = {"x-rate-limit-remaining": "0", "x-rate-limit-reset": str(reset)}
        return Answer(429, _refusal(429).answer.content, headers)

    def _post(self, body: Json) -> Json:
        text, posts = body.get("text"), self._outbox.of(self.name)
        if not isinstance(text, str) or not text.strip() or body.keys() - {"text", "edit_options"}:
            raise _refusal(400, "One or more parameters to your request was invalid.")
        if weight(text) > MAX_WEIGHT:
            raise _refusal(403, "Your Tweet text is too long.")
        edited = self._editable(body["edit_options"]) if "edit_options" in body else None
        if self._conditions.settings.x_refuses_duplicates and any(post["text"] == text for post in posts):
            raise _refusal(403, "You are not allowed to create a Tweet with duplicate content.")
        version = {"id": str(_FIRST_ID + sum(len(post["versions"]) for post in posts)), "text": text}
        post = edited or self._outbox.add(self.name, self._user, text, versions=[])
        post.update(version, versions=[*post["versions"], version], pings=re.findall(r"(?<!\w)@\w{1,15}", text))
        return self._shown(version, post)

    def _editable(self, options: object) -> Json:
        previous = options.get("previous_post_id") if isinstance(options, dict) else None
        post = next((post for post in self._outbox.of(self.name) if post["id"] == previous), None)
        if post is None:
            raise _refusal(400, "The previous_post_id is not the latest version of one of your Posts.")
        late = self._conditions.now() > post["at"] + EDIT_SECONDS
        if late or len(post["versions"]) > MAX_EDITS or not self._conditions.settings.x_allows_edits:
            raise _refusal(403, "This Post cannot be edited.")
        return post

    def _timeline(self, call: Call) -> Json:
        if not self._conditions.settings.x_allows_reads:
            raise _refusal(403, "Your access level does not include this endpoint.")
        try:
            since = datetime.strptime(call.query.get("start_time", "2010-11-06T00:00:00Z"), "%Y-%m-%dT%H:%M:%S%z")
            size = int(call.query.get("max_results", 10))
        except ValueError as error:
            raise _refusal(400, "One or more parameters to your request was invalid.") from error
        if not 5 <= size <= 100:
            raise _refusal(400, "The max_results query parameter is not between 5 and 100.")
        noun = self._conditions.settings.x_field_names
        if call.query.get("expansions") not in (None, f"edit_history_{noun}_ids"):
            raise _refusal(400, "One or more parameters to your request was invalid.")
        listed = self._conditions.now() - self._conditions.settings.list_lag
        posts = [post for post in self._outbox.of(self.name) if since.timestamp() <= post["at"] <= listed][::-1][:size]
        answer: Json = {"meta": {"result_count": len(posts)}}
        if posts:
            answer["data"] = [self._shown(post, post) for post in posts]
        if posts and "expansions" in call.query:
            answer["includes"] = {f"{noun}s": [self._shown(each, post) for post in posts for each in post["versions"]]}
        return answer

    def _shown(self, version: Json, post: Json) -> Json:
        """X gives text back with its links shortened, and with HTML's three characters escaped."""
        text = _LINK.sub(lambda link: f"https://t.co/{zlib.crc32(link[0].encode()):010x}", version["text"])
        noun = self._conditions.settings.x_field_names
        history = {f"edit_history_{noun}_ids": [each["id"] for each in post["versions"]]}
        return {"id": version["id"], "text": html.escape(text, quote=False), **history}
