"""The event for each new customer review. The first look only takes note, so that old reviews fire nothing."""

from collections.abc import Sequence

from storeplan.applying.session import Session
from storeplan.core.action import Occurrence
from storeplan.core.kind import CustomerReview
from storeplan.rules.runtime import Runtime

REVIEWED = "customer_review.received"
# A store lists a review only once it has moderated it, so one can appear behind newer ones.
_LATE_SECONDS = 3 * 86400
_MOST_REVIEWS = 5000


async def read_reviews(runtime: Runtime, session: Session) -> list[CustomerReview] | None:
    """The newest reviews, back to those seen before. The first look reads one page. None if the store lists none."""
    if (pages := session.view.customer_reviews()) is None:
        return None
    known = runtime.outbox.recall(_reviews_key(session))
    reviews: list[CustomerReview] = []
    async for page in pages:
        reviews += page
        if not known or not page or page[-1].at < known["since"] or len(reviews) >= _MOST_REVIEWS:
            break
    return reviews


def post_reviews(runtime: Runtime, session: Session, reviews: Sequence[CustomerReview]) -> None:
    target, before = session.target, runtime.outbox.recall(_reviews_key(session))
    floor = before["since"] if before else min((each.at for each in reviews), default=0)
    seen = before["seen"] if before else {}
    for each in sorted(reviews, key=lambda each: each.at) if before else ():
        if each.at >= floor and each.id not in seen:
            attrs = {"app": target.app, "store": target.store, **each._asdict()}
            del attrs["reply"]  # The event is about what the customer did.
            runtime.post(REVIEWED, Occurrence(f"{session.scope.key} {each.id}", target.address, attrs))
    seen |= {each.id: each.at for each in reviews}
    newest = max(seen.values(), default=0)
    # After a first look that showed less than the whole span, older reviews are not known and must not count as new.
    since = max(floor, newest - _LATE_SECONDS)
    runtime.outbox.remember(
        _reviews_key(session), {"since": since, "seen": {own: at for own, at in seen.items() if at >= since}}
    )


def _reviews_key(session: Session) -> str:
    return f"customer reviews {session.scope.key}"
