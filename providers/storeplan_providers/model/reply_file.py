"""The file in which people type replies to customer reviews.

    === tide/apple/ID
    > What the customer wrote.

    The reply, as it is.

A reply needs no quotes or indentation, so nothing that a person types is cut off or read as something else.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from textwrap import wrap

from storeplan.api import Diagnostics, Origin, plain, tidy

MAX_BYTES = 20_000_000
PREAMBLE = """\
# Type each reply below its review, then run `storeplan reviews send` on this file. Replies are public.
# Lines that start with > are not sent. A review with nothing typed below it is left alone.
"""
_HEADING = re.compile(
    r"(?P<title>===+\s*(?P<app>[\w.-]+)/(?P<store>(?i:apple|play))/(?P<id>\w[\w:.=+-]{0,199}))"
    r"(\s+\(sent (?P<mark>[0-9a-f]{8})\))?",
    re.ASCII,
)
_LIKE_A_HEADING = re.compile(r"===|\W*+[\w.-]+/(apple|play)/\S+(\s+\(sent.*)?$", re.IGNORECASE)
# A space is put in at these places, or a customer's text could make the file look like a credential and be refused.
_LIKE_A_KEY = re.compile(r'(?<=PRIVATE KEY)(?=-----)|(?<="type)(?=")')
_WIDTH = 100


@dataclass
class ReplyEntry:
    app: str
    store: str
    id: str
    origin: Origin
    mark: str  # A short hash of the reply that was sent, from the heading. Empty if none was.
    quoted: int = 0  # The line number at which the quoted review ends.
    lines: list[str] = field(default_factory=list)
    reply_at: Origin | None = None

    @property
    def name(self) -> str:
        return f"{self.app}/{self.store}/{self.id}"

    @property
    def reply(self) -> str:
        return tidy("\n".join(self.lines))

    @property
    def due(self) -> bool:
        return bool(self.reply) and self.mark != mark_of(self.reply)


def mark_of(reply: str) -> str:
    return hashlib.sha256(reply.encode()).hexdigest()[:8]


def parse(text: str, file: str, found: Diagnostics) -> list[ReplyEntry]:
    entries: dict[str, ReplyEntry] = {}
    entry, lost = None, False  # After a fault, nothing is taken up to the next heading.
    for number, line in enumerate(text.split("\n"), 1):
        at = Origin(file, number, 1)
        if match := _HEADING.fullmatch(line.strip()):
            entry, lost = (
                ReplyEntry(match["app"], match["store"].lower(), match["id"], at, match["mark"], number),
                False,
            )
            if (first := entries.setdefault(entry.name, entry)) is not entry:
                found.error("set-twice", f"This review is on line {first.origin.line} too.", at, "Keep one of them.")
        elif not lost and (fault := _take(entry, line.rstrip(), at)):
            found.error("bad-replies", fault[0], at, fault[1])
            lost = True
    return list(entries.values())


def _take(entry: ReplyEntry | None, line: str, at: Origin) -> tuple[str, str] | None:
    """Adds a line to the entry, or returns a message and a remedy.

    If a heading is damaged or deleted, one customer would get another's reply. So any sign of that is a fault.
    """
    bare = line.lstrip()
    if not bare.startswith(">") and _LIKE_A_HEADING.match(bare):
        return "This is not a review's heading.", "Write it as it was drafted: `=== APP/STORE/ID`."
    if entry is None:
        remedy = "A reply goes below its review. `storeplan reviews draft FILE` starts such a file."
        return ("This text belongs to no review.", remedy) if bare and not bare.startswith("#") else None
    if bare.partition(" ")[0] == "#":
        remedy = "Remove the line or its `#`. Comments go above the first review."
        return "This looks like a comment, but all below a review is published.", remedy
    if not bare.startswith(">"):
        entry.lines.append(line)
        entry.reply_at = entry.reply_at or (at if bare else None)
    elif at.line == entry.quoted + 1:
        entry.quoted = at.line
    else:
        remedy = "Put back the `===` line above it. In a reply, start no line with `>`."
        return "A line that starts with `>` has to follow a heading or another such line.", remedy
    return None


def section(name: str, paragraphs: Iterable[str]) -> str:
    """Every line of a customer's text is quoted, so none can pass for a heading or a reply."""
    lines = (_LIKE_A_KEY.sub(" ", plain(line)) for each in paragraphs for line in each.splitlines())
    quoted = "".join(f"> {row}\n" for line in lines for row in wrap(line, _WIDTH))
    return f"\n=== {name}\n{quoted}\n\n"


def marked(text: str, replies: Mapping[str, str]) -> str:
    """The file's text, with the headings of these reviews saying which reply was sent."""

    def heading(line: re.Match[str]) -> str:
        match = _HEADING.fullmatch(line[0].strip())
        reply = match and replies.get(f"{match['app']}/{match['store'].lower()}/{match['id']}")
        return f"{match['title']} (sent {mark_of(reply)})" if match and reply else line[0]

    return re.sub(r"(?!\A\ufeff)[^\r\n]+", heading, text)
