"""Offline checks of age rating questions and display types that our tables lack.

Apple adds both from time to time, so such a word is no error in itself. The plan holds it to what the store shows.
"""

import re
from difflib import get_close_matches

from storeplan.api import Declared, Diagnostics, Map, did_you_mean
from storeplan_providers.model.apple_displays import SLOT_OF_TYPE
from storeplan_providers.model.apple_vocabulary import AGE_RATING, is_answer

_NAME = re.compile(r"[a-z][a-z0-9_]{0,99}")
_SLIP_OF_THE_FINGER = 0.86  # How alike two names are when a letter or two went wrong.
_PLAN_CHECKS = "`storeplan plan` checks it against the store."


def newer_answers(blocks: list[Map], found: Diagnostics) -> dict[str, Declared]:
    written = {name: Declared(block[name], block.at[name]) for block in blocks for name in block}
    answers = {}
    for name, answer in written.items():
        if name in AGE_RATING:
            continue
        if _is_misspelt(name):
            remedy = did_you_mean(name, AGE_RATING, "Write a question in small letters, with `_` between its words.")
            found.error("unknown-key", f"`{name}` is not a known key.", answer.origin, remedy)
        elif not is_answer(answer.value):
            remedy = "Write `true`, `false`, or Apple's word in capitals."
            found.error("bad-value", f"`{name}` has a value that is not allowed.", answer.origin, remedy)
        else:
            message = f"`{name}` is not among the age rating questions that this version of storeplan knows."
            found.note("newer-word", message, answer.origin, _PLAN_CHECKS)
            answers[name] = answer
    return answers


def _is_misspelt(name: str) -> bool:
    if not _NAME.fullmatch(name):
        return True
    # Apple often names a new question by adding a word to an old one.
    others = [known for known in AGE_RATING if not name.startswith(f"{known}_")]
    return bool(get_close_matches(name, others, n=1, cutoff=_SLIP_OF_THE_FINGER))


def takes_newer_type(kind: str, slots: Map, name: str, found: Diagnostics) -> bool:
    """Whether screenshots or previews can be declared under this name of Apple's, which they can if it has no slot."""
    if slot := SLOT_OF_TYPE[kind].get(name):
        found.error("unknown-key", f"`{name}` is not a known key.", slots.at[name], f"Its slot is `{slot}`.")
        return False
    message = f"`{name}` is not among the types that this version of storeplan knows, so sizes are not checked."
    found.note("newer-word", message, slots.at[name], _PLAN_CHECKS)
    return True
