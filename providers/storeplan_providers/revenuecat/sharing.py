"""What the apps of one project have to agree on, or each apply would undo the last."""

from collections import defaultdict
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from storeplan.api import Declared, Diagnostics
from storeplan_providers.model.catalogue import Fields
from storeplan_providers.model.roles import on_sale_address
from storeplan_providers.model.storefront import Named, Offering, Storefront

_REMEDY = "Make the two agree. If the apps are in different projects, give each its `account`."


class SharedByApps:
    def __init__(self, found: Diagnostics) -> None:
        self._found = found
        self._said: dict[tuple[str, str], Declared] = {}
        self._before: dict[str, dict[str, list[str]]] = defaultdict(dict)
        # By offering: the packages of all apps in order, and the addresses of all products that they show.
        self.order: dict[str, list[str]] = defaultdict(list)
        self.sold_at: dict[str, list[str]] = defaultdict(list)
        self.entitlements: dict[str, bool] = {}  # By key: whether any app lists it under `revenuecat.entitlements`.

    @classmethod
    def by_app(cls, fronts: Mapping[str, Storefront], found: Diagnostics) -> dict[str, "SharedByApps"]:
        """An app that names no project is in the one that its key opens."""
        named = {front.account: front.project.value for front in fronts.values() if front.project}
        projects: dict[str, SharedByApps] = {}
        shared = {}
        for app, front in fronts.items():
            project = front.project.value if front.project else named.get(front.account, f"of {front.account}")
            shared[app] = projects.setdefault(project, cls(found))
            shared[app]._add(app, front)
        return shared

    def name(self, path: str, named: Named) -> str:
        """The display name for a new object. It is the same whichever of the apps creates it."""
        said = named.fields.get("name") or self._said.get((path, "name"))
        return str(said.value if said else named.defaults["name"])

    def _add(self, app: str, front: Storefront) -> None:
        self._agree("", {"current": front.current} if front.current else {})
        for each in front.entitlements:
            self._agree(f"entitlement/{each.key}", each.fields)
            self.entitlements[each.key] = each.listed or self.entitlements.get(each.key, False)
        for offering in front.offerings:
            self._agree(f"offering/{offering.key}", offering.fields)
            self._merge_order(offering)
            for package in offering.packages:
                self._agree(f"offering/{offering.key}/package/{package.key}", package.fields)
            items = (item for package in offering.packages for item in package.items)
            self.sold_at[offering.key] += dict.fromkeys(on_sale_address(app, each.store, each.key) for each in items)

    def _agree(self, path: str, fields: Fields) -> None:
        for name, declared in fields.items():
            if (first := self._said.setdefault((path, name), declared)).value != declared.value:
                message = f"`{name}` differs from {first.origin}, and the two apps share a RevenueCat project."
                self._found.error("apps-disagree", message, declared.origin, _REMEDY)

    def _merge_order(self, offering: Offering) -> None:
        before = self._before[offering.key]
        for earlier, later in pairwise(package.key for package in offering.packages):
            before.setdefault(later, []).append(earlier)
        try:
            self.order[offering.key] = list(TopologicalSorter(before).static_order())
        except CycleError:
            message = f"Another app of this RevenueCat project has the packages of `{offering.key}` in another order."
            self._found.error("apps-disagree", message, offering.origin, _REMEDY)
