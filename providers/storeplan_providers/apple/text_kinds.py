"""The App Store's kinds with text that people translate."""

from collections.abc import Sequence

from storeplan.api import Map, Want
from storeplan_providers.apple.offline_rules import INFO, LISTING
from storeplan_providers.model.selling.wording import GROUP_TEXT, PRODUCT_TEXT
from storeplan_providers.model.text_kinds import TextKind, TextKinds


def _listing(app: Map, wants: Sequence[Want]) -> list[TextKind]:
    platforms = [name for name, _ in app["apple"].listed("platforms")] or ["ios"]
    return [TextKind("apple.info", INFO), *(TextKind("apple.listing", LISTING, each) for each in platforms)]


APPLE_TEXTS = TextKinds(
    _listing,
    notes=TextKind("apple.listing", LISTING),
    product=TextKind("apple.product_text", PRODUCT_TEXT["apple"]),
    group=TextKind("apple.group_text", GROUP_TEXT),
)
