"""The Apple Ads Platform API v1 on the wire: signing in, errors, rate headers and paging."""

import asyncio
import json
import re
import time
from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import urlencode, urlsplit

import jwt

from storeplan.api import (
    READ,
    SET,
    Answer,
    Fault,
    Json,
    Once,
    Quota,
    Refused,
    Request,
    Service,
    Throttled,
    Unavailable,
    Unclear,
    bad_input,
    protect,
    sign_in,
)
from storeplan_providers.model.keys import given, signing_key

_SIGN_IN = "https://appleid.apple.com"
_OF_THE_USER = ("/v1/acls", "/v1/me")  # These refuse the header that names an account.
# Seconds for which our sign-in secret is valid before and after now, in case this machine's clock is wrong.
_BACKDATED = 300
_LIFETIME = 3600


class AdsApi(Service):
    title = "Apple Ads"
    lists_lag = False  # Nothing is created here.
    operations = ((r"POST .*/query", READ), (r"(PUT|DELETE) .*|POST .*/bulk-update", SET))

    def __init__(self, environ: Mapping[str, str], account: str) -> None:
        self._prefix = prefix = f"APPLE_ADS_{account}_" if account else "APPLE_ADS_"
        names = "CLIENT_ID", "TEAM_ID", "KEY_ID", "ACCOUNT_ID"
        hint = "An App Store Connect key does not open Apple Ads."
        self._client, self._issuer, self._key_id, number = given(environ, prefix, names, self.title, hint)
        if not re.fullmatch("[0-9]{1,19}", number):
            remedy = "Give the ad account's id. With any number set, `storeplan api ads GET /v1/acls` lists them."
            raise bad_input("bad-credentials", f"{prefix}ACCOUNT_ID is not a number.", remedy=remedy)
        self._key = signing_key(environ, prefix, "a P-256 private key", "the key whose public half Apple Ads has")
        super().__init__(environ, "STOREPLAN_ADS_URL", "https://api.ads.apple.com", f"{self._client}/{self._key_id}")
        self.team = number
        self._token, self._renew_at = "", 0.0
        self._signing_in = Once(self._sign_in)

    async def token(self, refused: str | None = None) -> str:
        if self._token and (refused == self._token or time.time() > self._renew_at):
            self._token = ""
            self._signing_in.forget()
        try:
            self._token = self._token or await self._signing_in.get()
        except Unavailable:
            self._signing_in.forget()  # The request is tried again, and must not meet this same failure.
            raise
        return self._token

    async def _sign_in(self) -> str:
        now = int(time.time())
        claims = {"sub": self._client, "iss": self._issuer, "aud": _SIGN_IN}
        lasting = {"iat": now - _BACKDATED, "exp": now + _LIFETIME}
        secret = protect(jwt.encode(claims | lasting, self._key, "ES256", {"kid": self._key_id}))
        form = {"grant_type": "client_credentials", "client_id": self._client, "scope": "searchadsorg"}
        url = f"{_SIGN_IN if self.is_real else self.origin}/auth/oauth2/token"
        content = urlencode(form | {"client_secret": secret}).encode()
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        answer = await asyncio.to_thread(sign_in, "Apple Ads' sign-in", "POST", url, content, headers)
        try:
            body = json.loads(answer.body) if 200 <= answer.status < 300 else {}
            self._renew_at = now + 0.9 * int(body.get("expires_in") or _LIFETIME)
            return protect(body["access_token"])
        except (ValueError, KeyError):
            raise Fault(
                f"Apple Ads' sign-in answered {answer.status} and gave no token. Check {self._prefix}CLIENT_ID, "
                f"{self._prefix}TEAM_ID and {self._prefix}KEY_ID, and that Apple Ads has this key's public half."
            ) from None

    def authorize(self, method: str, url: str, token: str) -> tuple[str, Mapping[str, str]]:
        context = {} if urlsplit(url).path in _OF_THE_USER else {"X-AP-Context": f"adAccountId={self.team}"}
        return url, {"Authorization": f"Bearer {token}", **context}

    def hides_error(self, answer: Answer) -> bool:
        return isinstance(answer.body, dict) and bool(answer.body.get("error")) and not answer.body.get("result")

    def fault(self, answer: Answer) -> Fault:
        error = answer.body.get("error") if isinstance(answer.body, dict) else None
        message = f"Apple Ads answered {answer.status}: {reason(error)}"
        if answer.status == 429:
            reset = answer.headers.get("retry-after") or answer.headers.get("ratelimit-reset", "")
            return Throttled(message, int(reset) if reset.isdecimal() else None)
        if answer.status >= 500 or answer.status == 408:
            return Unclear(message)
        if answer.status == 403:
            message += f" Check {self._prefix}ACCOUNT_ID and the user's role: `storeplan api ads GET /v1/acls`."
        return Refused(message, answer.status, answer.body)

    def quotas(self, answer: Answer) -> list[Quota]:
        figures = [answer.headers.get(f"ratelimit-{each}", "") for each in ("limit", "remaining", "reset")]
        return [Quota(*map(int, figures))] if all(map(str.isdecimal, figures)) else []

    def next_page(self, request: Request, body: Json) -> Request | None:
        """A page may be shorter than was asked for, so only the total or an empty page ends a list."""
        rows = body.get("result")
        if not (request.path.endswith("/query") and isinstance(rows, list) and rows):
            return None
        query = request.json or {}
        asked = query.get("pagination") or {}
        offset, total = asked.get("offset", 0) + len(rows), (body.get("pagination") or {}).get("totalCount")
        if total is not None and offset >= total:
            return None
        return replace(request, json=query | {"pagination": asked | {"offset": offset, "fetchTotalCount": True}})


def reason(error: Json) -> str:
    """Apple nests the telling part under `details` or under `errors`."""
    parts = (error.get("details") or error.get("errors") or [error]) if isinstance(error, dict) else []
    said = (f"{str(each.get('message') or '').rstrip('. ')} ({each.get('code')}).".lstrip() for each in parts)
    return " ".join(said) or "It gave no reason."
