"""JSON as a tree that remembers the line of each key."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from storeplan.api import Files, Map, Origin, bad_input, shown

_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?')
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_WHOLE = re.compile(r"([0-9]{1,18})(\.0+)?")
_MAX_BYTES = 20_000_000


def read_json(files: Files, path: Path) -> Map:
    """Lists stay plain lists. A number with a point keeps its text, so that 1.10 is not 1.1."""
    file = shown(path)
    text = files.text(path, Origin(file), _MAX_BYTES)
    try:
        tree = _placed(json.loads(text, object_pairs_hook=tuple, parse_float=str), _keys(text, file), Origin(file, 1))
    except json.JSONDecodeError as error:
        origin, remedy = Origin(file, error.lineno, error.colno), "JSON allows no comments and no trailing commas."
        raise bad_input("json-syntax", f"This is not valid JSON: {error.msg}.", origin, remedy) from None
    except (RecursionError, ValueError):
        raise bad_input("too-large", "The file nests too deeply, or has too long a number.", Origin(file)) from None
    if not isinstance(tree, Map):
        raise bad_input(
            "bad-value", "The file is not a JSON object.", Origin(file, 1), "Check that it is the right one."
        )
    return tree


def typed(node: Map, key: str, kind: type | tuple[type, ...], default: Any = None) -> Any:
    """The value under `key`. Without a `default` it has to be there, and not be empty text."""
    if node.get(key) in (None, ""):
        if default is None:
            raise bad_input("missing-key", f"`{key}` is missing or empty.", next(iter(node.at.values()), node.origin))
        return default
    if not isinstance(node[key], kind):
        raise bad_input("bad-value", f"`{key}` is not written as expected.", node.at[key])
    return node[key]


def whole(node: Map, key: str, default: int) -> int:
    """A whole number, also where it is written as text, as Google's JSON does with large ones."""
    if not (match := _WHOLE.fullmatch(str(typed(node, key, (str, int), default)))):
        raise bad_input("bad-value", f"`{key}` is not a whole number.", node.at[key])
    return int(match[1])


def objects(node: Map, key: str) -> list[Map]:
    items: list[Any] = typed(node, key, list, [])
    if not all(isinstance(item, Map) for item in items):
        raise bad_input("bad-value", f"`{key}` is not a list of objects.", node.at[key])
    return items


def _keys(text: str, file: str) -> Iterator[Origin]:
    line, position, line_start = 1, 0, 0
    for match in _STRING.finditer(text):
        if match[1]:
            line += text.count("\n", position, match.start())
            line_start = text.rfind("\n", position, match.start()) + 1 or line_start
            position = match.start()
            yield Origin(file, line, position - line_start + 1)


def _placed(value: Any, keys: Iterator[Origin], origin: Origin) -> Any:
    """Turns parsed JSON into `Map`s. `keys` has each key's place in the order of the text, which this walk follows."""
    if isinstance(value, list):
        return [_placed(item, keys, origin) for item in value]
    if isinstance(value, str) and _SURROGATE.search(value):
        raise bad_input("bad-value", "This text holds half of an emoji's escape.", origin, "Remove or complete it.")
    if not isinstance(value, tuple):
        return value
    node = Map(origin)
    for key, item in value:
        at = next(keys)
        if _placed(key, keys, at) in node:
            message = f"`{key}` is set twice, here and on line {node.at[key].line}."
            raise bad_input("duplicate-key", message, at, "Keep one of them.")
        node.put(key, _placed(item, keys, at), at)
    return node
