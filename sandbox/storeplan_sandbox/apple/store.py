"""Apple's resources as a graph of rows, indexed by their links."""

import secrets
import uuid
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from storeplan_sandbox.apple import money, points, values
from storeplan_sandbox.apple.table import TYPES
from storeplan_sandbox.conditions import Conditions
from storeplan_sandbox.files import Blobs
from storeplan_sandbox.settings import Settings
from storeplan_sandbox.wire import Json

# The same in every sandbox, so never saved.
_FIXED = ("appCategories", "territories")


@dataclass(eq=False)
class Row:
    type: str
    attrs: Json
    # To-one links, by relationship name. Children link to their parent, never the other way.
    links: dict[str, str] = field(default_factory=dict)
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    # Lists leave the row out until then.
    listed_at: float = 0
    # What the store knows and the API does not show. "parts" maps an upload's parts to their blobs.
    hidden: Json = field(default_factory=dict)

    def __getitem__(self, name: str) -> Any:
        return self.attrs.get(name)


def instant(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


def point_row(type_name: str, point: points.Point) -> Row:
    return Row(type_name, point.amounts(), {"territory": point.territory, "app": point.owner}, point.id)


class AppleStore:
    def __init__(self, conditions: Conditions, blobs: Blobs) -> None:
        self.conditions = conditions
        self.blobs = blobs
        self.rows: defaultdict[str, dict[str, Row]] = defaultdict(dict)
        self._linking: dict[tuple[str, str, str], dict[str, Row]] = {}
        self.locales = set(values.LOCALES)
        # Case-folded names that other accounts' apps have, each with its locale.
        self.taken_names: set[tuple[str, str]] = set()
        # Every product id that the account has ever had.
        self.spent_ids: set[str] = set()
        # How far every other currency has moved against the dollar.
        self.rate_shift = 1.0
        # By territory, in the order of their codes.
        self.currencies: dict[str, str] = {}
        self.set_currencies(money.CURRENCY_OF)
        for category in values.CATEGORIES:
            attrs = {"platforms": ["IOS"] if category == "STICKERS" else list(values.PLATFORMS)}
            self.add(Row("appCategories", attrs, id=category))
            for name in values.SUBCATEGORIES.get(category, ()):
                self.add(Row("appCategories", attrs, {"parent": category}, id=f"{category}_{name}"))

    @property
    def settings(self) -> Settings:
        return self.conditions.settings

    def set_currencies(self, currencies: Mapping[str, str]) -> None:
        """A territory that is not known yet is added."""
        self.currencies = dict(sorted({**self.currencies, **currencies}.items()))
        self.rows["territories"] = {
            territory: Row("territories", {"currency": currency}, id=territory)
            for territory, currency in self.currencies.items()
        }

    def equalized(self, point: points.Point, territory: str) -> points.Point:
        return point.equalized(territory, self.currencies[territory], self.rate_shift)

    def timestamp(self) -> str:
        return instant(self.conditions.now())

    def today(self) -> str:
        """Prices and offers go by the date in Cupertino."""
        return datetime.fromtimestamp(self.conditions.now(), ZoneInfo("America/Los_Angeles")).date().isoformat()

    def days_ahead(self, days: int) -> str:
        return date.fromordinal(date.fromisoformat(self.today()).toordinal() + days).isoformat()

    def fresh_id(self) -> str:
        """The number that an app, product or group has in place of a UUID."""
        while True:
            chosen = str(6 * 10**9 + secrets.randbelow(10**9))
            if not any(chosen in table for table in self.rows.values()):
                return chosen

    def find(self, type_name: str, row_id: str) -> Row | None:
        if type_name not in points.OWNERS:
            return self.rows[type_name].get(row_id)
        point = points.parse(type_name, row_id)
        if point is None or point.owner not in self.rows[points.OWNERS[type_name]]:
            return None
        return point_row(type_name, point) if self.currencies.get(point.territory) == point.currency else None

    def add(self, row: Row) -> Row:
        self.rows[row.type][row.id] = row
        self._index(row)
        return row

    def remove(self, row: Row) -> None:
        for child in self.children(row):
            self.remove(child)
        self._unindex(row)
        del self.rows[row.type][row.id]

    def attach(self, owner: Row, name: str, children: list[Row], replace: bool = False) -> None:
        if replace:
            for old in self.related(owner, name):
                self.remove(old)
        for child in children:
            child.links[str(TYPES[owner.type].rels[name].via)] = owner.id
            self.add(child)

    def move_last(self, row: Row) -> None:
        """Moves it in the table as well as in the index, because a restart rebuilds the index from the table."""
        self._unindex(row)
        self.add(self.rows[row.type].pop(row.id))

    def relink(self, row: Row, name: str, target: str | None) -> None:
        if name in row.links:
            del self._linking[row.type, name, row.links.pop(name)][row.id]
        if target is not None:
            row.links[name] = target
            self._index(row)

    def _index(self, row: Row) -> None:
        for name, target in row.links.items():
            self._linking.setdefault((row.type, name, target), {})[row.id] = row

    def _unindex(self, row: Row) -> None:
        for name, target in row.links.items():
            del self._linking[row.type, name, target][row.id]

    def related(self, row: Row, name: str) -> list[Row]:
        """Oldest first, and regardless of lag."""
        rel = TYPES[row.type].rels[name]
        if rel.via:
            return list(self._linking.get((rel.target, rel.via, row.id), {}).values())
        if rel.held:
            return [member for each in row.hidden.get(name, ()) if (member := self.find(rel.target, each))]
        if rel.inverse and rel.many:
            return [other for other in self.rows[rel.target].values() if row.id in other.hidden.get(rel.inverse, ())]
        if rel.inverse:
            return list(self._linking.get((rel.target, rel.inverse, row.id), {}).values())
        found = self.find(rel.target, row.links[name]) if name in row.links else None
        return [found] if found else []

    def one(self, row: Row, *names: str) -> Row:
        """Follows to-one relationships that are sure to be set."""
        for name in names:
            row = self.related(row, name)[0]
        return row

    def children(self, row: Row) -> list[Row]:
        return [child for name, rel in TYPES[row.type].rels.items() if rel.via for child in self.related(row, name)]

    def copy_children(self, source: Row, target: Row) -> None:
        """Copies everything below `source` to below `target`, under new ids that lag as `target` does."""
        for name, rel in TYPES[source.type].rels.items():
            if rel.via is None:
                continue
            for child in self.related(source, name):
                links = child.links | {rel.via: target.id}
                copy = Row(child.type, dict(child.attrs), links, listed_at=target.listed_at)
                copy.hidden = {key: dict(value) if key == "parts" else value for key, value in child.hidden.items()}
                self.copy_children(child, self.add(copy))

    def listed(self, rows: list[Row]) -> list[Row]:
        if not self.settings.list_lag:
            return rows
        now = self.conditions.now()
        return [row for row in rows if row.listed_at <= now]

    def digests(self) -> set[str]:
        rows = (row for table in self.rows.values() for row in table.values())
        return {digest for row in rows for digest in row.hidden.get("parts", {}).values()}

    def dump(self) -> Json:
        tables = (table for name, table in self.rows.items() if name not in _FIXED)
        return {
            "rows": [vars(row) for table in tables for row in table.values()],
            "locales": sorted(self.locales - set(values.LOCALES)),
            "taken_names": sorted(self.taken_names),
            "spent_ids": sorted(self.spent_ids),
            "rate_shift": self.rate_shift,
            "currencies": dict(self.currencies.items() - money.CURRENCY_OF.items()),
        }

    def load(self, saved: Json) -> None:
        for row in saved["rows"]:
            self.add(Row(**row))
        self.locales.update(saved["locales"])
        self.taken_names.update((name, locale) for name, locale in saved["taken_names"])
        self.spent_ids.update(saved.get("spent_ids", ()))
        self.rate_shift = saved.get("rate_shift", 1.0)
        self.set_currencies(saved.get("currencies", {}))
