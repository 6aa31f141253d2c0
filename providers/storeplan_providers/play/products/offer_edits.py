"""How `pull` and `undo` write an offer or a sale: through a key inside its block, such as `trial` or `discount`."""

import re

from storeplan.api import Edit, EditPart, Json
from storeplan_providers.play.products.offered import offered_by

# As `terms.described` words an offer of one phase.
_TERMS = {"trial": re.compile(r"free for (P\w+)"), "discount": re.compile(r"([0-9.]+%) off(?: for [\w ]+)?")}
_KEYS_OF_A_SALE = {"start": "start", "end": "end", "on_sale": "active"}  # By field.


def offer_parts(edit: Edit) -> list[EditPart] | None:
    """None for a field that has a line of its own, or that no single key can say."""
    if edit.value is None:
        return None
    if offered_by(edit.want).sale and edit.field in _KEYS_OF_A_SALE:
        return [_inside_the_offer(edit, _KEYS_OF_A_SALE[edit.field], edit.value)]
    if edit.field == "terms":
        for key, form in _TERMS.items():
            if match := form.fullmatch(edit.value):
                return [_inside_the_offer(edit, key, match[1])]
    return None


def _inside_the_offer(edit: Edit, key: str, value: Json) -> EditPart:
    """The origin of these fields is the whole offer."""
    return EditPart(value, edit.origin, (key,), lambda declared: declared == edit.value, below_origin=(key,))
