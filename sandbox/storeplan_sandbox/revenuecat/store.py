"""The one project that the sandbox's key belongs to."""

from dataclasses import dataclass, field

from storeplan_sandbox.conditions import Conditions
from storeplan_sandbox.revenuecat.table import PREFIXES, STORES
from storeplan_sandbox.wire import Json

PROJECT = {"object": "project", "id": "proj5a4db0c5", "name": "Sandbox", "created_at": 1_700_000_000_000}
PARENTS = {"product": "app", "package": "offering"}


@dataclass(eq=False)
class ProjectRow:
    kind: str
    id: str
    attrs: Json
    created_at: int
    # Lists leave the row out until then.
    listed_at: float
    # The id of a product's app, or of a package's offering.
    parent: str = ""
    # The ids of attached products, each with its eligibility criteria.
    products: dict[str, str] = field(default_factory=dict)

    @property
    def key(self) -> str:
        """What a person knows it by, within its parent."""
        if self.kind == "app":
            store = self.attrs["type"]
            return f"{store}:{self.attrs[store][STORES[store]]}"
        return str(self.attrs["store_identifier" if self.kind == "product" else "lookup_key"])


class RevenueCatStore:
    def __init__(self, conditions: Conditions) -> None:
        self.conditions = conditions
        self.rows: dict[str, dict[str, ProjectRow]] = {kind: {} for kind in PREFIXES}

    def under(self, kind: str, parent: str = "") -> list[ProjectRow]:
        """Oldest first, and regardless of lag. With no parent, all of that kind."""
        return [row for row in self.rows[kind].values() if parent in ("", row.parent)]

    def remove(self, row: ProjectRow) -> None:
        for kind in PARENTS:
            for child in self.under(kind, row.id):
                self.remove(child)
        for holder in (*self.under("entitlement"), *self.under("package")):
            holder.products.pop(row.id, None)
        del self.rows[row.kind][row.id]

    def describe(self) -> Json:
        return {f"{kind}s": self._described(kind) for kind in PREFIXES if kind != "package"}

    def _described(self, kind: str, parent: str = "") -> list[Json]:
        """Sorted by key, so that the order of the writes does not show."""
        described = []
        for row in sorted(self.under(kind, parent), key=self._full_key):
            plain = {"id": row.id} | row.attrs
            if kind == "product":
                plain["app"] = self._full_key(row)[0]
            elif kind == "offering":
                plain["packages"] = self._described("package", row.id)
            elif kind != "app":
                links = sorted((*self._full_key(self.rows["product"][key]), how) for key, how in row.products.items())
                names = ["app", "store_identifier"]
                if kind == "package":
                    names.append("eligibility_criteria")
                plain["products"] = [dict(zip(names, link, strict=False)) for link in links]
            described.append(plain)
        return described

    def _full_key(self, row: ProjectRow) -> tuple[str, str]:
        return self.rows[PARENTS[row.kind]][row.parent].key if row.parent else "", row.key

    def dump(self) -> list[Json]:
        return [vars(row) for rows in self.rows.values() for row in rows.values()]

    def load(self, saved: list[Json]) -> None:
        for row in saved:
            self.rows[row["kind"]][row["id"]] = ProjectRow(**row)
