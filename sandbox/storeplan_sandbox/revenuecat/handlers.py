"""One handler for each action in the table, and the rules that objects must keep."""

import json
import secrets
from dataclasses import dataclass, replace

from storeplan_sandbox.revenuecat import errors
from storeplan_sandbox.revenuecat.render import ProjectRenderer
from storeplan_sandbox.revenuecat.store import PARENTS, PROJECT, ProjectRow, RevenueCatStore
from storeplan_sandbox.revenuecat.table import METADATA_MAX, PREFIXES, STORES
from storeplan_sandbox.wire import Call, Json

_DEFAULTS: dict[str, Json] = {"product": {"display_name": None}, "offering": {"is_current": False, "metadata": None}}
# A product's app is its parent, and the other two mean something only in the Test Store.
_NOT_KEPT = ("app_id", "title", "subscription")


@dataclass(frozen=True, slots=True)
class ProjectHandlers:
    """Made for one request, whose path, query and body have already passed the table."""

    store: RevenueCatStore
    call: Call
    kind: str
    path: dict[str, str]
    body: Json
    expand: list[str]

    @property
    def _render(self) -> ProjectRenderer:
        return ProjectRenderer(self.store, self.call)

    @property
    def _row(self) -> ProjectRow:
        return self._find(self.kind, self.path[f"{self.kind}_id"])

    def _find(self, kind: str, row_id: str) -> ProjectRow:
        if row_id not in self.store.rows[kind]:
            raise errors.refusal(404, f"The {kind} was not found.")
        return self.store.rows[kind][row_id]

    def _parent(self, named: Json) -> str:
        kind = PARENTS.get(self.kind, "")
        return self._find(kind, named[f"{kind}_id"]).id if f"{kind}_id" in named else ""

    def projects(self) -> Json:
        return self._render.listing([] if "starting_after" in self.call.query else [PROJECT], self.call.path)

    def page(self) -> Json:
        render, rows = self._render, self.store.under(self.kind, self._parent({**self.call.query, **self.path}))
        return render.page(rows, lambda row: render.one(row, self.expand), self.call.path, self.call.pairs)

    def get(self) -> Json:
        return self._render.one(self._row, self.expand)

    def linked(self) -> Json:
        return self._render.linked(self._row, self.call.path, self.call.pairs)

    def create(self) -> Json:
        settings, now = self.store.conditions.settings, self.store.conditions.now()
        parent = self._parent(self.body | self.path)
        attrs = _DEFAULTS.get(self.kind, {}) | {name: self.body[name] for name in self.body if name not in _NOT_KEPT}
        if self.kind == "package":
            attrs["position"] = self._new_position(parent, attrs.get("position"))
        exact_type = self.kind == "product" and attrs["type"] in ("consumable", "non_consumable")
        if exact_type and settings.revenuecat_one_time_only and not self.call.console:
            raise errors.refusal(400, f"'{attrs['type']}' is not a type of product for this store", param="type")
        if self.kind == "offering" and settings.revenuecat_first_offering_is_current:
            attrs["is_current"] = not self.store.rows["offering"]
        listed_at = 0 if self.call.console else now + settings.list_lag
        row_id = PREFIXES[self.kind] + secrets.token_hex(5)
        return self._keep(ProjectRow(self.kind, row_id, attrs, int(now * 1000), listed_at, parent))

    def _new_position(self, offering: str, asked: int | None) -> int | None:
        settings = self.store.conditions.settings
        if asked is None and self.call.console and settings.revenuecat_null_positions:
            return None
        if asked is not None and settings.revenuecat_keeps_position:
            return asked
        return 1 + max((row.attrs["position"] or 0 for row in self.store.under("package", offering)), default=0)

    def update(self) -> Json:
        row = self._row
        stores = {store: row.attrs.get(store, {}) | self.body[store] for store in STORES if store in self.body}
        answer = self._keep(replace(row, attrs=row.attrs | self.body | stores))
        if self.body.get("is_current") and self.store.conditions.settings.revenuecat_clears_current:
            for other in self.store.under("offering"):
                other.attrs["is_current"] = other.id == row.id
        return answer

    def delete(self) -> Json:
        row = self._row
        self.store.remove(row)
        return {"object": row.kind, "id": row.id, "deleted_at": int(self.store.conditions.now() * 1000)}

    def attach(self) -> Json:
        row, settings = self._row, self.store.conditions.settings
        wanted = dict.fromkeys(self.body.get("product_ids", ()), "all")
        wanted |= {link["product_id"]: link["eligibility_criteria"] for link in self.body.get("products", ())}
        if settings.revenuecat_attach == "once" and wanted.keys() & row.products.keys():
            raise errors.refusal(409, "A product is already attached.")
        replaces = settings.revenuecat_attach == "replace" and not self.call.console
        links = wanted if replaces else row.products | wanted
        by_app: dict[str, list[str]] = {}
        for product_id, criteria in links.items():
            by_app.setdefault(self._find("product", product_id).parent, []).append(criteria)
        overlap = any(
            len(held) > 1 and sorted(held) != ["google_sdk_ge_6", "google_sdk_lt_6"] for held in by_app.values()
        )
        if row.kind == "package" and overlap and settings.revenuecat_second_product == "refuse":
            raise errors.refusal(422, "A package can hold only one product of an app for each eligibility range.")
        row.products = links
        return self._render.one(row)

    def detach(self) -> Json:
        row = self._row
        for product in [self._find("product", product_id) for product_id in self.body["product_ids"]]:
            row.products.pop(product.id, None)
        return self._render.one(row)

    def _keep(self, row: ProjectRow) -> Json:
        if row.kind == "app":
            _keep_only_the_store_id(row.attrs)
        elif row.kind == "product" and not self.call.console:
            # Products from before 2023 have bare ids. The console can still make one, to stand in for those.
            _check_identifier(row, self.store.rows["app"][row.parent])
        if len(json.dumps(row.attrs.get("metadata"), ensure_ascii=False, separators=(",", ":"))) > METADATA_MAX:
            raise errors.refusal(400, f"metadata is longer than {METADATA_MAX} characters", param="metadata")
        self._check_unique(row)
        self.store.rows[row.kind][row.id] = row
        return self._render.one(row)

    def _check_unique(self, row: ProjectRow) -> None:
        settings, name = self.store.conditions.settings, row.attrs.get("display_name")
        others = [other for other in self.store.under(row.kind, row.parent) if other.id != row.id]
        if settings.revenuecat_duplicates not in ("all", f"{row.kind}s") and row.key in (each.key for each in others):
            raise errors.refusal(409, f"There is already another {row.kind} with the same identifier.")
        if settings.revenuecat_unique_names and name and name in (each.attrs["display_name"] for each in others):
            raise errors.refusal(409, f"There is already another {row.kind} with the same display name.")


def _keep_only_the_store_id(attrs: Json) -> None:
    """An app's keys and secrets are never read back."""
    store = attrs["type"]
    if STORES.keys() & attrs.keys() != {store}:
        raise errors.refusal(400, f"An app of type {store} needs '{store}', and no other store's settings", param=store)
    attrs[store] = {STORES[store]: attrs[store][STORES[store]]}


def _check_identifier(product: ProjectRow, app: ProjectRow) -> None:
    parts = product.key.split(":")
    expected = 2 if product.attrs["type"] == "subscription" else 1
    if app.attrs["type"] == "play_store" and (len(parts) != expected or not all(parts)):
        message = "A Play Store subscription is identified as 'productId:basePlanId', and any other product by its id"
        raise errors.refusal(400, message, param="store_identifier")
