"""Arranges a pulled listing as a person would write it: a value that both stores agree on is said once."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from storeplan.api import Pulled, PulledApp, Target, Values, merged
from storeplan_providers.model.apple_vocabulary import PLATFORMS
from storeplan_providers.model.stores import APPLE, PLAY

_MEANT_FOR_BOTH_STORES = ("name", "description")
_ONLY_IN_A_STORE_BLOCK = ("locale", *PLATFORMS)


class StoreListing(NamedTuple):
    """One store's pulled listing."""

    app_values: Values  # What stands outside `listing`, from below `apps.APP`.
    locales: Values  # By the store's code.


class PulledListing:
    """Collects each store's listing, and writes `listing` once it has them all."""

    def __init__(self, app: PulledApp) -> None:
        self._app = app
        self._locales: dict[str, Values] = {}
        app.values["listing"] = {}  # So that it comes straight after the stores' blocks.

    def add(
        self, target: Target, pulled: Sequence[Pulled], arranged: Callable[[Sequence[Pulled]], StoreListing]
    ) -> None:
        """Leaves out live text that a manifest may not hold, such as an emoji that Apple once let through."""
        texts = [each for each in pulled if "files" not in each.values]
        trial = arranged(texts)
        listing = {"locales": joined_locales({target.store: trial.locales}, [target.store])}
        self._app.drop_refused_fields(target, trial.app_values | {"listing": listing}, texts)

        kept = arranged(pulled)
        self._app.values = merged(self._app.values, kept.app_values)
        self._locales[target.store] = kept.locales

    def finish(self) -> None:
        self._app.values["listing"] = {"locales": joined_locales(self._locales, list(self._locales))}


def joined_locales(locales: dict[str, Values], stores: list[str]) -> Values:
    """Makes one entry for each language out of each store's locales.

    The entry has Apple's code if Play's follows from that. `stores` are those that the app is on.
    """
    apple, play = locales.get(APPLE.key, {}), dict(locales.get(PLAY.key, {}))
    entries: dict[str, dict[str, Values]] = {}
    for code, block in apple.items():
        if not APPLE.locales.knows(code):
            block["locale"] = code
        entries[code] = {APPLE.key: block}
        play_code = PLAY.locales.resolve(code)
        if play_code in play:
            entries[code][PLAY.key] = play.pop(play_code)
    for code, block in play.items():
        name = f"{code}-play" if code in entries else code
        if PLAY.locales.resolve(name) != code:
            block = block | {"locale": code}
        entries[name] = {PLAY.key: block}
    return {code: _entry(entries[code], stores) for code in sorted(entries)}


def _entry(blocks: dict[str, Values], stores: list[str]) -> Values:
    """One language. A value moves out of its store's block wherever that does not change what it means."""
    entry: Values = {}
    for block in blocks.values():
        for name, value in list(block.items()):
            if name in _MEANT_FOR_BOTH_STORES:
                movable = all(each.get(name, entry.get(name)) == value for each in blocks.values())
            elif name == "release_notes":
                movable = len(blocks) == 1  # Otherwise the other store would send them too.
            else:
                movable = name not in _ONLY_IN_A_STORE_BLOCK
            if movable:
                entry[name] = entry.get(name, {}) | value if name == "screenshots" else value
                del block[name]
    for store in stores:
        if store not in blocks:
            entry[store] = False
        elif blocks[store]:
            entry[store] = blocks[store]
    return entry
