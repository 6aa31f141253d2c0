"""Objects and lists as RevenueCat sends them: expansion, paging and lag."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from storeplan_sandbox.revenuecat import errors
from storeplan_sandbox.revenuecat.store import PROJECT, ProjectRow, RevenueCatStore
from storeplan_sandbox.revenuecat.table import PAGE_MAX, PAGE_SIZE, ROOT
from storeplan_sandbox.wire import Call, Json

Query = Sequence[tuple[str, str]]
_CONSUMABLE = {"consumable": True, "non_consumable": False, "non_renewing_subscription": False}


@dataclass(frozen=True, slots=True)
class ProjectRenderer:
    store: RevenueCatStore
    call: Call

    def one(self, row: ProjectRow, expand: Collection[str] = ()) -> Json:
        shown = {"object": row.kind, "id": row.id, "created_at": row.created_at} | row.attrs
        url = f"{ROOT}/{PROJECT['id']}/{row.kind}s/{row.id}"
        if row.kind == "product":
            shown |= {"app_id": row.parent} | self._product_type(row.attrs["type"])
        elif row.kind != "package":
            shown["project_id"] = PROJECT["id"]
        if "app" in expand:
            shown["app"] = self.one(self.store.rows["app"][row.parent])
        if "product" in expand:
            shown["products"] = self.linked(row, f"{url}/products")
        if {"package", "package.product"} & set(expand):
            inner = ["product"] if "package.product" in expand else []
            packages = self.store.under("package", row.id)
            shown["packages"] = self.page(packages, lambda package: self.one(package, inner), f"{url}/packages")
        return shown

    def _product_type(self, kind: str) -> Json:
        if kind == "subscription":
            return {"subscription": dict.fromkeys(("duration", "grace_period_duration", "trial_duration"))}
        shown = "one_time" if self.store.conditions.settings.revenuecat_folds_types else kind
        return {"type": shown, "one_time": {"is_consumable": _CONSUMABLE.get(kind)}}

    def linked(self, holder: ProjectRow, url: str, query: Query = ()) -> Json:
        def show(product: ProjectRow) -> Json:
            if holder.kind == "entitlement":
                return self.one(product)
            return {"product": self.one(product), "eligibility_criteria": holder.products[product.id]}

        return self.page([self.store.rows["product"][key] for key in holder.products], show, url, query)

    def page(self, rows: list[ProjectRow], show: Callable[[ProjectRow], Json], url: str, query: Query = ()) -> Json:
        conditions, asked = self.store.conditions, dict(query)
        size = asked.get("limit", str(PAGE_SIZE))
        if not (size.isascii() and size.isdecimal() and len(size) < 10 and int(size)):
            raise errors.refusal(400, f"'{size}' is not a positive integer", param="limit")
        limit = min(int(size), PAGE_MAX, conditions.settings.page_size or PAGE_MAX)
        if "starting_after" in asked:
            ids = [row.id for row in rows]
            if asked["starting_after"] not in ids:
                raise errors.refusal(
                    400, "starting_after is not the id of an item in this list", param="starting_after"
                )
            rows = rows[ids.index(asked["starting_after"]) + 1 :]
        if conditions.settings.list_lag and not self.call.console:
            rows = [row for row in rows if row.listed_at <= conditions.now()]
        return self.listing([show(row) for row in rows[:limit]], url, query, rows[limit - 1].id if rows[limit:] else "")

    def listing(self, items: list[Json], url: str, query: Query = (), more_after: str = "") -> Json:
        style = self.store.conditions.settings.revenuecat_next_page
        listing: Json = {"object": "list", "items": items, "url": url}
        if more_after:
            kept = [pair for pair in query if pair[0] != "starting_after" and style != "bare"]
            origin = self.call.origin if style == "absolute" else ""
            listing["next_page"] = f"{origin}{url}?{urlencode([*kept, ('starting_after', more_after)])}"
        elif style != "absent":
            listing["next_page"] = None
        return listing
