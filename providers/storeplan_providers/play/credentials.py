"""Google credentials, from the environment alone. google-auth's own search would end at a cloud metadata address."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from google.auth import exceptions

from storeplan.api import Fault, Json, bad_input, protect, sign_in


@dataclass(frozen=True)
class Account:
    name: str
    source: Any  # A google-auth credential, or a token that was made elsewhere.

    def token(self, renew: bool) -> str:
        """Blocks while it signs in."""
        if isinstance(self.source, str):
            return self.source
        if renew or not self.source.valid:
            try:
                self.source.refresh(_send)
            except (exceptions.GoogleAuthError, OSError, ValueError) as error:
                raise Fault(f"Google did not sign {self.name} in: {error.args[0] if error.args else error}") from None
        return str(self.source.token)

    @property
    def signed_in(self) -> bool:
        return isinstance(self.source, str) or bool(self.source.valid)


def account_from(environ: Mapping[str, str], prefix: str, scope: str) -> Account | None:
    """`PREFIXAPPLICATION_CREDENTIALS` holds a path or the JSON itself; `PREFIXACCESS_TOKEN` a ready token.

    The scope is asked for by name, because federation's default is one that Play refuses.
    """
    variable = f"{prefix}APPLICATION_CREDENTIALS"
    if not (value := environ.get(variable, "").strip()):
        token = environ.get(f"{prefix}ACCESS_TOKEN", "").strip()
        if not re.fullmatch(r"[!-~]*", protect(token)):
            raise bad_input("bad-credentials", f"{prefix}ACCESS_TOKEN does not hold a token.")
        return Account(f"{prefix}ACCESS_TOKEN", token) if token else None
    try:
        info = json.loads(protect(value) if value.startswith("{") else Path(value).expanduser().read_bytes())
        return _account(info, scope)
    except OSError as error:
        # The path is not echoed: people paste the key itself into this variable.
        raise bad_input(
            "bad-credentials", f"The file that {variable} names cannot be read: {error.strerror}."
        ) from None
    except (ValueError, KeyError, TypeError, AttributeError, exceptions.GoogleAuthError):
        remedy = "Use a service account's JSON key, or the JSON file that sets up workload identity federation."
        raise bad_input("bad-credentials", f"{variable} does not lead to Google credentials.", remedy=remedy) from None


def _account(info: Json, scope: str) -> Account:
    if info["type"] == "service_account":
        protect(info["private_key"])
        return Account(info["client_email"], _service_account(json.dumps(info)).with_scopes([scope]))
    if info["type"] != "external_account":
        raise ValueError("another type of credential")
    from google.auth import identity_pool

    source = identity_pool.Credentials.from_info(info, scopes=[scope])
    return Account(source.service_account_email or info["audience"], source)


@cache
def _service_account(text: str) -> Any:
    """Proving an RSA key's primes takes longer than most requests, and guards only against a stranger's key."""
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
    from cryptography.hazmat.primitives.serialization import load_pem_private_key
    from google.auth.crypt import RSASigner
    from google.oauth2.service_account import Credentials

    info = json.loads(text)
    key = load_pem_private_key(info["private_key"].encode(), None, unsafe_skip_rsa_key_validation=True)
    if not isinstance(key, RSAPrivateKey):
        raise ValueError("another type of key")
    signer = RSASigner(key, info.get("private_key_id"))
    return Credentials(signer, info["client_email"], info["token_uri"], project_id=info.get("project_id"))


def _send(url: str, method: str = "GET", body: bytes | None = None, headers: Any = None, **_: Any) -> Any:
    """google-auth's transport interface, on the HTTP library that we have."""
    answer = sign_in("Google's sign-in service", method, url, body, headers)
    return SimpleNamespace(status=answer.status, headers=answer.headers, data=answer.body)
