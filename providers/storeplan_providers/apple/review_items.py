"""What a submission takes to App Review besides a version: products, pages, tests and events.

The submission has no list of these. A kind joins by being `Submittable`, and its parts by `Reviewed.WITH_ITEM`.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from storeplan.api import Want
from storeplan_providers.apple.jsonapi import Row
from storeplan_providers.apple.view import AppleView


@dataclass(frozen=True)
class ReviewItem:
    """One thing that is due for review."""

    label: str
    target: Row | None  # What is reviewed. None while this run has yet to create it.
    state: str | None
    addresses: tuple[str, ...]  # The wants that have to be applied before it is sent.
    lacks: tuple[str, ...] = ()  # What a review needs, and neither the store nor the manifest has.
    needs_version: bool = False  # It cannot go to review without a version of the app.
    lone_group: bool = False  # A subscription group with none of its subscriptions, which Apple may refuse.
    # It is no part of the app or its products. After a rejection, it goes again only if it has itself been changed.
    on_its_own: bool = False
    platform: str | None = None  # Only that platform's submission takes it.


@dataclass(frozen=True)
class ItemSort:
    """One of the words that `submit` and `submit_with` list in a manifest."""

    name: str  # Such as `events`. The schema has to allow it.
    # Given the wants of all kinds that are submitted as this sort, finds those that are due for review.
    find_due: Callable[[AppleView, Sequence[Want]], Awaitable[list[ReviewItem]]]
    per_platform: bool = False  # Each platform's submission takes its own. Otherwise one submission takes them all.


class Submittable:
    """A base for a kind whose resources go to App Review as items of their own."""

    submitted_as: ItemSort
