"""The variables that a manifest's jobs need. GitHub hands a job only those that its workflow names."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from storeplan.api import Manifest, Target, bad_input

_VARIABLES = {
    "apple": ("ASC", "KEY_ID", "ISSUER_ID", "PRIVATE_KEY"),
    "play": ("GOOGLE", "APPLICATION_CREDENTIALS", "READER_APPLICATION_CREDENTIALS"),
    "ads": ("APPLE_ADS", "CLIENT_ID", "TEAM_ID", "KEY_ID", "PRIVATE_KEY", "ACCOUNT_ID"),
    "revenuecat": ("REVENUECAT", "API_KEY"),
    "telegram": ("TELEGRAM", "BOT_TOKEN"),
    "slack": ("SLACK", "WEBHOOK_URL"),
    "x": ("X", "API_KEY", "API_SECRET", "ACCESS_TOKEN", "ACCESS_TOKEN_SECRET"),
    "wordpress": ("WORDPRESS", "URL", "USERNAME", "APP_PASSWORD"),
}
_MOST_SECRETS = 100  # GitHub's limit for a repository, and for an environment.
_STATE_KEY, _DATABASE = "STOREPLAN_STATE_KEY", "STOREPLAN_STATE"


@dataclass(frozen=True)
class Secrets:
    planning: list[str]  # For a request's job.
    applying: list[str]  # For the default branch's jobs. It has all of `planning` too.
    store_keys: list[str]  # Those of `planning` that open a store, and so have one value to read and one to write.
    accounts: dict[str, list[str]]  # The store keys of each named account.
    bundles: dict[str, list[str]] = field(default_factory=dict)  # Secrets that each hold several variables.

    @property
    def variables(self) -> list[str]:
        return [name for each in self.applying for name in self.bundles.get(each, [each])]


def secrets_of(manifest: Manifest, targets: Sequence[Target]) -> Secrets:
    """A request's job gets no signing key, nothing that rules post with, and not the shared state."""
    store_keys = _usable([name for each in targets for name in _names(each.store, each.account)])
    accounts: dict[str, list[str]] = {}
    for target in (each for each in targets if each.account):
        accounts[target.account] = _usable([*accounts.get(target.account, ()), *_names(target.store, target.account)])
    of_apps = _usable([each["env"] for each in _mappings(manifest.tree.get("apps")) if each.keys() == {"env"}])
    of_rules = []
    for each in _mappings([manifest.tree.get("rules"), manifest.tree.get("flows")]):
        if each.keys() == {"env"}:
            of_rules.append(each["env"])
        if isinstance(kind := each.get("kind"), str) and isinstance(args := each.get("args", {}), Mapping):
            of_rules += _names(kind.partition(".")[0], str(args.get("account", "")))
    planning = [*store_keys, *(each for each in of_apps if not each.startswith("SIGNING_")), _STATE_KEY]
    return Secrets(_usable(planning), _usable([*planning, *of_apps, *of_rules, _DATABASE]), store_keys, accounts)


def bundled_if_many(secrets: Secrets) -> Secrets:
    """One secret for each named account, if GitHub would not take one for each variable."""
    if len(_required(secrets.applying)) <= _MOST_SECRETS:
        return secrets
    bundles = {f"STOREPLAN_ACCOUNT_{account}": names for account, names in secrets.accounts.items()}
    bundle_of = {name: bundle for bundle, names in bundles.items() for name in names}

    def bundled(names: list[str]) -> list[str]:
        return _usable([bundle_of.get(each, each) for each in names])

    if (count := len(_required(bundled(secrets.applying)))) > _MOST_SECRETS:
        message = f"The jobs would need {count} secrets, even with one to an account, and GitHub takes {_MOST_SECRETS}."
        raise bad_input("too-large", message, remedy="Split the fleet across repositories.")
    return Secrets(bundled(secrets.planning), bundled(secrets.applying), bundled(secrets.store_keys), {}, bundles)


def steps_to_add(secrets: Secrets, reading: str, writing: str) -> list[str]:
    """`reading` and `writing` say where the forge keeps each sort."""
    store_keys = ", ".join(_required(secrets.store_keys))
    shared = _required([each for each in secrets.planning if each not in secrets.store_keys])
    guarded = _required([each for each in secrets.applying if each not in secrets.planning])
    steps = [
        f"Add keys that can only READ the stores {reading}: {store_keys}.",
        f"Add the keys that can WRITE, under the same names, {writing}.",
    ]
    if secrets.bundles:
        bundle, names = next(iter(secrets.bundles.items()))
        example = json.dumps(dict.fromkeys(_required(names), "..."))
        steps.append(f"Each account's secret is a JSON object of its variables. For {bundle}: {example}")
    if guarded:
        steps.append(f"Add these only beside the keys that write: {', '.join(guarded)}.")
    if shared:
        steps.append(f"Add these in both places, with the same value: {', '.join(shared)}.")
    if shared or guarded:
        steps.append(f"In a public GitHub repository, add {_STATE_KEY} in both places too: `openssl rand -hex 32`.")
    return steps


def _required(names: Sequence[str]) -> list[str]:
    return [each for each in names if "_READER_" not in each and each not in (_STATE_KEY, _DATABASE)]


def _names(service: str, account: str) -> list[str]:
    prefix, *suffixes = _VARIABLES.get(service, ("",))
    return ["_".join(filter(None, (prefix, account, each))) for each in suffixes]


def _usable(names: list[Any]) -> list[str]:
    return list(dict.fromkeys(each for each in map(str, names) if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", each)))


def _mappings(value: Any) -> Iterator[Mapping[str, Any]]:
    if isinstance(value, Mapping):
        yield value
        value = list(value.values())
    for each in value if isinstance(value, list) else ():
        yield from _mappings(each)
