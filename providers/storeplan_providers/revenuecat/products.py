"""Apps, entitlements, and products with the entitlements that they unlock."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from storeplan.api import (
    CREATE_REMOVABLE,
    SET,
    Approval,
    Block,
    Change,
    Field,
    Job,
    Json,
    Landing,
    Ordering,
    PerField,
    Refused,
    Role,
    Seen,
    Want,
    together,
)
from storeplan_providers.model import catalogue
from storeplan_providers.model.roles import IN_STORE
from storeplan_providers.model.selling.typos import entitlement_typo
from storeplan_providers.revenuecat.attaching import attach
from storeplan_providers.revenuecat.common import NAME, NamedKind, RevenueCatKind, active
from storeplan_providers.revenuecat.options import (
    product_options,
)
from storeplan_providers.revenuecat.paywall import with_paywall_role
from storeplan_providers.revenuecat.project import APP_TYPES, ObjectKey, RevenueCatObject, RevenueCatProject
from storeplan_providers.revenuecat.view import RevenueCatView, app_key, needed

_WIRE_TYPES = {"non_renewing": "non_renewing_subscription"}
_ONE_TIME = {
    True: ["consumable"],
    False: ["non_consumable", "non_renewing"],
    None: ["consumable", "non_consumable", "non_renewing"],
}
_NO_CREDENTIALS = "A new RevenueCat app checks no purchase until it gets the store's credentials in the dashboard."
_MARK_IT = (
    "RevenueCat does not know that this product is non-consumable, so it may use up purchases, which customers then "
    "cannot restore. Mark it as non-consumable in RevenueCat's dashboard."
)
_NO_RETYPING = Block(
    "RevenueCat has this product as another type, which cannot be changed.",
    "Correct `type`, or delete the product in RevenueCat's dashboard.",
)
_NO_RENAMING = Block("RevenueCat's API does not rename a product.", "Rename it in the dashboard, or keep its name.")


class RevenueCatApp(NamedKind):
    name, label = "revenuecat.app", "app"
    address_form = "app/STORE"
    contracts = (CREATE_REMOVABLE, SET)
    fields = (Field("name", "name"),)

    def key(self, want: Want) -> ObjectKey:
        return app_key(want.key["store"], want.key["app"])

    def new(self, key: ObjectKey) -> Json:
        return {"type": key.parent, key.parent: {dict(APP_TYPES.values())[key.parent]: key.name}}

    async def observe(self, view: RevenueCatView, want: Want) -> Seen:
        seen = await super().observe(view, want)
        return seen if seen.exists else replace(seen, cautions=(_NO_CREDENTIALS,))

    async def survey(self, view: RevenueCatView) -> list[Want]:
        return [
            view.want(self.name, f"app/{store}", store=store, app=app.key.name)
            for store, (wire, _) in APP_TYPES.items()
            for app in await active(view, "app", wire)
        ]


class RevenueCatEntitlement(NamedKind):
    name, label = "revenuecat.entitlement", "entitlement"
    address_form = "entitlement/KEY"
    contracts = (CREATE_REMOVABLE, SET)
    fields = (NAME, Field("key", "lookup_key", title="new entitlement", essential=True, needs=Approval.PUBLISH))

    def key(self, want: Want) -> ObjectKey:
        return ObjectKey("entitlement", want.key["entitlement"])

    async def observe(self, view: RevenueCatView, want: Want) -> Seen:
        """An entitlement that only a product names may be a typo. If the project has others, it needs `publish`."""
        seen = await super().observe(view, want)
        seen = replace(seen, values={**seen.values, "key": None}).with_per_field(resolved={"key": None})
        if seen.exists or "key" not in want.fields:
            return seen
        assert isinstance(want.source, tuple)  # The keys of all entitlements that the project's apps name.
        key, live = want.key["entitlement"], [each.key.name for each in await active(view, "entitlement")]
        typo = entitlement_typo(key, want.origin, [*live, *want.source])
        seen = replace(seen, faults=[typo] if typo else [])
        if not live:
            return seen
        caution = f"The project has {', '.join(live)}. One listed under `revenuecat.entitlements` needs no approval."
        return replace(seen, cautions=(caution,)).with_per_field(resolved={"key": key})

    async def survey(self, view: RevenueCatView) -> list[Want]:
        keys = [each.key.name for each in await active(view, "entitlement")]
        return [view.want(self.name, f"entitlement/{key}", entitlement=key) for key in keys]


class _Additions(Field):
    """A list that only ever gains entries."""

    def canon(self, value: Json) -> Json:
        return sorted(value or ())

    def fills(self, live: Json, wanted: Json) -> bool:
        return set(live) <= set(wanted)

    def between(self, before: Json, live: Json, after: Json) -> bool:
        return set(before) < set(after) and set(before) <= set(live) <= set(after)


class RevenueCatProduct(RevenueCatKind):
    """One product on one store.

    Its entitlements are a field of the product. Several apps share an entitlement, and if that had the list of its
    products, each app would overwrite the others'.
    """

    name, label = "revenuecat.product", "product"
    address_form = "product/KEY/STORE"
    contracts = (CREATE_REMOVABLE, SET)
    fields = (
        Field("identifier", title="product", essential=True, resets=True),
        Field("type", resets=True),
        Field("name", resets=True),
        _Additions("entitlements"),
    )

    async def observe(self, view: RevenueCatView, want: Want) -> Seen:
        item, thing = product_options(want), await view.product(want)
        missing = [] if await view.app(item["store"], item["app"]) else [f"app/{item['store']}"]
        for key in want.values.get("entitlements", ()):
            if not await view.get(ObjectKey("entitlement", key)):
                missing.append(f"entitlement/{key}")
        values = await _values(view, want, thing) if thing else {}
        seen = Seen(
            values,
            Landing.LIVE,
            exists=thing is not None,
            generation=item["identifier"],
            notes=(_MARK_IT,) if thing and _may_be_consumed(want, thing) else (),
            per_field=PerField(
                gates={"type": _NO_RETYPING, "name": _NO_RENAMING} if thing else {},
                # Detaching would take access from those who have paid, so what is not declared stays.
                resolved={
                    "entitlements": sorted({*values.get("entitlements", ()), *want.values.get("entitlements", ())})
                },
            ),
            order=Ordering(depends_on=tuple(map(view.address, missing)), awaits=(in_store(want),)),
        )
        if kept := sorted({*values.get("entitlements", ())} - {*want.values.get("entitlements", ())}):
            note = f"It also unlocks {', '.join(kept)}, which is not declared. Only the dashboard detaches it."
            seen = replace(seen, notes=(note,))
        if isinstance(want.source, catalogue.Product) and want.source.is_retired:
            return await with_paywall_role(view, want, thing, seen)
        return seen

    async def apply(self, view: RevenueCatView, job: Job) -> Mapping[str, Json]:
        project, item, declared = await view.project(), product_options(job.want), job.want.values
        app = needed(await view.app(item["store"], item["app"]))
        body = {
            "app_id": app.id,
            "store_identifier": item["identifier"],
            "type": _WIRE_TYPES.get(declared["type"], declared["type"]),
        } | ({"display_name": declared["name"]} if "name" in declared else {})
        key = ObjectKey("product", item["identifier"], app.id)
        thing = await view.product(job.want) or await _create(project, job, key, body)
        if _may_be_consumed(job.want, thing):
            job.steps.report(job.want.address, _mark_it)
        await together(self._attach(view, job, thing, each) for each in job.values.get("entitlements", ()))
        return await _values(view, job.want, thing)

    async def _attach(self, view: RevenueCatView, job: Job, product: RevenueCatObject, key: str) -> None:
        project, entitlement = await view.project(), needed(await view.get(ObjectKey("entitlement", key)))
        if product.id not in entitlement.links:
            await attach(project, job.steps, entitlement, product.body)

    def requests(self, change: Change) -> int:
        attaches = [each for each in change.fields if each.name == "entitlements"]
        return len(attaches) + (1 if change.action == "create" else 0)

    async def survey(self, view: RevenueCatView) -> list[Want]:
        return [
            view.want(self.name, f"product/{each.key.name}/{app.key['store']}", **app.key, identifier=each.key.name)
            for app in await RevenueCatApp().survey(view)
            for each in await active(view, "product", needed(await view.app(app.key["store"], app.key["app"])).id)
        ]

    async def pull(self, view: RevenueCatView, want: Want, folder: Path) -> dict[str, Json]:
        app = needed(await view.app(want.key["store"], want.key["app"]))
        thing = needed(await view.get(ObjectKey("product", want.key["identifier"], app.id)))
        linked = [each.key.name for each in await active(view, "entitlement") if thing.id in each.links]
        return {"types": _types(thing), "name": thing.body.get("display_name"), "entitlements": linked}


async def _create(project: RevenueCatProject, job: Job, key: ObjectKey, body: Json) -> RevenueCatObject:
    """RevenueCat's API description has a type for consumables and one for non-consumables.

    Its own client holds that App Store and Play products take only `one_time`. The exact type is tried first, since
    RevenueCat consumes a Play purchase unless it knows that the product is not consumable.
    """
    if body["type"] not in ("consumable", "non_consumable"):
        return await project.ensure(job.steps, key, body)
    async with project.locks["one-time types", key.parent]:
        if key.parent not in project.apps_without_exact_types:
            try:
                return await project.ensure(job.steps, key, body)
            except Refused as refusal:
                if refusal.status not in (400, 422):
                    raise
            thing = await project.ensure(job.steps, key, body | {"type": "one_time"})
            project.apps_without_exact_types.add(key.parent)
            return thing
    return await project.ensure(job.steps, key, body | {"type": "one_time"})


def _may_be_consumed(want: Want, thing: RevenueCatObject) -> bool:
    """Whether RevenueCat may use up a purchase that the customer should keep for good."""
    is_kept = want.key["store"] == "play" and want.values["type"] == "non_consumable"
    return is_kept and "consumable" in _types(thing) and "non_consumable" in _types(thing)


async def _mark_it() -> str:
    return _MARK_IT


def in_store(product: Want) -> Role:
    """RevenueCat takes any identifier, and one that its store lacks makes an empty paywall."""
    return Role(product_options(product)["sold_at"], IN_STORE, if_selected=True)


async def is_unready(view: RevenueCatView, address: str) -> bool:
    """Whether the product at this address is missing, or would not yet unlock all that it should."""
    want = view.wants[address]
    thing = await view.product(want)
    unlocked = (await _values(view, want, thing))["entitlements"] if thing else None
    return unlocked is None or not set(want.values.get("entitlements", ())) <= set(unlocked)


async def _values(view: RevenueCatView, want: Want, thing: RevenueCatObject) -> dict[str, Json]:
    declared, types = want.values, _types(thing)
    entitlements = await (await view.project()).all("entitlement") if "entitlements" in declared else []
    return {
        "identifier": declared["identifier"],
        "type": declared["type"] if declared["type"] in types else types[0],
        "name": thing.body.get("display_name"),
        "entitlements": [each.key.name for each in entitlements if thing.id in each.links],
    }


def _types(product: RevenueCatObject) -> list[str]:
    """The manifest's types that it can be. All one-time products may read back as `one_time`."""
    if (wire := product.body["type"]) == "one_time":
        return _ONE_TIME[(product.body.get("one_time") or {}).get("is_consumable")]
    return [next((name for name, each in _WIRE_TYPES.items() if each == wire), wire)]


KINDS = (RevenueCatApp(), RevenueCatEntitlement(), RevenueCatProduct())
