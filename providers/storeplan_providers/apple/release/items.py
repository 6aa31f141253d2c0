"""What a submission takes to App Review: a version, products, pages, tests and events."""

from dataclasses import dataclass

from storeplan_providers.apple.jsonapi import Row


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
