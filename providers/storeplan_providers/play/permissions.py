"""Two of a plan's reads are POST requests, which Play may refuse to an account that can only view the app."""

from collections.abc import Iterator
from contextlib import contextmanager

from storeplan.api import Refused


@contextmanager
def explaining_permission(purpose: str) -> Iterator[None]:
    """Adds to Play's bare refusal what the request was for, and which permission it takes."""
    try:
        yield
    except Refused as refusal:
        if "does not have permission" not in str(refusal):
            raise
        message = (
            f"{refusal} The request was to {purpose}. If the account can only view the app, give it "
            "“Manage store presence” in Play Console, or plan with the account that applies."
        )
        raise Refused(message, refusal.status, refusal.body) from None
