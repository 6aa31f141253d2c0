"""Arranges what was pulled as a person would write it: once for both stores or all platforms where they agree."""

from collections.abc import Iterable, Sequence
from typing import Any

from storeplan.api import Target
from storeplan.core.want import Pulled
from storeplan_providers.model.play_slots import SLOTS
from storeplan_providers.model.stores import APPLE, PLAY, STORES

Block = dict[str, Any]

_BOTH_STORES = ("name", "description")
_OF_THE_LISTING = (
    *("app", "info", "categories", "age_rating", "version", "listing", "review", "screenshots", "previews"),
    *("details", "images"),
)
_PASSWORD_HINT = (
    "\n# The App Store does not give back the demo account's password. To manage it, add\n"
    "# `demo_password: {env: DEMO_PASSWORD}` under `review`.\n"
)


def app_values(targets: Sequence[Target], pulled: Iterable[Pulled]) -> tuple[Block, str]:
    """What goes under `apps.APP`, and a comment to end the file."""
    app: Block = {each.store: {STORES[each.store].id_key: each.identifier} for each in targets}
    for target in targets:
        app[target.store] |= {"account": target.account} if target.account else {}
    locales: dict[str, Block] = {APPLE.key: {}, PLAY.key: {}}
    platforms, hint = [], ""
    for each in pulled:
        store, _, kind = each.want.kind.partition(".")
        key = each.want.key
        hint = _PASSWORD_HINT if "demo_user" in each.values else hint
        if store not in STORES or kind not in _OF_THE_LISTING:
            continue
        platforms += [key["platform"]] if kind == "version" else []
        if each.values:
            block = locales[store].setdefault(key["locale"], {}) if "locale" in key else app[store]
            _put(block.setdefault(key["platform"], {}) if "platform" in key else block, kind, each)
    if APPLE.key in app:
        for block in (app[APPLE.key], *locales[APPLE.key].values()):
            _lift(block, platforms)
        app[APPLE.key] |= {"platforms": platforms} if platforms not in ([], ["ios"]) else {}
    return app | {"listing": {"locales": joined_locales(locales, [each.store for each in targets])}}, hint


def _put(block: Block, kind: str, pulled: Pulled) -> None:
    values, slot = pulled.values, pulled.want.key.get("slot", "")
    if kind == "images" and (single := SLOTS[slot].key):
        block[single] = values["files"][0]
    elif slot:
        block.setdefault("previews" if kind == "previews" else "screenshots", {})[slot] = values["files"]
    elif kind in ("categories", "age_rating", "review"):
        block[kind] = values
    else:
        for name, value in values.items():
            if name.startswith("contact_"):
                block.setdefault("contact", {})[name.removeprefix("contact_")] = value
            else:
                block[name] = value


def _lift(block: Block, platforms: list[str]) -> None:
    """Moves up what all platforms agree on."""
    own = [block.get(platform, {}) for platform in platforms]
    for name in list(own[0]) if own else ():
        if all(name in each and each[name] == own[0][name] for each in own):
            block[name] = own[0][name]
            for each in own:
                del each[name]
    for platform in platforms:
        if left := block.pop(platform, None):
            block[platform] = left


def joined_locales(locales: dict[str, Block], stores: list[str]) -> Block:
    """One entry per language, under Apple's code where Play's follows from it."""
    apple, play = locales[APPLE.key], dict(locales[PLAY.key])
    entries: dict[str, dict[str, Block]] = {}
    for code, block in apple.items():
        twin = PLAY.locales.resolve(code) or ""
        entries[code] = {APPLE.key: block} | ({PLAY.key: play.pop(twin)} if twin in play else {})
        block |= {} if APPLE.locales.knows(code) else {"locale": code}
    for code, block in play.items():
        name = f"{code}-play" if code in entries else code
        entries[name] = {PLAY.key: block | ({} if PLAY.locales.resolve(name) == code else {"locale": code})}
    return {code: _shared(entries[code], stores) for code in sorted(entries)}


def _shared(blocks: dict[str, Block], stores: list[str]) -> Block:
    entry: Block = {}
    for block in blocks.values():
        for name, value in list(block.items()):
            if name in _BOTH_STORES:
                movable = all(each.get(name, entry.get(name)) == value for each in blocks.values())
            else:
                # These would mean something to the other store too, or are not allowed outside a store's block.
                movable = name not in ("locale", "ios", "macos", "tvos", "visionos") and (
                    name != "release_notes" or len(blocks) == 1
                )
            if movable:
                entry[name] = entry.get(name, {}) | value if name == "screenshots" else value
                del block[name]
    return entry | {store: blocks.get(store, False) for store in stores if blocks.get(store, True)}
