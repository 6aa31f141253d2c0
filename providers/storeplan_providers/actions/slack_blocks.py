"""Fits Block Kit blocks to Slack's limits. Slack refuses the whole message if one text is too long."""

import re
from collections.abc import Iterator

from storeplan.api import Json

MAX_BLOCKS = 50
MAX_SECTION = 3000
MAX_FIELD = 2000
MAX_HEADER = 150
# An entity such as `&amp;`, or the author's `<url|label>`, that a cut would leave open.
_OPEN_MARKUP = re.compile(r"&\w{0,3}\Z|<[^<>]*\Z")


def fitted(blocks: list[Json]) -> list[Json]:
    """A long section goes on in further sections. A header or a field cannot, so it ends in an ellipsis."""
    result: list[Json] = []
    for block in blocks:
        if block.get("type") == "header" and "text" in block:
            result.append(block | {"text": _shortened(block["text"], MAX_HEADER)})
        elif block.get("type") == "section":
            result += _sections(block)
        else:
            result.append(block)
    return result


def _sections(block: Json) -> list[Json]:
    if isinstance(block.get("fields"), list):
        block = block | {"fields": [_shortened(each, MAX_FIELD) for each in block["fields"]]}
    if len(text := _text_of(block.get("text"))) <= MAX_SECTION:
        return [block]
    first, *rest = (block["text"] | {"text": piece} for piece in _pieces(text, MAX_SECTION))
    return [block | {"text": first}, *({"type": "section", "text": each} for each in rest)]


def _shortened(text_object: Json, limit: int) -> Json:
    if len(text := _text_of(text_object)) <= limit:
        return text_object
    return text_object | {"text": next(_pieces(text, limit - 1)).rstrip() + "…"}


def _text_of(text_object: Json) -> str:
    """Empty for what is no text object, which Slack is left to refuse."""
    text = text_object.get("text") if isinstance(text_object, dict) else None
    return text if isinstance(text, str) else ""


def _pieces(text: str, limit: int) -> Iterator[str]:
    """Cut between lines or words where one ends in the second half of the piece, and never inside markup."""
    while len(text) > limit:
        end = (text.rfind("\n", limit // 2, limit) + 1) or (text.rfind(" ", limit // 2, limit) + 1) or limit
        if (markup := _OPEN_MARKUP.search(text[:end])) and markup.start() > 0:
            end = markup.start()
        yield text[:end]
        text = text[end:]
    yield text
