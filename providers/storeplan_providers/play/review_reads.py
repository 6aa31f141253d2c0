"""Decides how a run reads the reviews that it has replies for. Google Play allows 200 such reads an hour.

The list has the last week's reviews, a hundred to a read. Any other review costs a read of its own.
"""

import html
from dataclasses import dataclass
from urllib.parse import quote

from storeplan.api import Json, Once, Want
from storeplan_providers.model.reply_wants import TAG, was_sent
from storeplan_providers.play.view import PlayView

# This leaves room within the hour for a plan, its apply and `reviews list`.
MOST_SINGLE_READS = 50


@dataclass(frozen=True)
class ReviewReads:
    """Each field is by review id. A review that is in none of them has to wait for a later run."""

    listed: dict[str, str]  # The path of the page that has it.
    answered: set[str]  # It is not listed, and the state shows that it has our reply, so it is not read.
    singly: set[str]


async def review_reads(view: PlayView) -> ReviewReads:
    once: Once[ReviewReads] = view.common.setdefault(f"review reads {view.path}", Once(lambda: _choose(view)))
    return await once.get()


async def _choose(view: PlayView) -> ReviewReads:
    wants = [want for want in view.target.wants if want.kind == "play.reply"]
    agreed = view.agreed("reply")
    answered = {_review_id(want) for want in wants if _has_reply(view, want, agreed.get(want.address))}
    missing = [_review_id(want) for want in wants if _review_id(want) not in answered]
    listed: dict[str, str] = {}
    first_page = path = f"{view.path}/reviews?maxResults=100"
    pages_read = 0
    while True:
        page = await view.get(path)
        pages_read += 1
        listed |= {review["reviewId"]: path for review in page.get("reviews", ())}
        missing = [each for each in missing if each not in listed]
        token = page.get("tokenPagination", {}).get("nextPageToken")
        # A busy app has many pages, so stop once it is as cheap to ask for the missing reviews one by one.
        if not token or len(missing) <= pages_read:
            break
        path = f"{first_page}&token={quote(token, safe='')}"
    # New entries stand at the end of the file, and are the likeliest to be unsent.
    return ReviewReads(listed, answered - listed.keys(), set(missing[-MOST_SINGLE_READS:]))


def _review_id(want: Want) -> str:
    return want.key["review"]


def _has_reply(view: PlayView, want: Want, agreed: Json) -> bool:
    return as_stored(want.values["reply"]) == agreed if agreed else was_sent(view, want)


def as_stored(text: str) -> str:
    """Play removes HTML tags."""
    return TAG.sub("", html.unescape(text)).strip()
