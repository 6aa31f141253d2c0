"""Where an app, a purchase or a subscription is on sale. Apple has a different resource for each of the three."""

import statistics
from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from storeplan.api import (
    CREATE_UNIQUE,
    REVERSIBLE,
    SET,
    Approval,
    Block,
    Change,
    Create,
    Field,
    Job,
    Json,
    Kind,
    Made,
    Ordering,
    PerField,
    Remember,
    Request,
    Reviewed,
    Seen,
    Step,
    Want,
    together,
)
from storeplan_providers.apple import jsonapi, states
from storeplan_providers.apple.jsonapi import PAGE, Row, Rows
from storeplan_providers.apple.products import shop
from storeplan_providers.apple.products.layouts import (
    IN_APP,
    IN_PRODUCT,
    selling_layout,
)
from storeplan_providers.apple.products.options import TerritoryOptions
from storeplan_providers.apple.products.placeholders import unless_placeholder
from storeplan_providers.apple.products.readiness import report_state
from storeplan_providers.apple.products.shop import Owner
from storeplan_providers.apple.records import Home
from storeplan_providers.apple.settings.options import PreOrderOptions
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.catalogue import Territories, product_of
from storeplan_providers.model.markets import confirm_territories
from storeplan_providers.model.stores import APPLE
from storeplan_providers.model.territories import from_apple_code, to_apple_code

_NEW = "availableInNewTerritories"
_LAST = Block(
    "Only the Account Holder can take an approved subscription off sale everywhere.",
    "In App Store Connect, open the subscription and choose Remove from Sale under Availability.",
)


@dataclass(frozen=True)
class TerritorySet(Field):
    """A set of territories."""

    needs: Approval | None = Approval.PUBLISH

    def canon(self, value: Json) -> Json:
        return sorted(value) if value else None

    def between(self, before: Json, live: Json, after: Json) -> bool:
        old, now, new = (set(each or ()) for each in (before, live, after))
        return old & new <= now <= old | new


def territory_link(code: str) -> Json:
    return jsonapi.link("territories", to_apple_code(code))


async def _codes(view: AppleView, path: str) -> list[str]:
    pages = view.reader.pages(Request("GET", path, {"limit": PAGE}))
    return sorted([from_apple_code(each["id"]) async for page in pages for each in page["data"]])


async def store_currencies(view: AppleView) -> dict[str, str]:
    """Every territory in which the App Store sells today, with its currency."""

    async def load() -> dict[str, str]:
        pages = view.reader.pages(Request("GET", "/v1/territories", {"limit": PAGE}))
        return {
            from_apple_code(each["id"]): each["attributes"]["currency"] async for page in pages for each in page["data"]
        }

    return await view.once("territories", load).get()


async def all_territories(view: AppleView) -> list[str]:
    return sorted(await store_currencies(view))


async def check_territories(view: AppleView, want: Want, live: Container[str]) -> None:
    """Raises `BadInput` for a declared territory that neither our tables nor the store has."""
    if declared := want.fields.get("territories"):
        excepted = "except" in want.options
        named = want.options_as(TerritoryOptions)["except"] if excepted else declared.value
        await confirm_territories(named, excepted, declared.origin, APPLE, live, lambda: store_currencies(view))


async def check_named(view: AppleView, territories: Territories | None) -> None:
    """Raises `BadInput` for a territory of a sale that neither our tables nor the store has."""
    if territories:
        named, excepted = territories.listed, territories.everywhere
        await confirm_territories(named, excepted, territories.origin, APPLE, (), lambda: store_currencies(view))


async def declared_territories(view: AppleView, want: Want) -> list[str]:
    """The declared territories. "All" goes by the store's list, which may have grown."""
    if "except" in want.options or "territories" not in want.fields:
        excepted = set(want.options_as(TerritoryOptions).get("except", ()))
        return [each for each in await all_territories(view) if each not in excepted]
    return list(want.values["territories"])


async def pulled_territories(view: AppleView, territories: Collection[str], with_new: bool) -> Json:
    """The value of `territories` that a manifest would have for these. `with_new` is Apple's "and future ones"."""
    missing = sorted(set(await all_territories(view)).difference(territories))
    return "all" if not missing else {"except": missing} if with_new else sorted(territories)


def _home(view: AppleView, owner: Row) -> Home:
    if owner.type == "subscriptions":
        return Home(view.children(owner, "planAvailabilities"), "subscription", owner, {"planType": "UPFRONT"})
    name = "appAvailabilityV2" if owner.type == "apps" else "inAppPurchaseAvailability"
    return Home(view.children(owner, name, single=True), owner.type.removesuffix("s"), owner)


async def availability(view: AppleView, owner: Owner) -> Row | None:
    row = await _home(view, owner.row).find() if owner.row else None
    if row and owner.is_app and await unless_placeholder(_entries(view, row).all()) is None:
        return None
    return row


async def availability_to_await(view: AppleView, owner: Owner) -> tuple[str, ...]:
    """The addresses that have to be applied first. Apple takes no price or offer without an availability."""
    return () if await availability(view, owner) else (*owner.depends_on, f"{owner.address}/availability")


def _entries(view: AppleView, row: Row) -> Rows:
    return view.children(row, "territoryAvailabilities", {"include": "territory"})


async def app_territories(view: AppleView) -> dict[str, Row]:
    """Every territory's entry, or none if the app has no availability yet."""
    row = await availability(view, Owner(await view.app(), view.target.address))
    return (
        {from_apple_code(each.linked_id("territory")): each for each in await _entries(view, row).all()} if row else {}
    )


def on_pre_order(entry: Row) -> bool:
    """`preOrderEnabled` may stay true after the release."""
    return bool(entry["preOrderEnabled"] and entry["available"] and "AVAILABLE" not in (entry["contentStatuses"] or ()))


async def _with_pre_orders(view: AppleView, seen: Seen, live: Collection[str], wanted: Collection[str]) -> Seen:
    seen = await _beyond_pre_orders(view, seen, live, wanted)
    return await _around_pre_orders(view, seen, {*live} ^ {*wanted})


async def _around_pre_orders(view: AppleView, seen: Seen, moving: Collection[str]) -> Seen:
    """Makes a territory wait for its pre-order, which opens and closes that territory itself.

    If the territory were opened first, an app that is live elsewhere would go on sale there at once.
    """
    entries = await app_territories(view)
    own = {code: view.address(f"pre-order/{code}") for code in sorted(moving) if code in entries}
    if held := [code for code in own if on_pre_order(entries[code]) and own[code] not in view.wants]:
        way_out = f"Keep it in `territories`, or cancel it with `pre_orders: {{{held[0]}: null}}`."
        seen = replace(seen, gate=Block(f"The app is on pre-order in {', '.join(held)}.", way_out))
    return seen.with_order(after=tuple(address for address in own.values() if address in view.wants))


async def _beyond_pre_orders(view: AppleView, seen: Seen, live: Collection[str], wanted: Collection[str]) -> Seen:
    """`pre_orders: {all: DAY}` goes by our tables. A newer storefront must not get the app before that day."""
    pre_orders = [want for want in view.wants.values() if want.kind == "apple.pre_order"]
    days = [
        day
        for want in pre_orders
        if want.options_as(PreOrderOptions).get("everywhere") and (day := want.values.get("release_date"))
    ]
    beyond = sorted(set(wanted).difference(want.key["territory"] for want in pre_orders))
    if not days or not beyond or (day := statistics.mode(days)) <= str((await view.now()).date()):
        return seen
    reason = f"The App Store now sells in {', '.join(beyond)}, which `all` under `pre_orders` does not know of."
    way_out = f"Add `{beyond[0]}: {day}` under `pre_orders`, or leave it out of `territories`."
    if set(beyond) <= set(live):
        return replace(seen, notes=(f"{reason} {way_out}",))
    return replace(seen, gate=Block(reason, way_out))


async def sold_in(view: AppleView, row: Row, fresh: bool = False) -> list[str]:
    if row.type == "appAvailabilities":
        if fresh:
            _entries(view, row).forget()
        entries = await _entries(view, row).all()
        return sorted(from_apple_code(each.linked_id("territory")) for each in entries if each["available"])
    path = f"{row.path}/availableTerritories"
    read = view.once(path, lambda: _codes(view, path))
    return await (read.fresh() if fresh else read.get())


@dataclass(frozen=True)
class _OnSale(Field):
    asks = (Approval.PUBLISH, Approval.DELETE)

    def approvals(self, live: Json, wanted: Json) -> set[Approval]:
        if wanted:
            return {Approval.PUBLISH}
        return {Approval.DELETE} if live else set()


def is_retired(view: AppleView, owner: Owner) -> bool:
    """Whether the manifest takes the product off sale."""
    want = view.wants.get(f"{owner.address}/availability")
    return want is not None and want.values.get("on_sale") is False


async def _wanted(view: AppleView, want: Want, live: list[str] | None) -> list[str]:
    """Where it is to be on sale. Without `territories` it stays where it is, or else goes everywhere."""
    if want.values.get("on_sale") is False:
        return []
    return live if live and "territories" not in want.fields else await declared_territories(view, want)


async def live_territories(view: AppleView, owner: Owner) -> list[str] | None:
    """None if it has no availability yet."""
    row = await availability(view, owner)
    return await sold_in(view, row) if row else None


async def coming_territories(view: AppleView, owner: Owner) -> list[str]:
    """Where a product is on sale once the manifest is applied."""
    live, want = await live_territories(view, owner), view.wants.get(f"{owner.address}/availability")
    if want and want.fields:
        return await _wanted(view, want, live)
    return await all_territories(view) if live is None else live


def _selling(seen: Seen, owner: Owner) -> Seen:
    """For `on_sale: true`. A product that has never been on sale needs no change for it, since that is the default."""
    live, wanted = seen.values["territories"], seen.per_field.resolved["territories"]
    if live is None and not owner.approved:
        return seen.with_per_field(resolved={**seen.per_field.resolved, "on_sale": None})
    values = {**seen.values, "on_sale": bool(live)}
    return replace(seen, values=values).with_per_field(resolved={**seen.per_field.resolved, "on_sale": bool(wanted)})


def _retiring(seen: Seen, owner: Owner, want: Want) -> Seen:
    """With `on_sale: false`. Going off sale is one change, whatever `territories` says."""
    live = seen.values["territories"]
    seen = seen.with_per_field(resolved={"territories": live})
    if live is None and not owner.approved:
        return replace(seen, exists=False)  # It gets an empty availability, without which Apple takes no price.
    if not live or owner.made["state"] in states.PRODUCT_REMOVED:
        return replace(seen, values={**seen.values, "on_sale": False})
    values = {**seen.values, "on_sale": True}
    return (
        replace(seen, values=values)
        .with_per_field(unset=frozenset(["on_sale"]))
        .with_order(awaits=product_of(want).before_retiring)
    )


class Availability(Kind[AppleView]):
    name, label = "apple.availability", "availability in all territories"
    address_form = "availability or product/KEY/availability"
    layout = selling_layout(IN_PRODUCT, IN_APP)
    reviewed = Reviewed.WITH_ITEM
    undo = REVERSIBLE
    contracts = (CREATE_UNIQUE, SET)
    fields = (TerritorySet("territories"), _OnSale("on_sale", essential=True))
    remembers = Remember.UPDATES

    def how_reviewed(self, want: Want) -> Reviewed:
        return Reviewed.WITH_ITEM if "product" in want.key else Reviewed.BEFORE_VERSION

    async def observe(self, view: AppleView, want: Want) -> Seen:
        owner = await shop.owner_of(view, want)
        row = await availability(view, owner)
        retired = is_retired(view, owner)
        if not want.fields or not (row or "territories" in want.fields or owner.approved or retired):
            # No territories are declared. Only a product that has never been on sale gets the default of "all".
            exists = row is not None or owner.approved
            return Seen(
                {},
                owner.gate,
                exists,
                order=Ordering(depends_on=owner.depends_on),
                per_field=PerField(resolved={"on_sale": None}),
            )
        live = await sold_in(view, row) if row else None
        await check_territories(view, want, live or ())
        wanted = await _wanted(view, want, live)
        seen = Seen(
            {"territories": live},
            _LAST if "group" in want.key and owner.approved and not wanted else owner.gate,
            exists=row is not None or not wanted,
            order=Ordering(depends_on=owner.depends_on),
            per_field=PerField(resolved={"territories": wanted}),
        )
        if "on_sale" in want.fields:
            return _retiring(seen, owner, want) if retired else _selling(seen, owner)
        return await _with_pre_orders(view, seen, live or [], wanted) if owner.is_app else seen

    async def apply(self, view: AppleView, job: Job) -> Mapping[str, Json]:
        owner = await shop.owner_of(view, job.want)
        wanted = await _wanted(view, job.want, await live_territories(view, owner))
        home, row = _home(view, owner.made), await availability(view, owner)
        everywhere = "except" in job.want.options or "territories" not in job.want.fields
        attributes = {_NEW: everywhere and not is_retired(view, owner)}
        listed = {"availableTerritories": jsonapi.links("territories", map(to_apple_code, wanted))}
        report_state(view, job, owner)
        if owner.is_app:
            row = await _set_for_app(view, job, row, attributes, wanted)
        elif owner.made.type == "inAppPurchases":
            request = jsonapi.post(
                "inAppPurchaseAvailabilities", attributes, {"inAppPurchase": owner.made.link} | listed
            )
            row = jsonapi.row_of(await job.steps.send(Step(request, SET)))
        else:
            found = row is not None
            if row is None:
                row, found = await home.create(view, job.steps, "subscriptionPlanAvailabilities", attributes, listed)
            if found and job.want.fields:
                await job.steps.send(Step(jsonapi.patch(row, attributes, listed), SET))
        home.rows.put(made := row)
        if not job.want.fields:
            return {}
        after = await shop.read_back(job.steps, lambda: sold_in(view, made, True), wanted.__eq__)
        return {"territories": after, "on_sale": bool(after)}

    def requests(self, change: Change) -> int:
        if "product" in change.key or change.action == "create":
            return 2
        return 1 + sum(len(set(each.before or ()) ^ set(each.after)) for each in change.fields)

    async def survey(self, view: AppleView) -> list[Want]:
        products = await shop.survey_products(view, self.name, "/availability")
        return [view.want(self.name, "availability"), *(want for want, _ in products)]

    async def pull(self, view: AppleView, want: Want, folder: Path) -> dict[str, Json]:
        row = await availability(view, await shop.owner_of(view, want))
        return {"territories": await pulled_territories(view, await sold_in(view, row), bool(row[_NEW]))} if row else {}


async def _create_for_app(view: AppleView, job: Job, attributes: Json, chosen: Collection[str]) -> Made[Row]:
    app = await view.app()
    every = await all_territories(view)
    entries = (({"available": each in chosen}, {"territory": territory_link(each)}) for each in every)
    links = {"app": app.link, "territoryAvailabilities": jsonapi.inline("territoryAvailabilities", entries)}

    async def find() -> Row | None:
        """A placeholder has the same id as the real one, so only its list of territories tells them apart."""
        row = await _home(view, app).rows.first(bool, fresh=True)
        if row is None or await unless_placeholder(_entries(view, row).first(bool, fresh=True)) is None:
            return None
        return row

    request = jsonapi.post("appAvailabilities", attributes, links)
    return await job.steps.create(Create(request, CREATE_UNIQUE, f"appAvailabilities/{app.id}", jsonapi.row_of, find))


async def _set_for_app(view: AppleView, job: Job, row: Row | None, attributes: Json, wanted: Iterable[str]) -> Row:
    """An app's availability is created once, with every territory. After that, each territory is changed alone."""
    chosen = set(wanted)
    if row is None:
        row, found = await _create_for_app(view, job, attributes, chosen)
        if not found:
            return row
    rows = _entries(view, row)

    async def turn(entry: Row) -> None:
        if bool(entry["available"]) != (available := from_apple_code(entry.linked_id("territory")) in chosen):
            await job.steps.send(Step(jsonapi.patch(entry, {"available": available}), SET))

    await together(map(turn, await rows.all()))
    return row
