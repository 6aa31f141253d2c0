"""Google's sign-in: key-file assertions, and keyless federation through STS."""

import re
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import parse_qsl

import jwt

from storeplan_sandbox.conditions import Conditions
from storeplan_sandbox.developers import Developers
from storeplan_sandbox.keys import FEDERATION_AUDIENCE, Keys
from storeplan_sandbox.play import errors
from storeplan_sandbox.wire import Answer, Call, Refusal

PLAY_SCOPE = "https://www.googleapis.com/auth/androidpublisher"
_IMPERSONATION_SCOPES = {"https://www.googleapis.com/auth/cloud-platform", "https://www.googleapis.com/auth/iam"}
# Client libraries post to the key file's token_uri but keep Google's own address as the audience.
_AUDIENCES = ["https://oauth2.googleapis.com/token", "https://www.googleapis.com/oauth2/v4/token"]
_KEY_PATHS = ("/token", "/oauth2/v4/token")
_EXCHANGE_PATH = "/v1/token"
_IMPERSONATE = re.compile(r"/v1/projects/-/serviceAccounts/([^/]+):generateAccessToken")
# The real Play knows only service accounts. Over plain HTTP this one lets the federated identity in as well,
# since google-auth will not impersonate there.
_FEDERATED = "federated identity"
_LIFETIME = 3600
_SKEW_ALLOWED = 300


@dataclass(frozen=True, slots=True)
class Grant:
    account: str
    scopes: frozenset[str]
    expires: float


class Tokens:
    name = "token"

    def __init__(self, keys: Keys, developers: Developers, conditions: Conditions) -> None:
        self._keys = keys
        self.developers = developers
        self._conditions = conditions
        self._grants: dict[str, Grant] = {}

    def claims(self, call: Call) -> bool:
        return call.path in (*_KEY_PATHS, _EXCHANGE_PATH) or _IMPERSONATE.fullmatch(call.path) is not None

    def writes(self, call: Call) -> bool:
        return False

    def failure(self, status: int, call: Call) -> Answer:
        if _IMPERSONATE.fullmatch(call.path):
            return errors.refusal(status).answer
        return _oauth_error("invalid_grant" if status < 429 else "internal_failure", "Request failed.", status).answer

    def handle(self, call: Call) -> Answer:
        if call.method != "POST":
            raise errors.refusal(404)
        if impersonation := _IMPERSONATE.fullmatch(call.path):
            return self._impersonate(call, impersonation[1])
        form = dict(parse_qsl(call.body.decode(errors="replace")))
        return self._exchange(form) if call.path == _EXCHANGE_PATH else self._redeem(form, call)

    def play_user(self, call: Call, scope: str = PLAY_SCOPE) -> str:
        grant = self._grant(call)
        if scope not in grant.scopes:
            message = "Request had insufficient authentication scopes."
            raise errors.refusal(403, message, reason="insufficientPermissions", info="ACCESS_TOKEN_SCOPE_INSUFFICIENT")
        if grant.account == _FEDERATED and call.origin.startswith("https:"):
            raise errors.refusal(401)
        return grant.account

    def _grant(self, call: Call) -> Grant:
        grant = self._grants.get(call.bearer)
        if grant is None or grant.expires <= self._conditions.wall():
            raise errors.refusal(401)
        return grant

    def _issue(self, account: str, scopes: list[str]) -> str:
        token = "ya29." + secrets.token_urlsafe(32)
        self._grants[token] = Grant(account, frozenset(scopes), self._conditions.wall() + _LIFETIME)
        return token

    def _redeem(self, form: dict[str, str], call: Call) -> Answer:
        _need_grant_type(form, "jwt-bearer")
        assertion = form.get("assertion", "")
        try:
            issuer = str(jwt.decode(assertion, options={"verify_signature": False}).get("iss"))
            _, key = self.developers.google.get(issuer, ("", None))
            if key is None:
                raise _oauth_error("invalid_grant", "Invalid grant: account not found")
            claims = jwt.decode(
                assertion,
                key.public,
                ["RS256"],
                {"require": ["iat", "exp"], "verify_iat": False, "verify_exp": False},
                audience=[*_AUDIENCES, call.origin + call.path],
            )
            issued, expires = float(claims["iat"]), float(claims["exp"])
        except (jwt.PyJWTError, TypeError, ValueError) as error:
            raise _oauth_error("invalid_grant", "Invalid JWT Signature.") from error
        now = self._conditions.wall()
        if not (issued <= now + _SKEW_ALLOWED and now < expires <= issued + _LIFETIME + _SKEW_ALLOWED):
            message = "Invalid JWT: Token must be a short-lived token (60 minutes) and in a reasonable timeframe."
            raise _oauth_error("invalid_grant", message)
        if not claims.get("scope"):
            raise _oauth_error("invalid_scope", "Invalid OAuth scope or ID token audience provided.")
        token = self._issue(key.owner, str(claims["scope"]).split())
        return Answer(200, {"access_token": token, "expires_in": _LIFETIME - 1, "token_type": "Bearer"})

    def _exchange(self, form: dict[str, str]) -> Answer:
        _need_grant_type(form, "token-exchange")
        if form.get("audience") != FEDERATION_AUDIENCE:
            raise _oauth_error("invalid_target", "The target service indicated by the audience is invalid.")
        if form.get("subject_token", "").strip() != self._keys.subject_token:
            raise _oauth_error("invalid_grant", "Unable to verify the ID Token signature.")
        content = {
            "access_token": self._issue(_FEDERATED, form.get("scope", "").split()),
            "issued_token_type": "urn:ietf:params:oauth:token-type:access_token",
            "token_type": "Bearer",
            "expires_in": _LIFETIME - 1,
        }
        return Answer(200, content)

    def _impersonate(self, call: Call, account: str) -> Answer:
        grant = self._grant(call)
        known = account in self.developers.google
        if grant.account != _FEDERATED or not known or not grant.scopes & _IMPERSONATION_SCOPES:
            raise errors.refusal(403, "Permission 'iam.serviceAccounts.getAccessToken' denied on resource.")
        try:
            scopes = call.json()["scope"]
        except (ValueError, KeyError, TypeError) as error:
            raise errors.refusal(400) from error
        if not isinstance(scopes, list) or not scopes:
            raise errors.refusal(400, "Scope required.")
        token = self._issue(account, [str(scope) for scope in scopes])
        expires = datetime.fromtimestamp(self._grants[token].expires, UTC)
        return Answer(200, {"accessToken": token, "expireTime": f"{expires:%Y-%m-%dT%H:%M:%SZ}"})


def _need_grant_type(form: dict[str, str], name: str) -> None:
    if form.get("grant_type") != f"urn:ietf:params:oauth:grant-type:{name}":
        raise _oauth_error("unsupported_grant_type", f"Invalid grant_type: {form.get('grant_type', '')}")


def _oauth_error(code: str, description: str, status: int = 400) -> Refusal:
    return Refusal(status, {"error": code, "error_description": description})
