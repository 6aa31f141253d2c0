"""Throwaway credentials, made once for each directory, and the files that hand them to a client."""

import base64
import hashlib
import json
import secrets
import shlex
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from storeplan_sandbox.ads.signin import ApiUser
from storeplan_sandbox.files import write_private
from storeplan_sandbox.messages.accounts import Accounts
from storeplan_sandbox.tls import AUTHORITY_FILE, TRUST_VARIABLES
from storeplan_sandbox.wire import Json, SandboxError

CLOCK_FILE = "clock"
ENV_FILES = ("env.sh", "env.json")
FEDERATION_AUDIENCE = "//iam.googleapis.com/projects/0/locations/global/workloadIdentityPools/sandbox/providers/ci"


@dataclass(frozen=True, slots=True)
class Key:
    id: str
    # Apple's issuer id, or a Google service account's e-mail address.
    owner: str
    private: str
    public: str


@dataclass(frozen=True, slots=True)
class Keys:
    apple: Key
    publisher: Key
    reader: Key
    subject_token: str

    @property
    def revenuecat(self) -> str:
        """Derived from another secret, so that it need not be saved."""
        return "sk_" + hashlib.sha256(self.subject_token.encode()).hexdigest()[:30]


def load_keys(directory: Path) -> Keys:
    path = directory / "keys.json"
    if not path.exists():
        write_private(path, json.dumps(asdict(_generate())))
    try:
        saved = json.loads(path.read_bytes())
        return Keys(Key(**saved["apple"]), Key(**saved["publisher"]), Key(**saved["reader"]), saved["subject_token"])
    except (ValueError, KeyError, TypeError) as error:
        raise SandboxError(f"{path} is damaged. Delete it to get new keys.") from error


def _generate() -> Keys:
    domain = f"sandbox-{secrets.token_hex(4)}.iam.gserviceaccount.com"
    return Keys(
        _key(secrets.token_hex(5).upper(), str(uuid.uuid4()), ec.generate_private_key(ec.SECP256R1())),
        _key(secrets.token_hex(20), f"publisher@{domain}", rsa.generate_private_key(65537, 2048)),
        _key(secrets.token_hex(20), f"reader@{domain}", rsa.generate_private_key(65537, 2048)),
        secrets.token_urlsafe(32),
    )


def _key(key_id: str, owner: str, key: ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey) -> Key:
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    public = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
    return Key(key_id, owner, private.decode(), public.decode())


def publish(directory: Path, keys: Keys, url: str, list_lag: float) -> dict[str, str]:
    """Writes the credential files, which name this run's port, and last of all env.json."""
    apple_key = directory / f"AuthKey_{keys.apple.id}.p8"
    subject_token = directory / "google-subject-token.txt"
    write_private(apple_key, keys.apple.private)
    write_private(subject_token, keys.subject_token)
    for name, content in {
        "google-key.json": _service_account(keys.publisher, url),
        "google-reader.json": _service_account(keys.reader, url),
        "google-federation.json": _external_account(url, subject_token, keys.publisher),
    }.items():
        write_private(directory / name, json.dumps(content, indent=2) + "\n")
    env = {
        "ASC_KEY_ID": keys.apple.id,
        "ASC_ISSUER_ID": keys.apple.owner,
        "ASC_PRIVATE_KEY_PATH": str(apple_key),
        "GOOGLE_APPLICATION_CREDENTIALS": str(directory / "google-key.json"),
        "REVENUECAT_API_KEY": keys.revenuecat,
        "STOREPLAN_APPLE_URL": url,
        "STOREPLAN_PLAY_URL": url,
        "STOREPLAN_REVENUECAT_URL": url,
        "STOREPLAN_LIST_LAG": f"{list_lag:g}",
        "STOREPLAN_CLOCK": str(directory / CLOCK_FILE),
        # For a manifest to name, so that a rehearsal needs no secret of the user's.
        "SIGNING_KEY_SANDBOX": base64.b64encode(keys.reader.private.encode()).decode(),
        "WEBHOOK_SECRET_SANDBOX": hashlib.sha256(keys.revenuecat.encode()).hexdigest(),
        **Accounts(keys.subject_token).env(url),
        **ApiUser(keys.subject_token).publish(directory, url),
    }
    if url.startswith("https:"):
        env |= dict.fromkeys(TRUST_VARIABLES, str(directory / AUTHORITY_FILE))
    write_private(directory / "env.sh", "".join(f"export {name}={shlex.quote(env[name])}\n" for name in env))
    write_private(directory / "env.json", json.dumps(env, indent=2) + "\n")
    return env


def account_env(account: str, apple: Key, google: Key, url: str) -> dict[str, str]:
    """The variables of a further account."""
    return {
        f"ASC_{account}_KEY_ID": apple.id,
        f"ASC_{account}_ISSUER_ID": apple.owner,
        f"ASC_{account}_PRIVATE_KEY": apple.private,
        f"GOOGLE_{account}_APPLICATION_CREDENTIALS": json.dumps(_service_account(google, url)),
    }


def _service_account(key: Key, url: str) -> Json:
    return {
        "type": "service_account",
        "project_id": key.owner.partition("@")[2].partition(".")[0],
        "private_key_id": key.id,
        "private_key": key.private,
        "client_email": key.owner,
        "client_id": str(int(key.id[:16], 16)),
        "token_uri": f"{url}/token",
    }


def _external_account(url: str, subject_token: Path, account: Key) -> Json:
    """It impersonates the service account only under TLS, because google-auth takes only an HTTPS address for that."""
    impersonation = f"{url}/v1/projects/-/serviceAccounts/{account.owner}:generateAccessToken"
    return {
        **({"service_account_impersonation_url": impersonation} if url.startswith("https:") else {}),
        "type": "external_account",
        "audience": FEDERATION_AUDIENCE,
        "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
        "token_url": f"{url}/v1/token",
        "credential_source": {"file": str(subject_token)},
    }
