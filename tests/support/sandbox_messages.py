"""What a sandbox's destinations have accepted, and Telegram updates to feed to rules."""

from support import clock

CHANNEL = -1001234567890


def messages(sandbox, service=None):
    """Oldest first. Each has `service`, `to` and the `text` that a reader sees."""
    return [entry for entry in sandbox._tell("messages") if service in (None, entry["service"])]


def texts(sandbox, service):
    return [entry["text"] for entry in messages(sandbox, service)]


def update(text="Tide 2.10 is out", edit=0, number=45, **fields):
    """A channel post, or with `edit` its edit of that many seconds later."""
    posted = int(clock.started().timestamp()) - 120
    chat = {"id": CHANNEL, "type": "channel", "title": "News"}
    message = {"message_id": number, "date": posted, "chat": chat, **({"text": text} if text else {}), **fields}
    if edit:
        return {"update_id": number * 100 + edit, "edited_channel_post": {**message, "edit_date": posted + edit}}
    return {"update_id": number * 100, "channel_post": message}
