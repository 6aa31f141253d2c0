"""Tells an app's real price schedule or availability from the empty one that Apple shows before there is any."""

from collections.abc import Awaitable
from typing import TypeVar

from storeplan.api import Refused

T = TypeVar("T")


async def unless_placeholder(listing: Awaitable[T]) -> T | None:
    """The list, or None if its parent is a placeholder.

    Apple then answers 404 for a resource "of type 'null'". Any other 404 stays an error: taking it for "no prices yet"
    would replace a live schedule unasked.
    """
    try:
        return await listing
    except Refused as refusal:
        if refusal.status == 404 and "type 'null'" in str(refusal):
            return None
        raise
