"""What customers have written about an app, and what its developer has answered."""

import uuid
from dataclasses import dataclass

from storeplan_sandbox.apple.console import app_named
from storeplan_sandbox.apple.rules import services
from storeplan_sandbox.apple.store import Row, instant
from storeplan_sandbox.play import reviews
from storeplan_sandbox.wire import Json, SandboxError
from storeplan_sandbox.world import World


@dataclass(frozen=True, slots=True)
class Review:
    rating: int
    title: str
    body: str
    author: str
    # Apple knows where a review is from, and Play what language it is in.
    territory: str
    language: str
    days_ago: float
    reply: str | None


def add(world: World, store: str, app_id: str, review: Review) -> str:
    """Returns the review's id. A reply that comes with it is already public."""
    if store not in ("apple", "play") or not 1 <= review.rating <= 5 or not 0 <= review.days_ago <= 10_000:
        raise SandboxError("A customer review is on apple or play, rates from 1 to 5, and is 0 to 10,000 days old.")
    written = world.conditions.now() - review.days_ago * 86400
    return (_add_apple if store == "apple" else _add_play)(world, app_id, review, written)


def _next_id(store: str, app_id: str, count: int) -> str:
    """The same in every sandbox, so that a committed file of replies can be rehearsed."""
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{store}/{app_id}/{count}"))


def _add_apple(world: World, app_id: str, review: Review, written: float) -> str:
    store = world.apple
    if not store.find("territories", review.territory):
        raise SandboxError(f"{review.territory!r} is not one of Apple's territories, such as USA.")
    attrs = {"rating": review.rating, "title": review.title, "body": review.body, "reviewerNickname": review.author}
    attrs |= {"territory": review.territory, "createdDate": instant(written)}
    links = {"app": app_named(store, app_id).id, "reviewTerritory": review.territory}
    held = store.related(app_named(store, app_id), "customerReviews")
    row = store.add(Row("customerReviews", attrs, links, _next_id("apple", app_id, len(held))))
    if review.reply:
        answer = {"responseBody": review.reply, "lastModifiedDate": instant(written)}
        store.add(Row("customerReviewResponses", answer, {"review": row.id}, hidden={"published_at": written}))
    return row.id


def _add_play(world: World, app_id: str, review: Review, written: float) -> str:
    stamp = {"lastModified": {"seconds": str(int(written))}}
    comment = {"text": f"{review.title}\t{review.body}", "starRating": review.rating}
    comments = [{"userComment": comment | {"reviewerLanguage": review.language} | stamp}]
    comments += [{"developerComment": {"text": review.reply, **stamp}}] if review.reply else []
    held = world.play.app(app_id).customer_reviews
    review_id = _next_id("play", app_id, len(held))
    held.insert(0, {"reviewId": review_id, "authorName": review.author, "comments": comments})
    held.sort(key=reviews.written, reverse=True)
    return review_id


def describe(world: World, app_id: str) -> Json:
    """Oldest first. `replies` counts those that were sent through the API."""
    apple = sorted(
        world.apple.related(app_named(world.apple, app_id), "customerReviews"), key=lambda row: row["createdDate"]
    )
    app = world.play.app(app_id)
    return {
        "apple": [_describe_apple(world, row) for row in apple],
        "play": [_describe_play(each, app.review_replies) for each in reversed(app.customer_reviews)],
    }


def _describe_apple(world: World, row: Row) -> Json:
    response = next(iter(world.apple.related(row, "response")), None)
    return {
        "id": row.id,
        **{name: row[name] for name in ("rating", "title", "body")},
        "reply": response and response["responseBody"],
        "state": response and services.response_state(world.apple, response),
        "replies": row.hidden.get("replies", 0),
    }


def _describe_play(review: Json, replies: dict[str, int]) -> Json:
    first, *answers = review["comments"]
    title, _, body = first["userComment"]["text"].partition("\t")
    return {
        "id": review["reviewId"],
        "rating": first["userComment"]["starRating"],
        "title": title,
        "body": body,
        "reply": answers[0]["developerComment"]["text"] if answers else None,
        "replies": replies.get(review["reviewId"], 0),
    }
