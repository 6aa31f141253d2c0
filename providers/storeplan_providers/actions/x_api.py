"""X's API v2 on the wire. A post has no idempotency key, so the account's timeline is the only evidence."""

import time
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

from storeplan.api import CREATE_PERMANENT, Answer, Call, Json, Refused, Request, Unclear, now
from storeplan_providers.actions import x_text
from storeplan_providers.actions.destination import Destination, mapping

_SUFFIXES = ("API_KEY", "API_SECRET", "ACCESS_TOKEN", "ACCESS_TOKEN_SECRET")
_SKEW_SECONDS = 300
_TIMELINE_SIZE = 20  # X charges for each post that it returns.
_VERSIONS, _VERSIONS_FORMERLY = "edit_history_post_ids", "edit_history_tweet_ids"


class XPost(NamedTuple):
    id: str  # Of its latest version.
    text: str
    earlier: Mapping[str, str]  # The texts of all its versions, by id.


class X(Destination):
    title = "X"
    prefix = "X"

    def __init__(self, call: Call) -> None:
        self._secrets = [self.setting(call, suffix) for suffix in _SUFFIXES]
        super().__init__(call, urlsplit("https://api.x.com"), " ".join(self._secrets))
        # An access token starts with its user's id, and asking for that would be charged.
        user = self._secrets[2].partition("-")[0]
        self._user = user if user.isdecimal() else ""
        self.site = f"x {self.place} {self._user or self.fingerprint}"

    def authorize(self, method: str, url: str, token: str) -> tuple[str, Mapping[str, str]]:
        from oauthlib.oauth1 import Client

        key, secret, access_token, access_secret = self._secrets
        return url, Client(key, secret, access_token, access_secret).sign(url, "GET" if method == "GET" else "POST")[1]

    def reason(self, answer: Answer) -> str:
        error = mapping(answer.body)
        said = str(error.get("detail") or error.get("title") or "").rstrip(".")
        return f"{said}. Check the developer account's prepaid credits" if answer.status == 402 else said

    def wait(self, answer: Answer) -> float:
        reset = answer.headers.get("x-rate-limit-reset", "")
        return int(reset) - now().timestamp() if reset.isdecimal() else 0

    async def timeline(self, since: float) -> list[XPost] | None:
        """Newest first. None if these credentials may post but not read."""
        if not self._user:
            return None
        oldest = max(min(since, now().timestamp()) - _SKEW_SECONDS, 1.3e9)
        start = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(oldest))
        try:
            answer = await self._timeline_from(start)
        except Refused as fault:
            if fault.status in (402, 403):
                return None
            raise
        if "meta" not in answer:
            return None  # X reports some refusals in a 200.
        posts = answer.get("data", [])
        included = mapping(answer.get("includes"))
        earlier = included.get("posts") or included.get("tweets") or []
        texts = {each["id"]: each["text"] for each in (*posts, *earlier)}
        return [XPost(post["id"], post["text"], {id: texts.get(id, "") for id in _versions(post)}) for post in posts]

    async def _timeline_from(self, start: str) -> dict[str, Json]:
        """X's API description has renamed the field of a post's versions. The service may know either name."""
        path, params = f"/2/users/{self._user}/tweets", {"start_time": start, "max_results": str(_TIMELINE_SIZE)}
        try:
            return mapping(await self.read(Request("GET", path, params | {"expansions": _VERSIONS})))
        except Refused as fault:
            if fault.status != 400:
                raise
        return mapping(await self.read(Request("GET", path, params | {"expansions": _VERSIONS_FORMERLY})))

    async def publish(self, text: str, previous: str | None, before: list[XPost] | None, since: float) -> str:
        """Posts, or edits `previous`, and gives the new id. `before` is the timeline from `since`, just read."""
        body = {"text": text, **({"edit_options": {"previous_post_id": previous}} if previous else {})}
        try:
            answer = await self.call.send(self, Request("POST", "/2/tweets", json=body), CREATE_PERMANENT)
            if "id" not in mapping(mapping(answer).get("data")):
                raise Unclear("X's answer names no post.")
            return str(answer["data"]["id"])
        except Unclear as doubt:
            if before is None:
                raise
            seen = [post.id for post in before]

            async def look() -> str | None:
                return landed(text, seen, await self.timeline(since))

            return await self.settle(doubt, look)


def _versions(post: Json) -> list[str]:
    return list(post.get(_VERSIONS) or post.get(_VERSIONS_FORMERLY) or [post["id"]])


def landed(text: str, seen: list[str], timeline: list[XPost] | None) -> str | None:
    """The id that a try at posting `text` made, or None. X rewrites text, so any other new post leaves doubt."""
    new = [post for post in timeline or () if post.id not in seen]
    if found := next((post.id for post in new if x_text.same(text, post.text)), None):
        return found
    if new or timeline is None:
        raise Unclear("X's timeline does not show whether it was posted.")
    return None


def link(post_id: str) -> str:
    return f"https://x.com/i/status/{post_id}"
