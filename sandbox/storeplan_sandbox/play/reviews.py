"""Handlers for customers' reviews, which need no edit."""

import re

from storeplan_sandbox.play import errors
from storeplan_sandbox.play.edits import EditHandlers
from storeplan_sandbox.wire import Json

WINDOW_SECONDS = 7 * 86400
REPLY_LENGTH = 350
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")


def written(review: Json) -> int:
    return int(review["comments"][0]["userComment"]["lastModified"]["seconds"])


class ReviewHandlers(EditHandlers):
    def _recent(self) -> list[Json]:
        oldest = self.store.conditions.now() - WINDOW_SECONDS
        return [each for each in self.app.customer_reviews if written(each) > oldest]

    def reviews_list(self) -> Json:
        query, reviews = self.call.query, self._recent()
        start, size = query.get("token") or query.get("startIndex", "0"), query.get("maxResults", "10")
        if not re.fullmatch("[0-9]{1,9} [0-9]{1,9}", f"{start} {size}"):
            raise errors.refusal(400, "Invalid value at 'token', 'start_index' or 'max_results'.")
        end = int(start) + min(int(size) or 10, self.store.conditions.settings.page_size or 100, 100)
        more = {"tokenPagination": {"nextPageToken": str(end)}} if end < len(reviews) else {}
        return {"reviews": page, **more} if (page := reviews[int(start) : end]) else {}

    def reviews_get(self) -> Json:
        reaches_old = self.store.conditions.settings.play_reaches_old_reviews or self.call.console
        for review in self.app.customer_reviews if reaches_old else self._recent():
            if review["reviewId"] == self.path["reviewId"]:
                return review
        raise errors.refusal(404, "Could not find review.")

    def reviews_reply(self) -> Json:
        review, sent = self.reviews_get(), self.body.get("replyText", "")
        text = self.store.conditions.settings.rewritten(_TAG.sub("", sent))
        if len(sent) > REPLY_LENGTH or not text.strip():
            raise errors.invalid(f"A reply must have from 1 to {REPLY_LENGTH} characters.")
        now = {"seconds": str(int(self.store.conditions.now()))}
        review["comments"] = [review["comments"][0], {"developerComment": {"text": text, "lastModified": now}}]
        self.app.review_replies[review["reviewId"]] = self.app.review_replies.get(review["reviewId"], 0) + 1
        return {"result": {"replyText": text, "lastEdited": now}}
