"""Apple's checks on a bearer token."""

from functools import lru_cache

import jwt

from storeplan_sandbox.apple import errors
from storeplan_sandbox.keys import Key

LONGEST_LIFE = 1200
# Apple refuses an `iat` in its future, by a margin that it does not publish.
_IAT_MARGIN = 1


@lru_cache(maxsize=256)
def key_id(token: str) -> str:
    """The key that a token claims to be signed with."""
    try:
        return str(jwt.get_unverified_header(token).get("kid"))
    except jwt.PyJWTError:
        return ""


def check_token(token: str, key: Key, now: float) -> bool:
    """Refuses a bad token with 401. Returns True for a team's key, and False for one person's."""
    life = _verified_life(token, key)
    if life is None:
        raise errors.usual(401)
    issued, expires, team = life
    # Apple's documentation asks for `iat`, but codemagic-cli-tools sends none.
    issued = now if issued is None else issued
    if not (issued <= now + _IAT_MARGIN and now < expires <= min(issued, now) + LONGEST_LIFE):
        raise errors.usual(401)
    return team


@lru_cache(maxsize=256)
def _verified_life(token: str, key: Key) -> tuple[float | None, float, bool] | None:
    """Cached, since clients reuse a token and its signature costs more than most answers."""
    try:
        decoded = jwt.decode_complete(
            token,
            key.public,
            ["ES256"],
            {"require": ["exp"], "verify_iat": False, "verify_exp": False},
            audience="appstoreconnect-v1",
        )
    except jwt.PyJWTError:
        return None
    header, claims = decoded["header"], decoded["payload"]
    # A team key names its issuer; an individual key has none.
    known = claims["iss"] == key.owner if "iss" in claims else claims.get("sub") == "user"
    life = claims.get("iat"), claims["exp"]
    sound = known and header.get("kid") == key.id and all(isinstance(t, int | float | None) for t in life)
    return (*life, "iss" in claims) if sound else None
