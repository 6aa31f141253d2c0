"""Rows as JSON:API documents: filters, pages, includes and sparse fields."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from storeplan_sandbox.apple import additions
from storeplan_sandbox.apple.query import Query, cursor
from storeplan_sandbox.apple.rules import RULES
from storeplan_sandbox.apple.store import AppleStore, Row
from storeplan_sandbox.apple.table import TYPES, WRITE_ONLY, wire_name
from storeplan_sandbox.wire import Call, Json

INCLUDED_DEFAULT = 10

# codemagic-cli-tools spells booleans like this in its filters.
_PYTHON_FLAGS = ("True", "False")
# It also cannot read a certificate that lacks this attribute.
_SHOWN_AS_NULL = "csrContent"


class Renderer:
    """Builds one answer."""

    def __init__(self, store: AppleStore, call: Call, query: Query) -> None:
        self._store = store
        self._call = call
        self._query = query
        self._included: dict[tuple[str, str], Json] = {}

    def related(self, row: Row, name: str, filtered: bool = False) -> Sequence[Row]:
        """A relationship as this caller sees it."""
        rel = TYPES[row.type].rels[name]
        filters = self._query.filters if filtered else {}
        if _generated(rel.target) and rel.many:
            return RULES[row.type].generate(self._store, row, name, filters)
        rows = RULES[row.type].related(self._store, row, name)
        if rel.many and not self._call.console:
            rows = self._store.listed(rows)
        if filtered:
            rows = self.selected(rows)
        return rows[::-1] if rel.newest_first else rows

    def selected(self, rows: list[Row]) -> list[Row]:
        """Filtered and sorted as the query asks."""
        rows = [row for row in rows if self._passes(row)]
        for key in reversed(self._query.sort):
            name = key.removeprefix("-")
            rows.sort(key=lambda row: _rank(row.id if name == "id" else row[name]), reverse=key.startswith("-"))
        return rows

    def single(self, row: Row | None, ids_only: bool = False) -> Json:
        return self._document(None if row is None else self._primary(row, ids_only))

    def page(self, rows: Sequence[Row], ids_only: bool = False) -> Json:
        query = self._query
        cap = None if self._call.console else self._store.settings.page_size
        limit = min(query.limit, cap or query.limit)
        end = query.offset + limit
        document = self._document([self._primary(row, ids_only) for row in rows[query.offset : end]])
        paging = self._paging(rows, limit)
        if end < len(rows):
            paging["nextCursor"] = cursor(end)
            document["links"]["next"] = self._url({**self._call.query, "cursor": cursor(end)})
        return document | {"meta": {"paging": paging}}

    def _paging(self, rows: Sequence[Row], limit: int) -> Json:
        return ({"total": len(rows)} if self._store.settings.paging_totals else {}) | {"limit": limit}

    def _url(self, query: dict[str, str]) -> str:
        return self._call.origin + self._call.path + (f"?{urlencode(query)}" if query else "")

    def _document(self, data: Json | list[Json] | None) -> Json:
        document: Json = {"data": data, "links": {"self": self._url(dict(self._call.query))}}
        if self._included:
            document["included"] = list(self._included.values())
        return document

    def _passes(self, row: Row) -> bool:
        for name, wanted in self._query.filters.items():
            found = self._values(row, TYPES[row.type].filter_paths.get(name, name))
            # Every bundle id reads as UNIVERSAL, and clients find it under the platform that they made it for.
            if name == "platform" and "UNIVERSAL" in found:
                continue
            if name in TYPES[row.type].loose_filters:
                if not any(part.casefold() in value.casefold() for part in wanted for value in found):
                    return False
            elif {*wanted, *(value.lower() for value in wanted if value in _PYTHON_FLAGS)}.isdisjoint(found):
                return False
        return all(self._exists(row, name) == wanted for name, wanted in self._query.exists.items())

    def _exists(self, row: Row, name: str) -> bool:
        if name in TYPES[row.type].rels:
            return bool(self.related(row, name))
        return RULES[row.type].show(self._store, row, self._call).get(name) is not None

    def _values(self, row: Row, name: str) -> list[str]:
        head, _, rest = name.partition(".")
        if head in TYPES[row.type].rels:
            return [value for other in self.related(row, head) for value in self._values(other, rest or "id")]
        value = row.id if name == "id" else RULES[row.type].show(self._store, row, self._call).get(name)
        if isinstance(value, dict):
            # An upload's state is an object, with the state inside it.
            value = value[name]
        return value if isinstance(value, list) else [str(value).lower() if isinstance(value, bool) else str(value)]

    def _primary(self, row: Row, ids_only: bool) -> Json:
        if ids_only:
            return _linkage(row)
        return self._resource(row, {name: self._include(row, name) for name in self._query.include})

    def _include(self, row: Row, name: str) -> Json:
        rows = self.related(row, name)
        linkage: Json
        rel = TYPES[row.type].rels[name]
        if rel.many:
            limit = self._query.limits.get(name, INCLUDED_DEFAULT)
            linkage = {"meta": {"paging": self._paging(rows, limit)}}
            if name not in self._query.limits and len(rows) > limit and not _generated(rel.target):
                # With no limit given, Apple includes any ten. Our ids are random, so sorting by them does the same.
                rows = sorted(rows, key=lambda other: other.id)
            rows = rows[:limit]
            linkage["data"] = [_linkage(other) for other in rows]
        else:
            linkage = {"data": _linkage(rows[0]) if rows else None}
        for other in rows:
            if (other.type, other.id) not in self._included:
                self._included[other.type, other.id] = self._resource(other, {})
        return linkage

    def _resource(self, row: Row, linkages: dict[str, Json]) -> Json:
        kind = additions.type_named(row.type, self._store.settings)
        url = f"{self._call.origin}/{kind.version}/{wire_name(row.type)}/{row.id}"
        fields = self._query.fields.get(wire_name(row.type))
        shown = RULES[row.type].show(self._store, row, self._call)
        readable = (name for name in kind.attrs if name not in WRITE_ONLY or name == _SHOWN_AS_NULL)
        attributes = {name: shown.get(name) for name in readable if not fields or name in fields}
        relationships = {}
        for name, rel in kind.rels.items():
            if (rel.routed or name in linkages) and (not fields or name in fields):
                links = {"self": f"{url}/relationships/{name}"} if rel.verbs else {}
                links["related"] = f"{url}/{name}"
                relationships[name] = linkages.get(name, {}) | ({"links": links} if rel.routed else {})
        resource = _linkage(row) | ({"attributes": attributes} if kind.attrs else {}) | {"links": {"self": url}}
        return resource | {"relationships": relationships} if relationships else resource


def _generated(type_name: str) -> bool:
    return type_name in TYPES and TYPES[type_name].generated


def _linkage(row: Row) -> Json:
    return {"type": wire_name(row.type), "id": row.id}


def _rank(value: Any) -> tuple[bool, Any]:
    return value is not None, value
