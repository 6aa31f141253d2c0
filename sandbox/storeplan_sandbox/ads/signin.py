"""The throwaway API user, and the OAuth endpoint that checks its client secrets."""

import hashlib
import secrets
import uuid
from pathlib import Path
from urllib.parse import parse_qsl

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from storeplan_sandbox.ads import errors
from storeplan_sandbox.ads.store import ACCOUNT_ID
from storeplan_sandbox.conditions import Conditions
from storeplan_sandbox.files import write_private
from storeplan_sandbox.wire import Answer, Call, Refusal

TOKEN_PATH = "/auth/oauth2/token"
LONGEST_SECRET = 180 * 86400
# Apple does not publish how far ahead a client's clock may be.
_SKEW_ALLOWED = 60


class ApiUser:
    """Derived from one of the directory's secrets."""

    def __init__(self, seed: str) -> None:
        def digest(name: str) -> bytes:
            return hashlib.sha256(f"{seed} ads {name}".encode()).digest()

        client, team, key = (uuid.UUID(bytes=digest(name)[:16], version=4) for name in ("client", "team", "key"))
        self.client_id, self.team_id, self.key_id = f"SEARCHADS.{client}", f"SEARCHADS.{team}", str(key)
        self.key = ec.derive_private_key(int.from_bytes(digest("private")[:31]) + 1, ec.SECP256R1())

    def publish(self, directory: Path, url: str) -> dict[str, str]:
        path = directory / "apple-ads-key.pem"
        # The form that `openssl ecparam -genkey` writes, which is how Apple says to make the key.
        form = serialization.PrivateFormat.TraditionalOpenSSL
        pem = self.key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption())
        write_private(path, pem.decode())
        return {
            "APPLE_ADS_CLIENT_ID": self.client_id,
            "APPLE_ADS_TEAM_ID": self.team_id,
            "APPLE_ADS_KEY_ID": self.key_id,
            "APPLE_ADS_PRIVATE_KEY_PATH": str(path),
            "APPLE_ADS_ACCOUNT_ID": str(ACCOUNT_ID),
            "STOREPLAN_ADS_URL": url,
        }


class AdsTokens:
    name = "token"

    def __init__(self, user: ApiUser, conditions: Conditions) -> None:
        self._user = user
        self._conditions = conditions
        self._expiries: dict[str, float] = {}

    def claims(self, call: Call) -> bool:
        return call.path == TOKEN_PATH

    def writes(self, call: Call) -> bool:
        return False

    def failure(self, status: int, call: Call) -> Answer:
        return Answer(status, {"error": "invalid_client" if status in (400, 401) else "temporarily_unavailable"})

    def handle(self, call: Call) -> Answer:
        if call.method != "POST" or call.media_type != "application/x-www-form-urlencoded":
            raise Refusal(400, {"error": "invalid_request"})
        # Apple's own example puts the fields in the query.
        form = {**call.query, **dict(parse_qsl(call.body.decode(errors="replace")))}
        settings = self._conditions.settings
        if form.get("grant_type") != "client_credentials":
            raise Refusal(400, {"error": "unsupported_grant_type"})
        if form.get("client_id") != self._user.client_id or not self._is_valid(form.get("client_secret", "")):
            raise Refusal(settings.ads_bad_secret_status, {"error": "invalid_client"})
        if form.get("scope") != "searchadsorg":
            raise Refusal(400, {"error": "invalid_scope"})
        token, life = secrets.token_urlsafe(48), settings.ads_token_seconds
        self._expiries[token] = self._conditions.wall() + life
        return Answer(200, {"access_token": token, "token_type": "Bearer", "expires_in": life, "scope": "searchadsorg"})

    def check(self, call: Call) -> None:
        if self._expiries.get(call.bearer, 0) <= self._conditions.wall():
            raise errors.usual(401)

    def _is_valid(self, secret: str) -> bool:
        user, now = self._user, self._conditions.wall()
        try:
            decoded = jwt.decode_complete(
                secret,
                user.key.public_key(),
                ["ES256"],
                {"require": ["iat", "exp", "sub"], "verify_iat": False, "verify_exp": False},
                audience="https://appleid.apple.com",
                issuer=user.team_id,
                subject=user.client_id,
            )
            issued, expires = decoded["payload"]["iat"], decoded["payload"]["exp"]
            current = issued <= now + _SKEW_ALLOWED and now < expires <= issued + LONGEST_SECRET
        except (jwt.PyJWTError, TypeError):
            return False
        return bool(current and decoded["header"].get("kid") == user.key_id)
