"""Folds the App Store's pulled pages, tests and events into the shape of a manifest."""

from collections.abc import Iterable

from storeplan.api import Diagnostic, Target
from storeplan.core.want import Pulled
from storeplan_cli.pulled.trial import passing
from storeplan_cli.pulled.values import Block
from storeplan_providers.model.stores import APPLE

# Each key of a want that names a block, with the mapping in which that block stands.
_NESTING = {"page": "pages", "test": "tests", "event": "events", "treatment": "treatments", "locale": "locales"}


def add_marketing(app: Block, targets: Iterable[Target], pulled: Iterable[Pulled]) -> list[Diagnostic]:
    """Adds to `app`, which is what goes under `apps.APP`. Returns a warning for each thing that had to be left out."""
    own: Block = {}
    for each in pulled:
        if each.want.kind.partition("_")[0] in ("apple.page", "apple.test", "apple.event"):
            _put(own, each, app[APPLE.key].get("platforms", ["ios"])[0])
    if not own:
        return []
    target = next(each for each in targets if each.store == APPLE.key)
    own |= {key: value for key, value in app[APPLE.key].items() if key == "platforms"}
    warnings = passing(target, {APPLE.key: own})
    app[APPLE.key] |= own
    return warnings


def _put(block: Block, pulled: Pulled, usual_platform: str) -> None:
    kind, key, values = pulled.want.kind, pulled.want.key, pulled.values
    for name in (each for each in _NESTING if each in key):
        block = block.setdefault(_NESTING[name], {}).setdefault(key[name], {})
    if kind == "apple.test" and key["platform"] != usual_platform:
        block["platform"] = key["platform"]
    if "files" not in values:
        block |= values
    elif kind == "apple.event_media":
        block[key["slot"]] = values["files"][0]
    else:
        block.setdefault(kind.partition("_")[2], {})[key["slot"]] = values["files"]
