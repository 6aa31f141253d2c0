"""Folds what surrounds a build into the shape of a manifest: TestFlight, the bundle id, and Play's test tracks."""

from collections.abc import Sequence

from storeplan.api import Diagnostic, Map, Target
from storeplan.core.want import Pulled
from storeplan_cli.pulled.trial import passing
from storeplan_cli.pulled.values import Block
from storeplan_providers.model.locale_names import spelling
from storeplan_providers.model.stores import APPLE

# The block under the store's in which each kind's values stand. A `{name}` is one of the want's keys.
_PLACES = {
    "apple.beta_info": ("testflight", "locales", "{locale}"),
    "apple.beta_details": ("testflight", "review"),
    "apple.beta_group": ("testflight", "groups", "{group}"),
    "apple.bundle_id": ("signing",),
    "apple.capabilities": ("signing", "capabilities"),
}
_NO_TESTERS = Diagnostic(
    "not-pulled",
    "TestFlight's groups were pulled without their testers, whose addresses are personal data.",
    None,
    "They stay as they are. To manage them, add `testers` or `testers_file` to a group.",
    "note",
)


def add_testing(app: Block, targets: Sequence[Target], pulled: Sequence[Pulled], old: Map) -> list[Diagnostic]:
    """Adds to `app`, which is what goes under `apps.APP`, where the manifest has `old`. Returns what was left out."""
    testflight = old.child(APPLE.key).child("testflight")
    found = []
    for target in targets:
        own: Block = {}
        for each in pulled:
            if each.want.kind in _PLACES and each.want.kind.startswith(f"{target.store}.") and each.values:
                _put(own, each, testflight.child("locales"))
        found += passing(target, {target.store: own}) if own else []
        app[target.store] |= {key: block for key, block in own.items() if block}
        if own.get("testflight", {}).get("groups", {}).keys() - testflight.child("groups").keys():
            found.append(_NO_TESTERS)
    return found


def _put(block: Block, pulled: Pulled, locales: Map) -> None:
    key = dict(pulled.want.key)
    if "locale" in key:  # A second spelling of one locale would be an error.
        key["locale"] = spelling(key["locale"], locales, APPLE) or key["locale"]
    for name in _PLACES[pulled.want.kind]:
        block = block.setdefault(name.format_map(key), {})
    block |= pulled.values
