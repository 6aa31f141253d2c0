"""Builds a tree from the YAML parser's events.

PyYAML's own constructors would read `no` as false and `1.10` as 1.1, and keep the last of two equal keys. Here only
`true`, `false`, `null` and plain whole numbers get a type; every other scalar keeps its text.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, cast

import yaml
from yaml.events import (
    AliasEvent,
    CollectionEndEvent,
    CollectionStartEvent,
    DocumentStartEvent,
    MappingStartEvent,
    ScalarEvent,
)

from storeplan.core.diagnostic import BadInput, Diagnostic, Diagnostics, Origin, bad_input
from storeplan.manifest.tree import Map, Seq

MAX_DEPTH = 64
MAX_NODES = 2_000_000
MAX_CHARACTERS = 250_000_000

_WORDS = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys(("null", "Null", "NULL", "~"), None),
}
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_TIGHT_COMMENT = re.compile(r" #[^\s#]")
_NO_VALUE = object()
_origin: Callable[[tuple[Any, ...]], Origin] = partial(tuple.__new__, Origin)  # Twice as quick as `Origin(…)`.


class _Anchored(NamedTuple):
    """A value with an anchor, and its size."""

    value: Any
    nodes: int
    height: int  # Its levels of nesting.
    characters: int


class _MergeKey(str):
    """A bare `<<`. In quotes it is a key like any other."""


@dataclass(slots=True)
class _Open:
    """A mapping or list whose end has not been read yet."""

    node: Map | Seq
    anchor: str | None
    nodes_before: int
    start: int  # In characters, as if the aliases before it were written out.
    height: int = 1
    key: str | None = None
    key_at: Origin | None = None
    inherited: list[Map] | None = None


class Parser:
    """Parses the files of one manifest, which share one limit on nodes."""

    def __init__(self, found: Diagnostics) -> None:
        self._found = found
        self._nodes = 0
        self._repeated = 0  # Characters that aliases stand for.

    def parse(self, text: str, file: str) -> Any:
        """The file's one document, or None if it has none. Faults that leave the rest readable are only collected."""
        try:
            return self._build(text, file)
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark
            raise bad_input(
                "yaml-syntax",
                f"This is not valid YAML: {error.problem}{f' {error.context}' if error.context else ''}.",
                Origin(file, mark.line + 1, mark.column + 1) if mark else Origin(file),
                _invisible_cause(text, mark.line if mark else 0)
                or "Indent with spaces, and put quotes around text that holds `: ` or starts with a symbol.",
            ) from None
        except yaml.reader.ReaderError as error:
            line = text.encode()[: error.position].count(b"\n") + 1
            message = f"YAML does not allow the control character U+{error.character:04X}."
            raise bad_input("yaml-syntax", message, Origin(file, line), "Remove it.") from None

    def _build(self, text: str, file: str) -> Any:
        # The lines are needed only to warn of a value that ` #word` cuts short, and most files have none.
        lines = text.split("\n") if _TIGHT_COMMENT.search(text) else None
        anchors: dict[str, _Anchored] = {}
        stack: list[_Open] = []
        root = None
        has_document = False
        events = iter(yaml.CSafeLoader(text).get_event, None)
        for event in events:
            if stack and not lines:
                event = self._pairs(stack[-1], event, events, file)
            if isinstance(event, ScalarEvent):
                at = self._count_node(event, file)
                value, height = self._scalar(event, at, lines, stack), 0
                if event.anchor:
                    anchors[event.anchor] = _Anchored(value, 1, 0, len(event.value))
            elif isinstance(event, AliasEvent):
                at = _start_of(event, file)
                value, height = self._recall(anchors, event.anchor, at, len(stack))
            elif isinstance(event, CollectionStartEvent):
                stack.append(self._open(event, file, len(stack)))
                continue
            elif isinstance(event, CollectionEndEvent):
                closed = stack.pop()
                value, at, height = _close(closed), closed.node.origin, closed.height
                if closed.anchor:
                    length = cast(Any, event.end_mark).index + self._repeated - closed.start
                    anchors[closed.anchor] = _Anchored(value, self._nodes - closed.nodes_before, height, length)
            else:
                if isinstance(event, DocumentStartEvent):
                    if has_document:
                        second = Origin(file, _start_of(event, file).line)
                        raise bad_input("yaml-syntax", "A second document starts here.", second, "Remove this `---`.")
                    has_document = True
                continue
            if stack:
                self._attach(stack[-1], value, at, height)
            elif value is not _NO_VALUE:
                root = value
        return root

    def _count_node(self, event: ScalarEvent | CollectionStartEvent, file: str) -> Origin:
        """Counts a new value towards the limit, and returns where it starts."""
        at = _start_of(event, file)
        if event.tag:
            raise bad_input("yaml-tag", "Tags are not allowed.", at, "Put quotes around text that starts with `!`.")
        self._add_nodes(1, at)
        return at

    def _add_nodes(self, count: int, at: Origin) -> None:
        self._nodes += count
        if self._nodes > MAX_NODES:
            raise _too_much(f"more than {MAX_NODES:,} values once aliases are expanded", at)

    def _open(self, event: CollectionStartEvent, file: str, depth: int) -> _Open:
        at = self._count_node(event, file)
        _check_depth(depth + 1, at)
        node = Map(at) if isinstance(event, MappingStartEvent) else Seq(at)
        return _Open(node, event.anchor, self._nodes - 1, cast(Any, event.start_mark).index + self._repeated)

    def _scalar(self, event: ScalarEvent, at: Origin, lines: list[str] | None, stack: list[_Open]) -> Any:
        if event.style:  # In quotes, or a block of text.
            return event.value
        is_key = bool(stack) and stack[-1].key is None and type(stack[-1].node) is Map
        if not is_key:
            return self._plain(event, at, lines, stack)
        return _MergeKey(event.value) if event.value == "<<" else event.value

    def _pairs(self, parent: _Open, event: Any, events: Iterator[Any], file: str) -> Any:
        """Takes a run of simple `key: text` lines, which is most of a large manifest. Returns the event after it."""
        node = parent.node
        if parent.key is not None or not isinstance(node, Map):
            return event
        while type(event) is ScalarEvent and not (event.anchor or event.tag) and event.value != "<<":
            key, mark = event.value, cast(Any, event.start_mark)
            at, event = _origin((file, mark.line + 1, mark.column + 1, "", "")), next(events)
            self._nodes += 1
            simple = type(event) is ScalarEvent and event.value and not (event.anchor or event.tag)
            if not simple or key in node or self._nodes >= MAX_NODES:
                parent.key, parent.key_at = key, at
                break
            self._nodes += 1
            node[key], node.at[key] = event.value if event.style else _typed(event.value), at
            event = next(events)
        return event

    def _recall(self, anchors: dict[str, _Anchored], name: str | None, at: Origin, depth: int) -> tuple[Any, int]:
        """The value that an alias stands for, and its height. It counts towards each limit as if written out."""
        if name not in anchors:
            remedy = f"Define `&{name}` earlier, outside this value, or put quotes around text that starts with `*`."
            raise bad_input("yaml-alias", f"The alias `*{name}` leads nowhere.", at, remedy)
        anchored = anchors[name]
        self._repeated += anchored.characters
        if self._repeated > MAX_CHARACTERS:
            raise _too_much(f"aliases that stand for more than {MAX_CHARACTERS:,} characters", at)
        self._add_nodes(anchored.nodes, at)
        _check_depth(depth + max(anchored.height, 1), at)
        return anchored.value, anchored.height

    def _plain(self, event: ScalarEvent, at: Origin, lines: list[str] | None, stack: list[_Open]) -> Any:
        text = event.value
        if not text:
            return _NO_VALUE
        end: Any = event.end_mark
        if lines and end.line < len(lines) and _TIGHT_COMMENT.match(lines[end.line], end.column):
            message = f"The value ends after `{text[-40:]}`, because ` #` starts a comment."
            remedy = "Put quotes around the value, or a space after `#`."
            key_at = next((each.key_at for each in reversed(stack) if each.key_at), None)
            self._found.extend([Diagnostic("cut-by-comment", message, at, remedy, "warning", doubts=key_at)])
        return _typed(text)

    def _attach(self, parent: _Open, value: Any, at: Origin, height: int) -> None:
        node = parent.node
        if height >= parent.height:
            parent.height = height + 1
        if isinstance(node, Seq):
            if value is _NO_VALUE:
                self._found.error("no-value", "This list item is empty.", at, "Fill it in or remove the line.")
            else:
                node.add(value, at)
            return
        if parent.key is None or parent.key_at is None:
            if not isinstance(value, str):
                raise bad_input(
                    "yaml-syntax", "A key must be plain text.", at, "Put quotes around text that starts with `{`."
                )
            parent.key, parent.key_at = value, at
            return
        key, key_at, parent.key = parent.key, parent.key_at, None
        if value is _NO_VALUE:
            # YAML reads this as null, and null erases the store's value: too much for a forgotten line to mean.
            remedy = "Give it a value, write `null` to clear it in the store, or remove the line to leave it alone."
            self._found.error("no-value", f"`{key}` has no value.", key_at, remedy)
        elif isinstance(key, _MergeKey):
            sources = value if isinstance(value, Seq) else [value]
            if not all(isinstance(source, Map) for source in sources):
                raise bad_input("yaml-syntax", "`<<` takes a mapping or a list of them.", key_at, "Write `<<: *name`.")
            parent.inherited = [*(parent.inherited or ()), *sources]
        elif key in node:
            message = f"`{key}` is set twice, here and on line {node.at[key].line}."
            self._found.error("duplicate-key", message, key_at, "Keep one of them.")
        else:
            node[key] = value
            node.at[key] = key_at


def _start_of(event: Any, file: str) -> Origin:
    mark = event.start_mark
    return _origin((file, mark.line + 1, mark.column + 1, "", ""))


def _check_depth(depth: int, at: Origin) -> None:
    if depth > MAX_DEPTH:
        raise _too_much(f"more than {MAX_DEPTH} levels of nesting", at)


def _typed(text: str) -> str | int | None:
    return int(text) if text[-1].isdigit() and _INTEGER.fullmatch(text) else _WORDS.get(text, text)


def _close(closed: _Open) -> Map | Seq:
    node = closed.node
    if closed.inherited and isinstance(node, Map):
        for source in closed.inherited:
            for key, value in source.items():
                if key not in node:
                    node.put(key, value, source.at[key])
    return node


def _invisible_cause(text: str, near: int) -> str:
    """Names a tab or a no-break space on the faulty line, or on the one before: the parser may notice it late."""
    first = max(near - 1, 0)
    for number, line in enumerate(text.split("\n", near + 1)[first : near + 1], first + 1):
        if found := re.search(r"^ *[\t\xa0]|\w:\xa0", line):
            what = "a tab" if found[0].endswith("\t") else "a no-break space"
            return f"Line {number} has {what} where YAML takes only plain spaces. Replace it."
    return ""


def _too_much(what: str, at: Origin) -> BadInput:
    return bad_input("too-large", f"The manifest has {what}.", at, "Flatten it, or split it into several manifests.")
