"""Tags that storeplan keeps on Play for its own use, so that a run with no state can tell what it is looking at."""

import re
from collections.abc import Iterable

from storeplan.api import Json
from storeplan_providers.play.products.wire import tags_of, with_tags

MOST_TAGS = 20
SALE = "storeplan-sale"  # On an offer that is a sale.
HAS_SALES = "storeplan-sales"  # On a plan that has had one. The offers of other plans are not searched for sales.
PART = "storeplan-part"  # On an offer that carries a stretch of the introductory offer.
# On a plan whose subscribers are yet to be moved. A tag has 20 characters, which leaves 13 hex digits.
MIGRATION = re.compile(r"spmig([0-4])-([0-9a-f]{13})")


def _is_marker(tag: str) -> bool:
    return tag in (SALE, HAS_SALES, PART) or bool(MIGRATION.fullmatch(tag))


def users_tags(holder: Json) -> list[str]:
    return [tag for tag in tags_of(holder) if not _is_marker(tag)]


def with_users_tags(holder: Json, tags: Iterable[object] | None) -> Json:
    """The markers stay."""
    return with_tags(holder, [*map(str, tags or ()), *filter(_is_marker, tags_of(holder))])


def with_marker(holder: Json, marker: str, present: bool = True) -> Json:
    others = [tag for tag in tags_of(holder) if tag != marker]
    return with_tags(holder, [*others, marker] if present else others)
