"""Replies to customer reviews. A reply may notify the customer, so none is resent blindly."""

from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import quote

from storeplan.api import (
    CREATE_PERMANENT,
    NO_BLOCK,
    REVERSIBLE,
    Approval,
    Block,
    Create,
    CustomerReview,
    Job,
    Json,
    Kind,
    Landing,
    Refused,
    Request,
    Reviewed,
    Seen,
    Text,
    Want,
)
from storeplan_providers.model.reply_wants import reply_key, seen_gone, seen_reply
from storeplan_providers.play.customer_reviews import reviews_of
from storeplan_providers.play.review_reads import MOST_SINGLE_READS, as_stored, review_reads
from storeplan_providers.play.view import PlayView

_GONE = Block(
    "Google Play does not show this review. It may be over a week old, or deleted.",
    "See it in Play Console, where it can still be answered, and remove it from the file.",
)
_NOT_READ = Block(
    f"Google Play rations reads of reviews, so one run looks at no more than {MOST_SINGLE_READS} older ones.",
    "Apply again later: each apply records the replies that it finds. Or remove old entries from the file.",
    waiting_helps=True,
)


class PlayReply(Kind[PlayView]):
    name, label = "play.reply", "reply to a review"
    address_form = "reply/REVIEW"
    layout = NO_BLOCK
    reviewed = Reviewed.NO
    undo = REVERSIBLE
    contracts = (CREATE_PERMANENT,)
    fields = (Text("reply", needs=Approval.PUBLISH, same_as=as_stored),)

    async def observe(self, view: PlayView, want: Want) -> Seen:
        reads, review_id = await review_reads(view), want.key["review"]
        if review_id in reads.answered:
            return Seen(want.values, Landing.LIVE)
        if review_id not in reads.listed and review_id not in reads.singly:
            return Seen({"reply": None}, _NOT_READ)
        review = await _review(view, want)
        return seen_reply(review.reply) if review else seen_gone(view, want, _GONE)

    async def apply(self, view: PlayView, job: Job) -> Mapping[str, Json]:
        text, canon, review = job.values["reply"], self.field["reply"].canon, await _review(view, job.want)
        assert review

        async def find() -> CustomerReview | None:
            now = await _review(view, job.want, fresh=True)
            return now if now and canon(now.reply) == canon(text) else None

        request = Request("POST", f"{_path(view, job.want)}:reply", json={"replyText": text})
        create = Create(request, CREATE_PERMANENT, reply_key(job.want), lambda body: _answered(review, body), find)
        return {"reply": (await job.steps.create(replace(create, looked=True))).thing.reply}


def _answered(review: CustomerReview, body: Json) -> CustomerReview:
    return review._replace(reply=body["result"]["replyText"])


def _path(view: PlayView, want: Want) -> str:
    return f"{view.path}/reviews/{quote(want.key['review'], safe=':')}"


async def _review(view: PlayView, want: Want, fresh: bool = False) -> CustomerReview | None:
    """From the page that has it, where there is one, since Play rations these reads."""
    page = None if fresh else (await review_reads(view)).listed.get(want.key["review"])
    on_page = (await view.get(page)).get("reviews", ()) if page else ()
    try:
        listed = [each for each in on_page if each["reviewId"] == want.key["review"]]
        return next(iter(reviews_of(listed or [await view.get(_path(view, want), fresh)])), None)
    except Refused as refusal:
        if refusal.status != 404:
            raise
        return None


KINDS = (PlayReply(),)
