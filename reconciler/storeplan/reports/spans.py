"""Text with a meaning but no format yet. The terminal, Markdown and HTML each give it their own looks."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from storeplan.reports.ink import Ink, plain, visible

# What a piece of text is, which decides its colour and how it is escaped:
#   words             our own words. The only tone that never holds text from a store or a file
#   prose             a sentence of ours that may quote such text
#   value, name       a value, and the name of a locale, territory or sale
#   old, new          the value before and after a change
#   same, gone, come  the unchanged, removed and added parts of a word diff
#   hint              a remark on the report itself
Tone = Literal["words", "prose", "value", "name", "old", "new", "same", "gone", "come", "hint"]
_COLOURS = {"name": "cyan", "old": "red", "new": "green"}
_BRACKETS = {"gone": ("[-", "-]", "red"), "come": ("{+", "+}", "green")}


class TextSpan(NamedTuple):
    text: str
    tone: Tone = "words"

    @property
    def shown(self) -> str:
        """On one line. In a difference, what would print as nothing is spelt out."""
        if self.tone not in _BRACKETS:
            return plain(self.text)
        return visible(self.text).replace(" ", "␣") if self.text.isspace() else visible(self.text)


Line = tuple[TextSpan, ...]


def joined(parts: Iterable[Line], separator: str) -> Line:
    return tuple(span for part in parts if part for span in (TextSpan(separator), *part))[1:]


def inked(line: Line, ink: Ink) -> str:
    return "".join(_inked(span, ink) for span in line if span.text)


def _inked(span: TextSpan, ink: Ink) -> str:
    if span.tone in _BRACKETS:
        # The brackets stay under colour too, so that a pasted plan keeps its meaning.
        opening, closing, colour = _BRACKETS[span.tone]
        return ink(f"{opening}{span.shown}{closing}", colour)
    if span.tone == "hint":
        return ink(span.shown, dim=True)
    return ink(span.shown, _COLOURS[span.tone]) if span.tone in _COLOURS else span.shown
