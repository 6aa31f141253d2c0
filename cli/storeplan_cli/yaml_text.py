"""Writes YAML that people can read and that storeplan's parser reads back exactly."""

import re
from typing import Any

import yaml

from storeplan.api import Diagnostics, Origin, bad_input
from storeplan.manifest.parse import Parser

_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    # Only double quotes keep every kind of line break. PyYAML itself quotes whatever looks like another type.
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, '"' if _BREAK.search(text) else None)


def _list(dumper: _Dumper, items: list[Any]) -> yaml.Node:
    words = all(isinstance(item, str) and "/" not in item for item in items)
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, words)


def _mapping(dumper: _Dumper, entries: dict[str, Any]) -> yaml.Node:
    return dumper.represent_mapping("tag:yaml.org,2002:map", entries, list(entries) in (["file"], ["env"]))


_Dumper.add_representer(str, _text)
_Dumper.add_representer(list, _list)
_Dumper.add_representer(dict, _mapping)
_Dumper.add_multi_representer(list, _list)
_Dumper.add_multi_representer(dict, _mapping)
_Dumper.add_representer(tuple, lambda dumper, items: dumper.represent_sequence("tag:yaml.org,2002:seq", items, True))


class Lines:
    """Turns the parser's lines and columns into places in the text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.starts = [0, *(match.end() for match in _BREAK.finditer(text))]
        self.newline = "\r\n" if "\r\n" in text else "\n"

    def offset(self, mark: Any) -> int:
        return int(self.starts[mark.line] + mark.column) if mark.line < len(self.starts) else len(self.text)

    def starts_line(self, offset: int) -> bool:
        return bool(_BREAK.match(self.text, offset - 1))

    def line_end(self, offset: int) -> int:
        return match.start() if (match := _BREAK.search(self.text, offset)) else len(self.text)


def dump(tree: dict[str, Any] | tuple[Any]) -> str:
    return yaml.dump(tree, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**30)


def inline(value: Any) -> str:
    """On one line, in a form that may stand anywhere, also between braces."""
    return dump((value,)).strip()[1:-1]


def styled(text: str, style: str | None, old: str, column: int, newline: str) -> str | None:
    """The text in the style of the scalar `old`, whose key is at `column`. None if that style cannot hold it."""
    if style in ("|", ">"):
        if text != text.strip() or not text.replace("\n", "").isprintable() or (style == ">" and "\n" in text):
            return None
        head, *body = _BREAK.split(old)
        indent = next((line[: -len(line.lstrip(" "))] for line in body if line.strip()), " " * (column + 2))
        rows = [indent + line if line else "" for line in text.split("\n")]
        return newline.join([head, *rows]) + old[len(old.rstrip()) :]
    if style in ("'", '"') and not _BREAK.search(text):
        return yaml.dump(text, default_style=style, allow_unicode=True, width=2**30).strip()
    return None


def with_include(text: str, name: str, file: str) -> str:
    """A manifest's text with `name` added to its `include`, and nothing else touched."""
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    text = text.removeprefix(mark)
    edited = _inserted(text, name)
    before, after = (Parser(Diagnostics()).parse(each, file) for each in (text, edited))
    if [item for item, _ in after.listed("include")] != [name, *(item for item, _ in before.listed("include"))] or (
        after | {"include": None} != before | {"include": None}
    ):
        remedy = "Write it as a plain list, such as `include: []`, and run this again."
        raise bad_input("cannot-extend", "No file can be added to this manifest's `include`.", Origin(file), remedy)
    return mark + edited


def _inserted(text: str, name: str) -> str:
    root: Any = yaml.compose(text, yaml.CSafeLoader)
    lines = Lines(text)
    starts, newline, offset = lines.starts, lines.newline, lines.offset

    def insert(mark: Any, addition: str) -> str:
        return text[: offset(mark)] + addition + text[offset(mark) :]

    keys = [key for key, _ in root.value]
    value = next((value for key, value in root.value if key.value == "include"), None)
    if value is None:
        # At the end of `format`'s line, so that no comment is parted from its key.
        first = keys[0].start_mark
        if root.flow_style:
            return insert(first, f"include: [{name}], ")
        if keys[0].value == "format" and first.line + 1 < len(starts) and root.value[0][1].end_mark.line == first.line:
            at = starts[first.line + 1]
            return f"{text[:at]}{' ' * first.column}include: [{name}]{newline}{text[at:]}"
        return insert(first, f"include: [{name}]{newline}{' ' * first.column}")
    start, end = offset(value.start_mark), offset(value.end_mark)
    if not isinstance(value, yaml.SequenceNode):
        return f"{text[:start]}[{name}, {text[start:end]}]{text[end:]}"
    if value.flow_style:
        return f"{text[: start + 1]}{name}{', ' if value.value else ''}{text[start + 1 :]}"
    return insert(value.start_mark, f"- {name}{newline}{' ' * value.start_mark.column}")
