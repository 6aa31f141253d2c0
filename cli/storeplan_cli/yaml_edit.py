"""Sets values in a manifest's own files. Only the lines concerned change, so comments and layout stay."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from storeplan.api import BadInput, Diagnostics, Manifest, Map, Origin, bad_input
from storeplan.manifest.parse import Parser
from storeplan.manifest.templates import literal
from storeplan_cli.yaml_text import Lines, dump, inline, styled

Keys = tuple[str, ...]
_Splice = tuple[int, int, str]


class _Changes(dict[str, Any]):
    """What to set inside a mapping, as opposed to a mapping that is to replace one."""


@dataclass(slots=True)
class _Node:
    """Where a value is written. Unlike PyYAML's nodes, an alias stays an alias."""

    event: Any
    start: int
    end: int
    children: list["_Node"] = field(default_factory=list)

    @property
    def is_block(self) -> bool:
        return isinstance(self.event, yaml.CollectionStartEvent) and not self.event.flow_style


def edited_files(manifest: Manifest, values: Mapping[Keys, Any]) -> dict[Path, bytes]:
    """The new content of each file that changes. Nothing is written.

    A key that is there is set in the file where it stands, and a new one goes where its nearest parent does. A value
    that comes through an alias is overridden in place. Raises `BadInput` if any other value would change too.
    """
    by_file: dict[str, _Changes] = {}
    for keys, value in values.items():
        changes = by_file.setdefault((origin := origin_of(manifest.tree, keys)).file, _Changes())
        for key in keys[:-1]:
            changes = changes.setdefault(key, _Changes())
        changes[keys[-1]] = literal(value) if origin.app else value
    edited = {}
    for file, changes in by_file.items():
        before = Path(file).read_bytes()
        if (after := _edit(before.decode(), changes, file).encode()) != before:
            edited[Path(file)] = after
    return edited


def origin_of(tree: Map, keys: Keys) -> Origin:
    """Where the key stands, or else its nearest parent."""
    origin = tree.origin
    for key in keys:
        if key not in tree or tree.at[key].template:
            break
        origin, tree = tree.at[key], tree.child(key)
    return origin._replace(app=origin.app or tree.origin.app)


def _edit(text: str, changes: _Changes, file: str) -> str:
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    lines = Lines(text := text.removeprefix(mark))
    before = Parser(Diagnostics()).parse(text, file)
    pieces, done = [], 0
    # The sort is stable: where a mapping and its parent end at one place, the inner addition comes first.
    for start, end, new in sorted(_splices(lines, _outline(lines), before, changes), key=lambda each: each[0]):
        pieces += [text[done:start], new]
        done = end
    edited = "".join([*pieces, text[done:]])
    wanted, after = _applied(before, changes), None
    with suppress(BadInput):
        after = Parser(Diagnostics()).parse(edited, file)
    if _trimmed(after) != _trimmed(wanted):
        keys = _difference(_trimmed(wanted), _trimmed(after))
        other = f"`{'.'.join(keys)}`" if keys else "other values"
        message = f"The file cannot be edited without changing {other} as well."
        remedy = "Move what an anchor (`&name`) shares under a top-level `x-` key, or make this change by hand."
        raise bad_input("cannot-edit", message, origin_of(before, keys), remedy)
    return mark + edited


def _trimmed(value: Any) -> Any:
    """Text under `|` ends with a line break, which no field keeps."""
    if isinstance(value, dict):
        return {key: _trimmed(each) for key, each in value.items()}
    return value.rstrip("\n") if isinstance(value, str) else value


def _difference(one: Any, other: Any) -> Keys:
    if not isinstance(one, dict) or not isinstance(other, dict):
        return ()
    key = next(key for key in (*one, *other) if (key in one, one.get(key)) != (key in other, other.get(key)))
    return (key, *_difference(one.get(key), other.get(key)))


def _applied(old: Any, change: Any) -> Any:
    if not isinstance(change, _Changes):
        return change
    old = old if isinstance(old, dict) else {}
    return {**old, **{key: _applied(old.get(key), each) for key, each in change.items()}}


def _outline(lines: Lines) -> _Node:
    stack = [_Node(None, 0, 0)]
    for event in yaml.parse(lines.text, yaml.CSafeLoader):
        if isinstance(event, yaml.NodeEvent):
            stack[-1].children.append(
                node := _Node(event, lines.offset(event.start_mark), lines.offset(event.end_mark))
            )
            if isinstance(event, yaml.CollectionStartEvent):
                stack.append(node)
        elif isinstance(event, yaml.CollectionEndEvent):
            node = stack.pop()
            # For the parser a block ends at the next key, past the comments that belong to that key.
            node.end = node.children[-1].end if node.is_block else lines.offset(event.end_mark)
    return stack[0].children[0]


def _splices(lines: Lines, node: _Node, old: Map, changes: _Changes) -> Iterator[_Splice]:
    written = {
        getattr(key.event, "value", None): (key, value)
        for key, value in zip(node.children[::2], node.children[1::2], strict=True)
    }
    added = {}
    for name, change in changes.items():
        if name in old and (new := _applied(old[name], change)) == old[name]:
            continue
        if name not in written:
            added[name] = _applied(old.get(name), change)
            continue
        key, value = written[name]
        inside = isinstance(change, _Changes) and isinstance(old.get(name), Map)
        if inside and isinstance(value.event, yaml.AliasEvent):
            own = inline({each: new[each] for each in change})
            yield value.start, value.end, f"{{<<: *{value.event.anchor}, {own[1:]}"
        elif inside:
            yield from _splices(lines, value, old[name], change)
        elif restyled := _in_its_style(lines, key, value, change):
            yield restyled
        else:
            # Outside braces, a comma or a colon in text needs no quotes.
            on_its_own = node.is_block and isinstance(change, str)
            text = dump({"k": change})[3:-1] if on_its_own else inline(_applied(None, change))
            text += lines.newline * lines.starts_line(value.end)
            yield (key.end, value.end, f": {text}") if value.is_block else (value.start, value.end, text)
    if added:
        yield _addition(lines, node, added)


def _in_its_style(lines: Lines, key: _Node, node: _Node, new: Any) -> _Splice | None:
    """Text keeps its quotes or its `|`, and a list of one item to a line keeps the lines of the items that stay."""
    written = lines.text[node.start : node.end]
    if isinstance(node.event, yaml.ScalarEvent) and isinstance(new, str) and not node.event.anchor:
        text = styled(new, node.event.style, written, key.event.start_mark.column, lines.newline)
        return (node.start, node.end, text) if text else None
    if not (isinstance(node.event, yaml.SequenceStartEvent) and node.is_block and isinstance(new, list) and new):
        return None
    if not all(isinstance(each.event, yaml.ScalarEvent) and not each.event.anchor for each in node.children):
        return None
    # Each item takes along the comments above it and beside it.
    ends = [lines.line_end(key.end), *(lines.line_end(each.end) for each in node.children)]
    old = {each.event.value: lines.text[ends[at] : ends[at + 1]] for at, each in enumerate(node.children)}
    first = node.children[0]
    dash = lines.newline + lines.text[lines.starts[first.event.start_mark.line] : first.start]
    return ends[0], ends[-1], "".join(old.pop(str(item), "") or dash + inline(item) for item in new)


def _addition(lines: Lines, node: _Node, added: dict[str, Any]) -> _Splice:
    if not node.is_block:
        at = node.children[-1].end if node.children else node.end - 1
        return at, at, ", " * bool(node.children) + inline(added)[1:-1]
    indent = " " * node.children[0].event.start_mark.column
    new = [indent + line for line in dump(added).splitlines()]
    if lines.starts_line(node.end):
        return node.end, node.end, "".join(line + lines.newline for line in new)
    at = lines.line_end(node.end)
    return at, at, "".join(lines.newline + line for line in new)
