"""An app's answers for one console: its `console` block, and what the rest of the manifest says already."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from storeplan.api import Diagnostics, Json, Manifest, Map, Target, did_you_mean
from storeplan_cli.console.forms import read_data
from storeplan_cli.listed import listed
from storeplan_providers.model.stores import STORES


@cache
def all_steps() -> Map:
    return read_data(Path(__file__).with_name("steps.yaml"))


def check(manifest: Manifest, app: str, targets: Sequence[Target]) -> None:
    """What the schema cannot say. Faults go to `manifest.found`."""
    tree, found = manifest.tree.child("apps").child(app), manifest.found
    console = tree.child("console")
    for store in (each for each in STORES.values() if each.key in console and each.key not in tree):
        message = f"This is not used, because `{app}` is not on {store.title}."
        found.warn("unused-block", message, console.at[store.key], "Remove it, or add the app to that store.")
    for step, origin in console.listed("done"):
        if step not in all_steps():
            remedy = did_you_mean(step, all_steps(), "`storeplan console` lists them.")
            found.error("unknown-step", f"`{step}` is not a step.", origin, remedy)
    _check_data(console.child("apple").child("data"), found)
    play = console.child("play")
    if "app_id" in play and "developer_id" not in (*play, *play.faulty):
        remedy = "Write the number after `developers/` in Play Console's address."
        found.error("missing-key", "`app_id` needs `developer_id`.", play.at["app_id"], remedy)
    if "price" in play and play.get("paid") is False:
        found.error("bad-value", "A free app has no `price`.", play.at["price"], "Remove it, or write `paid: true`.")


def _check_data(data: Map, found: Diagnostics) -> None:
    for name, use in data.items():
        if lacking := [key for key in ("purposes", "linked", "tracking") if key not in (*use, *use.faulty)]:
            remedy = "App Privacy asks all three of each data type, and storeplan assumes none."
            found.error("missing-key", f"`{name}` lacks `{'` and `'.join(lacking)}`.", data.at[name], remedy)


def answers_for(tree: Map, target: Target, targets: Sequence[Target]) -> dict[str, Json]:
    """By the names that the labels and steps use. Whatever is not declared has no answer."""
    own, both = listed(target.app, [target]), listed(target.app, targets)
    block = tree.child("console").child(target.store)
    known = {
        "name": own.locales.get(own.default, {}).get("name"),
        "locale": own.values.get("default_locale"),
    }
    if target.store == "apple":
        platforms = [name for name, _ in tree.child("apple").listed("platforms")] or ["ios"]
        known |= {"bundle_id": target.identifier, "platforms": platforms}
        if "data" in block:
            known |= {"collects_data": bool(block["data"]), "data_types": list(block["data"]) or None}
    else:
        known["privacy_url"] = both.locales.get(both.default, {}).get("privacy_url") or _site_policy(tree.child("web"))
        for key in ("financial_features", "health_features"):
            # Which features it has is a legal statement with follow-up questions, and is left to a person.
            if key in block:
                known[f"no_{key}"] = [] if block[key] else [True]
    return {key: value for key, value in known.items() if value is not None} | dict(_flat(block, ""))


def _site_policy(web: Map) -> str | None:
    return f"{web['url'].rstrip('/')}/privacy.html" if "url" in web and web.get("privacy") else web.get("privacy_url")


def _flat(block: Map, prefix: str) -> Iterator[tuple[str, Json]]:
    for key, value in block.items():
        if isinstance(value, Map):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
