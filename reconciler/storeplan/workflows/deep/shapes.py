"""Which fields the code reads from a store's answers, and what it finds there. Names and types, never content."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from storeplan.core.assumptions import Assumptions, Vocabulary
from storeplan.core.text import counted
from storeplan.core.want import Json
from storeplan.transport.redaction import redact

ABSENT = "absent"
_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "list", type(None): "null"}
_NAME = re.compile(r"[a-z]\w{0,79}", re.ASCII)
_TERM = re.compile(r"[\w-]{1,60}|[A-Z]{2,3} [A-Z]{3}", re.ASCII)
_MOST_TERMS = 20


class Oddity(NamedTuple):
    """A difference between a store and what is assumed of it. Fit for a public report."""

    check: str
    place: str
    detail: str


def type_of(value: Json) -> str:
    return _TYPES.get(type(value), "object")


class Shapes:
    def __init__(self, assumptions: Assumptions) -> None:
        self._assumptions = assumptions
        self._vocabularies = cache(self._for_place)
        self._unknown: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self.read: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        self.checked: Counter[str] = Counter()  # How many values were looked up, by vocabulary.
        self.last = ""  # The field that was read last, which is the likeliest cause of an error that follows.
        self.content: set[str] = set()  # Words that are somebody's data, so that no path or place shows them.

    def watch(self, value: Json, place: str) -> Json:
        """The same document, whose objects note each field that is asked of them."""
        if isinstance(value, list):
            return [self.watch(each, place if place.endswith("[]") else f"{place}[]") for each in value]
        sort_key = self._assumptions.sort_key
        if isinstance(value, dict) and isinstance(sort := value.get(sort_key), str) and _NAME.fullmatch(sort):
            place = sort
        for vocabulary in self._vocabularies(place):
            self._look_up(vocabulary, place, value)
        if not isinstance(value, dict):
            self.hide(value)
            return value
        parts = {
            key: each if key == sort_key else self.watch(each, f"{place}.{_shown(key)}") for key, each in value.items()
        }
        return _Watched(parts, self, place)

    def hide(self, value: Json) -> None:
        """Notes the words in a value as somebody's data, so that the report never shows them in a path."""
        if isinstance(value, dict | list | tuple):
            for each in value.values() if isinstance(value, dict) else value:
                self.hide(each)
        elif isinstance(value, str) and len(value) <= 100:
            is_address = "//" in value or value.startswith("/")
            if not is_address:
                self.content.update(re.split("[/:]", value))

    def note(self, place: str, name: object, found: str) -> None:
        self.read[place][_shown(name)][found] += 1
        self.last = f"{place}.{_shown(name)} ({found})"

    def oddities(self) -> Iterator[Oddity]:
        for (label, place), terms in self._unknown.items():
            more = f" and {len(terms) - _MOST_TERMS} more" if len(terms) > _MOST_TERMS else ""
            yield Oddity(f"unknown {label}", place, ", ".join(sorted(terms)[:_MOST_TERMS]) + more)
        complete = self._assumptions.complete
        for place, fields in self.read.items():
            for name, found in fields.items():
                if found.keys() == {ABSENT} and re.fullmatch(complete, f"{place}.{name}"):
                    detail = f"read {counted(found[ABSENT], 'time')}, and never there"
                    yield Oddity("missing field", f"{place}.{name}", detail)
                # JSON:API links to one thing and to many under the same name.
                if len(types := found.keys() - {ABSENT, "null"}) > 1 and name not in ("*", "data"):
                    yield Oddity("mixed types", f"{place}.{name}", " and ".join(sorted(types)))

    def _for_place(self, place: str) -> list[Vocabulary]:
        return [each for each in self._assumptions.vocabularies if re.search(rf"(^|\.)({each.where})(\[\])?$", place)]

    def _look_up(self, vocabulary: Vocabulary, place: str, found: Json) -> None:
        try:
            value = None if found is None else vocabulary.value(found)
        except (LookupError, TypeError, AttributeError):
            return  # The code that reads this place says what it lacks.
        if value is None:
            return
        self.checked[vocabulary.label] += 1
        if isinstance(value, dict) or value not in vocabulary.known:
            is_term = isinstance(value, str) and _TERM.fullmatch(value)
            self._unknown[vocabulary.label, place][redact(value) if is_term else f"({type_of(value)})"] += 1


def _shown(key: object) -> str:
    """Any other key is data, such as a territory in a table of prices."""
    return key if isinstance(key, str) and _NAME.fullmatch(key) else "*"


class _Watched(dict[str, Json]):
    __slots__ = ("_place", "_shapes")

    def __init__(self, parts: dict[str, Json], shapes: Shapes, place: str) -> None:
        super().__init__(parts)
        self._shapes, self._place = shapes, place

    def __getitem__(self, key: str) -> Json:
        self._note(key)
        return super().__getitem__(key)

    def get(self, key: str, default: Json = None) -> Json:
        self._note(key)
        return super().get(key, default)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def _note(self, key: str) -> None:
        self._shapes.note(self._place, key, type_of(super().get(key)) if key in self else ABSENT)
