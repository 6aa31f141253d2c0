"""What the mirrors share: which Telegram messages they take, one at a time, and what they yield."""

from abc import abstractmethod
from types import MappingProxyType

from storeplan.api import ActionResult, Arg, Call, Shape
from storeplan_providers.actions.destination import ACCOUNT, Outgoing
from storeplan_providers.actions.telegram_update import Message, message_in

POST_FIELDS = MappingProxyType({"outcome": Shape.TEXT, "post_id?": Shape.TEXT, "url?": Shape.TEXT})
MIRROR_ARGS = {
    "update": Arg(Shape.MAPPING, required=True),
    "chats": Arg(Shape.LIST, literal=True),
    "account": ACCOUNT,
}
_SENTENCES = {
    "created": "Posted {}",
    "updated": "Updated {}",
    "unchanged": "Already posted: {}",
    "stale": "Ignored an older version of {}",
}


def posted(outcome: str, post_id: object, url: str) -> ActionResult:
    return ActionResult({"outcome": outcome, "post_id": str(post_id), "url": url}, _SENTENCES[outcome].format(url))


def skipped(reason: str) -> ActionResult:
    return ActionResult({"outcome": "skipped", "post_id": None, "url": None}, f"Not mirrored: {reason}")


class Mirror(Outgoing):
    yields = POST_FIELDS

    @abstractmethod
    async def mirror(self, call: Call, message: Message, key: str) -> ActionResult:
        """`key` names this message at this destination. Its lock is held during the call."""

    @abstractmethod
    def site(self, call: Call) -> str:
        """Names where the posts end up. The name stays the same when the credentials change."""

    async def run(self, call: Call) -> ActionResult:
        message, chats = message_in(call.args["update"]), call.args.get("chats")
        if message is None or not message.text.strip():
            return skipped("the update has no text or caption.")
        if chats is None and not message.in_channel:
            # Anyone can write to a bot.
            return skipped(f"chat {message.chat_id} is no channel. To mirror it, list it in `chats`.")
        names = {str(message.chat_id), f"@{message.username}".lower()}
        if chats is not None and names.isdisjoint(str(chat).lower() for chat in chats):
            return skipped(f"chat {message.chat_id} is not in `chats`.")
        if chats is None and not await self._is_the_first_channel(call, message):
            return skipped(f"chat {message.chat_id} is not the first channel that was mirrored. List both in `chats`.")
        key = f"{self.site(call)} telegram:{message.chat_id}:{message.id}"
        async with call.exclusive(key):
            return await self.mirror(call, message, key)

    async def _is_the_first_channel(self, call: Call, message: Message) -> bool:
        """Anyone can add a bot to a channel of their own, so without `chats` a destination keeps to one channel."""
        key = f"{self.site(call)} telegram channel"
        async with call.exclusive(key):
            if call.recall(key) is None:
                call.remember(key, message.chat_id)
            return bool(call.recall(key) == message.chat_id)
