"""A project with a marker in every secret, and the search for those markers in all that a command leaves."""

import base64
import hashlib
import json
import re
from pathlib import Path
from urllib.parse import parse_qsl, quote

from convergence.scenario_signing import _key
from releases.play_desk import build
from support import media
from support.apple_release import CONTACT
from support.world import APP

# Characters that JSON, URLs and base64 each spell in their own way.
OWN = {
    "DEMO_PASSWORD": 'marker "demo" pass/wörd+1?>',
    "HOOK_URL": "https://hooks.example.com/marker-hook-path-0001?key=marker-hook-query-0002",
    "HOOK_TOKEN": "Bearer marker/hook+token=0003",
    "WEBHOOK_SECRET": "marker-webhook-secret-0008",
    "DEPLOY_TOKEN": "marker-deploy-token-0004",
    "STOREPLAN_P12_PASSWORD": "marker-p12-password-0005",
    "GH_TOKEN": "marker-forge-token-0006" + "x" * 200,
}
_SECRET_VARIABLE = re.compile(r"_(API_KEY|SECRET|TOKEN|PASSWORD|WEBHOOK_URL)$")
_ACTIONS = (
    ("telegram.send_message", {"chat_id": 1, "text": "Hello"}),
    ("slack.send_message", {"text": "Hello"}),
    ("x.create_post", {"text": "Hello"}),
    ("wordpress.create_post", {"title": "Hello", "content": "Hello"}),
    ("http.request", {"url": {"env": "HOOK_URL"}, "headers": {"X-Key": {"env": "HOOK_TOKEN"}}}),
    ("command.run", {"argv": ["sh", "-c", "echo $T; echo $T >&2; exit 1"], "env": {"T": {"env": "DEPLOY_TOKEN"}}}),
)


def plant(world):
    world.extra_env |= OWN | {"SIGNING_KEY": _key(), "STOREPLAN_CONSOLE_URL": world.store.url}
    media.png(world.folder / "a.png", (750, 1334), "a")
    build(world)
    signing = {"certificates": {"distribution": {"key": {"env": "SIGNING_KEY"}}}}
    review = CONTACT | {"demo_user": "demo", "demo_password": {"env": "DEMO_PASSWORD"}}
    hook = {
        "url": "https://example.com/",
        "events": ["BUILD_UPLOAD_STATE_UPDATED"],
        "secret": {"env": "WEBHOOK_SECRET"},
    }
    actions = [{"kind": kind, "args": args} for kind, args in _ACTIONS]
    world.write(
        {
            "version": "2.10",
            "apple": {"bundle_id": APP, "review": review, "signing": signing, "webhooks": {"CI": hook}},
            "play": {"package": APP},
            "listing": {"locales": {"en-US": {"description": "Tides", "screenshots": {"iphone-4.7": ["a.png"]}}}},
            "releases": {"2.10": {"play": {"track": "internal", "bundle": "app.aab"}}},
            "ads": {"currency": "USD", "campaigns": {"Tide US": {"daily_budget": "50 USD"}}},
            "revenuecat": {"entitlements": {"pro": {"name": "Pro"}}},
        },
        rules=[{"name": f"rule-{at}", "on": "custom", "actions": [each]} for at, each in enumerate(actions)],
        flows={"go": [{"name": "send", "action": actions[4]}, {"name": "apply", "apply": {"only": "tide/apple"}}]},
    )


def known_secrets(world, seen=()):
    """Those of the environment and its key files, and those that were made on the way."""
    found = {value for name, value in world.env.items() if _SECRET_VARIABLE.search(name) or name in OWN}
    found |= set(re.findall(r"marker[\w/+=-]{12,}", " ".join(OWN.values())))
    found |= {each.rpartition("/")[2].rpartition(":")[2] for each in found if re.search(r"[/:]\w{16,}$", each)}
    files = (Path(value) for name, value in world.store.env.items() if name.endswith(("_KEY_PATH", "_CREDENTIALS")))
    for text in (_key(), *(each.read_text() for each in files)):
        found |= set(re.findall(r"[A-Za-z0-9+/]{64}", text.replace("\\n", "\n"))[1:3])
    for each in seen:
        found |= {value.split()[-1] for name, value in each.asked.items() if re.match(r"(Bearer|Basic) ", value)}
        asked = parse_qsl(each.path.partition("?")[2]) + parse_qsl(each.sent[:4000].decode("latin-1"))
        found |= {value for name, value in asked if re.search("(?i)signature|upload_id|assertion|secret", name)}
    return {each for each in found if len(each) >= 12}


def spellings(secret):
    content = secret.encode()
    texts = {secret, secret[:40], quote(secret), quote(secret, safe=""), json.dumps(secret)[1:-1], content.hex()}
    texts |= {json.dumps(each)[1:-1] for each in texts}
    # An account's fingerprint is twelve digits, so this looks for more.
    texts |= {hashlib.new(name, content).hexdigest()[:16] for name in ("md5", "sha1", "sha256")}
    texts |= {base64.b64encode(content[skipped:])[:-4].decode() for skipped in range(3)}
    return {each.encode() for each in texts if secret[:40] == secret or each != secret[:40] or "eyJ" not in each}


def leaks(secrets, world, *printed):
    """Where each secret shows, in what was printed and in every file that the checkout holds now."""
    files = (each for each in world.folder.rglob("*") if each.is_file() and ".git" not in each.parts)
    places = {str(each.relative_to(world.folder)): each.read_bytes() for each in files}
    places["output"] = "\n".join(printed).encode()
    return sorted(
        (name, content[max(0, at - 60) : at + 30])
        for secret in secrets
        for spelling in spellings(secret)
        for name, content in places.items()
        if (at := content.find(spelling)) >= 0
    )


def echo(exchange, status=400):
    """A refusal that quotes the whole request, in every service's form of error and in several spellings."""
    parts = [exchange.path, *exchange.asked.values(), exchange.sent[:3000].decode(errors="replace")]
    secret_first = sorted(parts, key=lambda each: not re.search(r"Bearer|Basic|marker|/bot|/services", each))
    said = " ".join(
        f"{each} {quote(each, safe='')}" + f" {base64.b64encode(each.encode()).decode()}" * (len(each) < 400)
        for each in secret_first
    )
    exchange.status, exchange.headers = status, {"content-type": "application/json"}
    texts = dict.fromkeys(("message", "description", "detail", "error_description"), said)
    exchange.body = {**texts, "errors": [texts], "error": "invalid" if "token" in exchange.path else texts}
