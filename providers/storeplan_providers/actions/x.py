"""`x.create_post` and `x.mirror_telegram_message`."""

from dataclasses import asdict, dataclass, field
from types import MappingProxyType

from storeplan.api import ActionResult, Arg, Call, Json, Later, Refused, Spot, Unclear, list_lag, now
from storeplan_providers.actions import x_text
from storeplan_providers.actions.destination import ACCOUNT, Outgoing
from storeplan_providers.actions.mirror import MIRROR_ARGS, POST_FIELDS, Mirror, posted, skipped
from storeplan_providers.actions.telegram_update import FILE_LINK, Message
from storeplan_providers.actions.x_api import X, XPost, landed, link


def _escape(text: str, spot: Spot) -> str:
    return x_text.unmentioned(FILE_LINK.sub("", text))


class CreatePost(Outgoing):
    args = MappingProxyType({"text": Arg(required=True, escape=_escape), "account": ACCOUNT})
    yields = POST_FIELDS

    def destination(self, call: Call) -> X:
        return X(call)

    async def run(self, call: Call) -> ActionResult:
        x, since = X(call), now().timestamp()
        if not call.args["text"].strip():
            raise Refused("The post is empty.")
        post_id = await x.publish(call.args["text"], None, await x.timeline(since), since)
        return posted("created", post_id, link(post_id))


@dataclass
class _Known:
    """What the state holds about one Telegram message."""

    version: list[int] = field(default_factory=list)  # The newest version of the message that has arrived.
    wanted: str = ""  # That version's text.
    from_start: bool = False  # Its first version arrived here too, so we know of every post that was made for it.
    id: str | None = None  # Of the post on X.
    shown: str = ""  # The text that the post has now.
    attempt: Json = None  # A write whose outcome is not known: its `text`, when (`at`), and the ids `seen` before.


class MirrorMessage(Mirror):
    args = MappingProxyType(MIRROR_ARGS)

    def destination(self, call: Call) -> X:
        return X(call)

    def site(self, call: Call) -> str:
        return X(call).site

    async def mirror(self, call: Call, message: Message, key: str) -> ActionResult:
        x, known, text = X(call), _Known(**call.recall(key) or {}), x_text.of_message(message)
        stale = message.version < known.version
        if not stale:
            known.version, known.wanted = message.version, text
        known.from_start |= not message.edit_date
        call.remember(key, asdict(known))
        if not known.from_start:
            return skipped("this edit's original has not come by, so it may be on X already.")
        if known.id and (stale or (known.shown == known.wanted and not known.attempt)):
            return posted("stale" if stale else "unchanged", known.id, link(known.id))
        timeline = await x.timeline(message.date)
        if known.attempt:
            _settle(call, known, timeline)
        if not known.id and (post := _posted_elsewhere(x, text, timeline)):
            # If its text differs, another runner has edited it. That edit is at least as new as ours, so it stays.
            known.id, known.shown = post.id, text if x_text.same(text, post.text) else known.wanted
        outcome = "created"
        if known.id:
            outcome = "unchanged" if known.shown == known.wanted else "updated"
        if outcome != "unchanged":
            await _write(x, key, known, timeline, message.date)
        assert known.id
        call.remember(key, asdict(known))
        call.remember(f"{x.site} {known.id}", key)
        return posted(outcome, known.id, link(known.id))


def _settle(call: Call, known: _Known, timeline: list[XPost] | None) -> None:
    try:
        found = landed(known.attempt["text"], known.attempt["seen"], timeline)
    except Unclear as doubt:
        raise Refused(f"An earlier try for this message had no clear answer. {doubt} Nothing was sent.") from None
    if found:
        known.id, known.shown = found, known.attempt["text"]
    elif now().timestamp() < known.attempt["at"] + list_lag(call.environ):
        raise Later("An earlier try for this message had no clear answer, and X may not list it yet. Retry later.")
    known.attempt = None


def _posted_elsewhere(x: X, text: str, timeline: list[XPost] | None) -> XPost | None:
    """The post that a runner with other state made for this text. One known to mirror another message is not it."""
    for post in timeline or ():
        alike = any(x_text.same(text, each) for each in post.earlier.values())
        if alike and not any(x.call.recall(f"{x.site} {post_id}") for post_id in post.earlier):
            return post
    return None


async def _write(x: X, key: str, known: _Known, timeline: list[XPost] | None, since: int) -> None:
    attempt = {"text": known.wanted, "at": now().timestamp(), "seen": [post.id for post in timeline or ()]}
    x.call.remember(key, asdict(known) | {"attempt": attempt})
    try:
        known.id, known.shown = await x.publish(known.wanted, known.id, timeline, since), known.wanted
    except (Refused, Later) as fault:
        x.call.remember(key, asdict(known))
        if known.id and isinstance(fault, Refused) and fault.status in (400, 403):
            rules = "X allows five edits within 30 minutes, on accounts that may edit"
            raise Refused(f"{fault} {link(known.id)} keeps its text: {rules}.", fault.status) from None
        raise


CREATE_POST = CreatePost()
MIRROR_MESSAGE = MirrorMessage()
