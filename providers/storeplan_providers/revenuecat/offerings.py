"""Offerings, their packages, the order of those, and which offering is current."""

import math
import re
from collections.abc import Mapping
from itertools import combinations, zip_longest
from pathlib import Path

from storeplan.api import (
    CREATE_REMOVABLE,
    SET,
    Approval,
    Change,
    Fault,
    Field,
    Job,
    Json,
    Landing,
    Layout,
    Ordering,
    Role,
    Seen,
    Want,
)
from storeplan_providers.model.roles import ON_SALE
from storeplan_providers.revenuecat.arranging import arrange_paywalls
from storeplan_providers.revenuecat.attaching import attach
from storeplan_providers.revenuecat.common import NAME, NamedKind, RevenueCatKind, active
from storeplan_providers.revenuecat.options import (
    CurrentOptions,
    NameOptions,
    OrderOptions,
    PackageOptions,
    package_products,
    product_options,
)
from storeplan_providers.revenuecat.products import in_store, is_unready
from storeplan_providers.revenuecat.project import APP_TYPES, ObjectKey, RevenueCatObject, RevenueCatProject
from storeplan_providers.revenuecat.view import RevenueCatView, needed

_OLD_SDKS = "google_sdk_lt_6"
_SHOWN_NOW = "This offering is current, so apps show the package wherever its product is on sale."


class RevenueCatOffering(NamedKind):
    name, label = "revenuecat.offering", "offering"
    address_form = "offering/KEY"
    layout = Layout("revenuecat/offerings/{offering}", arrange=arrange_paywalls)
    contracts = (CREATE_REMOVABLE, SET)
    fields = (NAME, Field("metadata", "metadata", same_as=lambda value: value or None))

    def key(self, want: Want) -> ObjectKey:
        return ObjectKey("offering", want.key["offering"])

    async def observe(self, view: RevenueCatView, want: Want) -> Seen:
        seen = await super().observe(view, want)
        metadata = _with_live_numbers(want.values.get("metadata"), seen.values.get("metadata"))
        # A project's first offering may become current by itself, so the one that is meant to be is made first.
        follows = tuple(want.options_as(NameOptions).get("follows", ()))
        return seen.with_per_field(resolved={"metadata": metadata}).with_order(follows=follows)

    async def survey(self, view: RevenueCatView) -> list[Want]:
        keys = [each.key.name for each in await active(view, "offering")]
        return [view.want(self.name, f"offering/{key}", offering=key) for key in keys]


def _with_live_numbers(declared: Json, live: Json) -> Json:
    """A manifest reads `0.5` as text. Where the dashboard has a number, the app expects one, so it stays one."""
    if isinstance(declared, dict) and isinstance(live, dict):
        return {key: _with_live_numbers(value, live.get(key)) for key, value in declared.items()}
    if isinstance(declared, list) and isinstance(live, list):
        return [_with_live_numbers(each, twin) for each, twin in zip_longest(declared, live[: len(declared)])]
    if (
        isinstance(declared, str)
        and type(live) in (int, float)
        and re.fullmatch(r"-?[0-9]{1,15}\.[0-9]{1,15}", declared)
    ):
        return float(declared)
    return declared


class _Link(Field):
    """The product that a package holds for one app. A swap detaches first, since there is room for only one."""

    asks = (Approval.DELETE,)

    def approvals(self, live: Json, wanted: Json) -> set[Approval]:
        return {Approval.DELETE} if live else set()

    def between(self, before: Json, live: Json, after: Json) -> bool:
        return live is None and before != after


class RevenueCatPackage(RevenueCatKind):
    name, label = "revenuecat.package", "package"
    address_form = "offering/KEY/package/KEY"
    contracts = (CREATE_REMOVABLE, SET)
    fields = (NAME, _Link("apple", title="App Store product"), _Link("play", title="Google Play product"))

    async def observe(self, view: RevenueCatView, want: Want) -> Seen:
        offering = await view.get(ObjectKey("offering", want.key["offering"]))
        package = offering and await view.get(ObjectKey("package", want.key["package"], offering.id))
        values = await _values(view, want, package) if package else {}
        due = {store: at for store, at in package_products(want).items() if values.get(store) != want.values[store]}
        first = [] if offering else [view.address(f"offering/{want.key['offering']}")]
        first += [address for address in due.values() if await is_unready(view, address)]
        stocked = [in_store(view.wants[address]) for address in due.values() if address not in first]
        shown = due if offering and offering.body.get("is_current") else {}
        # On a paywall that customers see, a product that sells must not give way to one that does not.
        swaps = [view.wants[address] for store, address in shown.items() if values.get(store)]
        return Seen(
            values,
            Landing.LIVE,
            exists=package is not None,
            cautions=(_SHOWN_NOW,) if len(shown) > len(swaps) else (),
            order=Ordering(
                depends_on=tuple(first),
                follows=tuple(want.options_as(PackageOptions)["follows"]),
                awaits=(*stocked, *(_on_sale(product_options(each)["sold_at"]) for each in swaps)),
            ),
        )

    async def apply(self, view: RevenueCatView, job: Job) -> Mapping[str, Json]:
        project, want = await view.project(), job.want
        offering = needed(await view.get(ObjectKey("offering", want.key["offering"])))
        async with project.locks[offering.id]:
            key = ObjectKey("package", want.key["package"], offering.id)
            if "name" in job.values or not await project.get(key):
                await _give_positions(project, job, offering)
            last = max(map(_position, await project.all("package", offering.id)), default=0)
            new_name = want.options_as(PackageOptions)["name"]
            body = {"lookup_key": key.name, "display_name": new_name, "position": last + 1}
            package = await project.ensure(job.steps, key, body)
            if (name := job.values.get("name")) not in (None, package.body["display_name"]):
                # An update is refused unless it has both.
                body = {"display_name": name, "position": _position(package) or last + 1}
                await project.update(job.steps, package, body)
        for store in APP_TYPES:
            if store in job.values:
                await self._link(view, job, store, package)
        return await _values(view, want, package)

    async def _link(self, view: RevenueCatView, job: Job, store: str, package: RevenueCatObject) -> None:
        project = await view.project()
        product = needed(await view.product(view.wants[package_products(job.want)[store]]))
        if product.id in package.links:
            return
        held = _held(package, product.key.parent)
        if leaving := [each["id"] for each in held if each["criteria"] != _OLD_SDKS]:
            if not job.before[store]:
                raise Fault("Someone has just put another product into this package. Plan again.")
            await job.steps.send(project.linking(package, "detach", {"product_ids": leaving}))
            for each in leaving:
                del project.wrote(package).links[each]
        criteria = "google_sdk_ge_6" if len(held) > len(leaving) else "all"
        await attach(project, job.steps, package, product.body | {"criteria": criteria})

    def requests(self, change: Change) -> int:
        links = [each for each in change.fields if each.name in APP_TYPES]
        writes_package = change.action == "create" or len(links) < len(change.fields)
        # Replacing a product takes a detach and an attach.
        return (1 if writes_package else 0) + sum(2 if each.before else 1 for each in links)

    async def survey(self, view: RevenueCatView) -> list[Want]:
        return [
            view.want(self.name, f"offering/{offering}/package/{package}", offering=offering, package=package)
            for each in await active(view, "offering")
            for offering, package in ((each.key.name, one.key.name) for one in await _in_order(view, each))
            if "/" not in package
        ]

    async def pull(self, view: RevenueCatView, want: Want, folder: Path) -> dict[str, Json]:
        """`products` has what the package holds for each app of the project, by its type and identifier."""
        offering = needed(await view.get(ObjectKey("offering", want.key["offering"])))
        package = needed(await view.get(ObjectKey("package", want.key["package"], offering.id)))
        apps = {(store, app) for store, (wire, _) in APP_TYPES.items() for app in await active(view, "app", wire)}
        products = {(store, app.key.name): _shown(package, app.id) for store, app in apps}
        return {"name": package.body["display_name"], "products": products}


async def _values(view: RevenueCatView, want: Want, package: RevenueCatObject) -> dict[str, Json]:
    values = {"name": package.body["display_name"]}
    for store, address in package_products(want).items():
        declared = view.wants[address]
        item = product_options(declared)
        app, product = await view.app(store, item["app"]), await view.product(declared)
        if product and product.id in package.links:
            values[store] = item["identifier"]
        else:
            values[store] = _shown(package, app.id) if app else None
    return values


def _held(package: RevenueCatObject, app: str) -> list[Json]:
    return [each for each in package.links.values() if each["app_id"] == app]


def _shown(package: RevenueCatObject, app: str) -> str | None:
    """The identifier of the package's product for this app. A second one, for old Android SDKs, is ignored."""
    return next((each["store_identifier"] for each in _held(package, app) if each["criteria"] != _OLD_SDKS), None)


def _position(package: RevenueCatObject) -> int:
    return int(package.body.get("position") or 0)


async def _in_order(view: RevenueCatView, offering: RevenueCatObject | None) -> list[RevenueCatObject]:
    """Packages with no position come last, in the order in which RevenueCat lists them."""
    packages = await (await view.project()).all("package", offering.id) if offering else []
    return sorted(packages, key=lambda each: _position(each) or math.inf)


async def _give_positions(project: RevenueCatProject, job: Job, offering: RevenueCatObject) -> None:
    """Packages that were made in the dashboard may have no position, and a write has to give one.

    Giving one to a single package would move it on the paywall, so all get theirs, in the order that they have now.
    """
    packages = await project.all("package", offering.id)
    last = max(map(_position, packages), default=0)
    for position, package in enumerate([each for each in packages if not _position(each)], start=last + 1):
        await project.update(job.steps, package, {"display_name": package.body["display_name"], "position": position})


class _Sequence(Field):
    """Keys in order. Two lists agree if no two keys that both have are the other way round."""

    def canon(self, value: Json) -> Json:
        return list(value or ())

    def alike(self, live: Json, known: Json) -> bool:
        return not _crossed(live, known)

    def between(self, before: Json, live: Json, after: Json) -> bool:
        """Whether a run that was cut off can have left this order. Packages start last, and move one at a time."""
        moved = {pair for pair in _crossed(live, after) if set(pair) <= set(before)}
        return bool(before != after) and not moved & _crossed(live, before)


def _crossed(keys: list[str], others: list[str]) -> set[tuple[str, str]]:
    """The pairs of keys that the two lists have the other way round."""
    return set(combinations(keys, 2)) & set(combinations(reversed(others), 2))


class PackageOrder(RevenueCatKind):
    """The declared packages swap positions among themselves. Packages that are not declared keep theirs."""

    name, label = "revenuecat.order", "order of packages"
    address_form = "offering/KEY/order"
    fields = (_Sequence("packages", title="order of packages"),)

    async def observe(self, view: RevenueCatView, want: Want) -> Seen:
        packages = await _in_order(view, await view.get(ObjectKey("offering", want.key["offering"])))
        live = [each.key.name for each in packages if each.key.name in want.values["packages"]]
        paths = {key: f"offering/{want.key['offering']}/package/{key}" for key in want.values["packages"]}
        missing = tuple(view.address(path) for key, path in paths.items() if key not in live)
        return Seen({"packages": live}, Landing.LIVE, order=Ordering(depends_on=missing))

    async def apply(self, view: RevenueCatView, job: Job) -> Mapping[str, Json]:
        project, order = await view.project(), job.want.options_as(OrderOptions)["of_all_apps"]
        offering = needed(await view.get(ObjectKey("offering", job.want.key["offering"])))
        async with project.locks[offering.id]:
            await _give_positions(project, job, offering)
            packages = [each for each in await _in_order(view, offering) if each.key.name in order]
            position = 0
            places = [_position(each) for each in packages]
            packages.sort(key=lambda each: order.index(each.key.name))
            for place, package in zip(places, packages, strict=True):
                position = max(place, position + 1)
                if _position(package) != position:
                    body = {"display_name": package.body["display_name"], "position": position}
                    await project.update(job.steps, package, body)
        return (await self.observe(view, job.want)).values

    def requests(self, change: Change) -> int:
        (packages,) = change.fields
        return sum(old != new for old, new in zip(packages.before, packages.after, strict=False))


class CurrentOffering(RevenueCatKind):
    name, label = "revenuecat.current", "current offering"
    address_form = "current"
    fields = (Field("offering", title="current offering", needs=Approval.PUBLISH),)

    async def observe(self, view: RevenueCatView, want: Want) -> Seen:
        offerings = await (await view.project()).all("offering")
        current = [each.key.name for each in offerings if each.body.get("is_current")]
        # Should there be several, the one that is not wanted shows the difference.
        values = {"offering": min(current, key=lambda key: key == want.values.get("offering"), default=None)}
        if want.values in (values, {}):
            return Seen(values, Landing.LIVE)
        awaits = tuple(map(_on_sale, want.options_as(CurrentOptions)["sold_at"]))
        return Seen(values, Landing.LIVE, order=Ordering(depends_on=await _unfinished(view, want), awaits=awaits))

    async def apply(self, view: RevenueCatView, job: Job) -> Mapping[str, Json]:
        project, offering = await view.project(), needed(await view.get(ObjectKey("offering", job.values["offering"])))
        async with project.locks["current"]:
            if not offering.body.get("is_current"):
                await project.update(job.steps, offering, {"is_current": True})
            for other in await project.all("offering"):
                if other.id != offering.id and other.body.get("is_current"):
                    # RevenueCat is believed to clear the previous one by itself.
                    await project.read_again(other)
                    if project.wrote(other).body.get("is_current"):
                        await project.update(job.steps, other, {"is_current": False})
        return (await self.observe(view, job.want)).values

    async def survey(self, view: RevenueCatView) -> list[Want]:
        return [view.want(self.name, "current")]


async def _unfinished(view: RevenueCatView, current: Want) -> tuple[str, ...]:
    """The changes without which the offering would show less than it should, or sell what unlocks nothing."""
    key = current.values["offering"]
    addresses = [] if await view.get(ObjectKey("offering", key)) else [view.address(f"offering/{key}")]
    for address in current.options_as(CurrentOptions)["packages"]:
        want = view.wants[address]
        live = (await RevenueCatPackage().observe(view, want)).values
        if any(live.get(store) != want.values[store] for store in package_products(want)):
            addresses.append(address)
        addresses += [each for each in package_products(want).values() if await is_unready(view, each)]
    return tuple(dict.fromkeys(addresses))


KINDS = (RevenueCatOffering(), RevenueCatPackage(), PackageOrder(), CurrentOffering())


def _on_sale(address: str) -> Role:
    takes = "On the App Store a product has to be submitted and approved; on Google Play it has to be active."
    return Role(address, ON_SALE, takes=takes)
