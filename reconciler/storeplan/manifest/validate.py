"""Checks a tree against the manifest schema, in words that people can act on."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import jsonschema_rs

import storeplan_schemas
from storeplan.core.diagnostic import Diagnostic, Diagnostics, Origin, did_you_mean
from storeplan.manifest.tree import Map, Seq

if TYPE_CHECKING:
    from jsonschema import ValidationError

_TYPES = {
    "string": "text",
    "integer": "a whole number",
    "boolean": "true or false",
    "null": "null",
    "array": "a list",
    "object": "a mapping",
}
_Path = Sequence[str | int]
_MOST_REPEATS = 20_000  # Aliases and templates can repeat one fault a million times.


@cache
def _fast() -> Any:
    return jsonschema_rs.validator_for(storeplan_schemas.load("manifest"))


def validated(root: Map, found: Diagnostics) -> Map:
    """The tree without its faulty entries, so that later checks can still look at all the rest."""
    if _fast().is_valid(root):
        return root
    # Two hundred times slower, but its errors say more; only a faulty manifest pays for it.
    from jsonschema import Draft202012Validator

    faulty: dict[Any, Any] = {}
    errors = Draft202012Validator(storeplan_schemas.load("manifest")).iter_errors(_suspect(root))
    for count, (path, diagnostic) in enumerate(each for error in errors for each in _explain(error, root)):
        if count == _MOST_REPEATS:
            raise found.given_up()
        found.extend([diagnostic])
        _mark(faulty, path)
    cleaned: Map = _without(root, faulty)
    return cleaned


def _suspect(root: Map) -> Map:
    """The tree without its sound apps, so that one slip in a large fleet is explained at once."""
    sound = [name for name, app in root.child("apps").items() if _fast().is_valid({"format": 1, "apps": {name: app}})]
    suspect: Map = _without(root, {"apps": dict.fromkeys(sound)}) if sound else root
    return suspect


def _explain(error: "ValidationError", root: Map) -> Iterator[tuple[_Path, Diagnostic]]:
    path = list(error.absolute_path)
    schema: Any = error.schema
    value: Any = error.instance
    if error.validator == "additionalProperties":
        known = schema.get("properties", {})
        for key in value:
            if key not in known and not any(re.search(each, key) for each in schema.get("patternProperties", ())):
                remedy = did_you_mean(key, known, f"The keys allowed here are {', '.join(known)}.")
                yield [*path, key], Diagnostic("unknown-key", f"`{key}` is not a known key.", value.at[key], remedy)
        if "required" in schema:
            yield path, _invalid(f"{_name(path)} is not written as expected.", root, path, schema)
        return
    if list(error.relative_schema_path)[-2:-1] == ["propertyNames"]:
        yield [*path, value], _invalid(f"`{value}` cannot be used as a name here.", root, [*path, value], schema)
    elif error.validator == "enum":
        options = [option for option in schema["enum"] if isinstance(option, str)]
        remedy = did_you_mean(str(value), options, f"Use one of {', '.join(options)}.")
        yield path, Diagnostic("bad-value", f"{_name(path)} has a value that is not allowed.", _at(root, path), remedy)
    elif error.validator == "type":
        types = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
        words = [_TYPES[each] for each in types if each != "integer" or "string" not in types]
        yield path, _invalid(f"{_name(path)} must be {' or '.join(words)}.", root, path, schema)
    else:
        # The value is never echoed: it could be a password written where a reference belongs.
        yield path, _invalid(f"{_name(path)} is not written as expected.", root, path, schema)


def _invalid(message: str, root: Map, path: _Path, schema: dict[str, Any]) -> Diagnostic:
    return Diagnostic("bad-value", message, _at(root, path), schema.get("description", ""))


def _name(path: _Path) -> str:
    key = next(part for part in reversed(path) if isinstance(part, str))
    return f"`{key}`" if isinstance(path[-1], str) else f"This item of `{key}`"


def _at(root: Map, path: _Path) -> Origin:
    node: Any = root
    for part in path[:-1]:
        node = node[part]
    origin: Origin = node.at[path[-1]]
    return origin


def _mark(faulty: dict[Any, Any], path: _Path) -> None:
    for part in path[:-1]:
        faulty = faulty.setdefault(part, {})
        if faulty is None:
            return
    faulty[path[-1]] = None


def _without(node: Any, faulty: dict[Any, Any]) -> Any:
    """A copy, because an aliased node can be faulty in one place and right in another."""
    kept: Map | Seq = Map(node.origin) if isinstance(node, Map) else Seq(node.origin)
    if isinstance(kept, Map):
        kept.faulty = node.faulty
    for key in node if isinstance(node, Map) else range(len(node)):
        if key in faulty and faulty[key] is None:
            if isinstance(kept, Map):
                kept.faulty += (str(key),)
            continue
        value = _without(node[key], faulty[key]) if key in faulty else node[key]
        if isinstance(kept, Map):
            kept.put(str(key), value, node.at[key])
        else:
            kept.add(value, node.at[key])
    return kept
