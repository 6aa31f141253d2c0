"""A plan's prices. The first of them makes the plan, and the product if need be, as a draft."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from storeplan.api import ONCE, SET, Approval, Block, Change, Declared, Field, Job, Json, Kind, Landing, Seen, Want, now
from storeplan_providers.model.price_table import NO_CHOICE, Amounts, Prices, by_hand, rises, rows
from storeplan_providers.play.products import migration, names
from storeplan_providers.play.products.conversion import Fixed
from storeplan_providers.play.products.locale import new_listings
from storeplan_providers.play.products.plans import PREPAID, Plan, locate
from storeplan_providers.play.products.sale import everywhere, is_on_sale
from storeplan_providers.play.products.settings import new_plan
from storeplan_providers.play.products.shelf import Edit
from storeplan_providers.play.products.shop import Shop
from storeplan_providers.play.products.surveying import plan_wants, pulled_prices
from storeplan_providers.play.products.wire import money_of, with_entry
from storeplan_providers.play.view import PlayView

_NO_ROOM = Block(
    "A migration is tracked in up to five of the base plan's 20 tags, and too few are free.",
    "Remove some of its tags first.",
)


@dataclass(frozen=True)
class _Migration(Field):
    """The regions whose subscribers are to be moved. That is work to do, and nobody's value."""

    def alike(self, live: Json, known: Json) -> bool:
        return True


def fixed_by(declared: Declared, base: str | None, within: Collection[str] | None = None) -> Fixed:
    amounts = {region: each for region, each in declared.value.items() if within is None or region in within}
    return Fixed(amounts, declared.value.at, base)


async def coming_prices(shop: Shop, plan: Plan, reconvert: bool) -> Amounts:
    """The plan's prices once the manifest's are applied."""
    if plan.block or not (want := shop.beside(plan.declared, names.PRICE)):
        return plan.prices
    base, regions = want.options["base"], await plan.sold_in(shop) | plan.prices.keys()
    # The base territory has its price even where nothing is sold, since it shows that the others are done.
    within = regions | {base} if "territories" in plan.declared.fields else None
    return await shop.converter.table(fixed_by(want.fields["prices"], base, within), plan.prices, regions, reconvert)


class Price(Kind[PlayView]):
    name, label = names.PRICE, "price"
    address_form = "product/KEY/price"
    contracts = (ONCE, SET)
    asks = (Approval.MIGRATE,)
    again = "Subscribers are migrated once."
    fields = (Prices("prices", title="price"), _Migration("migration", title="move existing subscribers"))

    async def observe(self, view: PlayView, want: Want) -> Seen:
        plan = await locate(view.shop, want)
        declared = want.fields["prices"].value
        live = plan.prices
        wanted = {**live, **declared} if plan.block else await coming_prices(view.shop, plan, want.reconvert)
        choice, pending = want.options["existing_subscribers"], migration.pending(plan.live)
        rising = rises(live, wanted) if _has_subscribers(plan) else []
        # Play never shows who kept an older price, so moving them later has to be asked for.
        later = live if want.resend and _has_subscribers(plan) else ()
        due = sorted({*pending, *rising, *later}) if choice == "migrate" else []
        block = plan.block or _too_early(want, live) or (NO_CHOICE if rising and not choice else None)
        block = block or (_NO_ROOM if due and not migration.has_room(plan.live, due) else None)
        return Seen(
            {"prices": live, "migration": sorted(pending) if pending and not due else None},
            plan.block or Landing.LIVE,
            exists=plan.live is not None,
            gates={"prices": block} if block else {},
            resolved={"prices": wanted, "migration": due or None},
            details={"prices": rows(live, wanted, by_hand(want, declared), {}, None)},
            needs={"migration": [Approval.MIGRATE] * bool(due)},
            cautions=() if block else tuple(_cautions(plan, want, wanted, due, pending)),
        )

    async def apply(self, view: PlayView, job: Job) -> Mapping[str, Json]:
        shop, plan = view.shop, await locate(view.shop, job.want)
        wanted, due = job.values.get("prices", plan.prices), job.values.get("migration")
        moved = {region: amount for region, amount in wanted.items() if plan.prices.get(region) != amount}
        if moved:
            plan = await _write(shop, job, plan, moved)
        if due:
            await migration.migrate(view, job.steps, plan, due)
        if "migration" in job.values and migration.pending(plan.live):
            plan = await plan.write(shop, job.steps, lambda live: migration.marked(live, ()))
        # Another region that someone has changed meanwhile is theirs, and no fault of this write.
        return {"prices": {**wanted, **{region: plan.prices.get(region) for region in moved}}, "migration": due}

    def requests(self, change: Change) -> int:
        return 1 + 2 * any(each.name == "migration" for each in change.fields)

    async def survey(self, view: PlayView) -> list[Want]:
        return await plan_wants(view, self.name, "/price")

    async def pull(self, view: PlayView, want: Want, folder: object) -> dict[str, Json]:
        return await pulled_prices(view.shop, (await locate(view.shop, want)).prices, want.origin)


def _has_subscribers(plan: Plan) -> bool:
    return plan.family.renews and is_on_sale(plan.live) is not None and PREPAID not in plan.live


def _too_early(want: Want, live: Amounts) -> Block | None:
    start = want.options["start"]
    if not live or not start or start <= now().date().isoformat():
        return None
    reason = f"The price is to start on {start}, and Google Play cannot schedule one."
    return Block(reason, "Apply again on that day (UTC).", waiting_helps=True)


def _cautions(plan: Plan, want: Want, wanted: Amounts, due: Collection[str], pending: Collection[str]) -> Iterator[str]:
    if not plan.live:
        yield f"The first price also makes the {plan.family.plan_noun}, as a draft. Its ids can never be changed."
    if due:
        yield "Google Play notifies the subscribers who are moved, and cancels those who do not accept a higher price."
    elif _has_subscribers(plan) and rises(plan.prices, wanted):
        yield (
            "Existing subscribers keep their price. To move them later, write `existing_subscribers: migrate` "
            f"and apply with `--resend {want.address}`."
        )
    if due and pending:
        yield (
            "An earlier run raised the price and was cut off. It may have moved the subscribers already; "
            "`existing_subscribers: keep` closes the matter without asking Google Play again."
        )
    if _has_subscribers(plan) and rises(wanted, plan.prices) and not (due and want.resend):
        yield "On Google Play a lower price reaches new subscribers only."
    if plan.prices and "territories" not in plan.declared.fields and (new := wanted.keys() - plan.prices.keys()):
        yield f"A price does not put the product on sale in {', '.join(sorted(new))}. `territories` does."


async def _write(shop: Shop, job: Job, plan: Plan, moved: Amounts) -> Plan:
    family, base = plan.family, job.want.options["base"]
    # New regions of a published plan start closed. Opening them is the product's change, which needs `publish`.
    first = not plan.prices and is_on_sale(plan.live) is None
    opening = await plan.sold_in(shop) if first else set()
    worldwide = first and everywhere(plan.declared.values.get("territories", {}))
    follows_base = base and (base in moved or job.want.reconvert)
    elsewhere = None
    if follows_base and (worldwide or family.elsewhere in (plan.live or ())):
        elsewhere = (await shop.converter.from_base(fixed_by(job.want.fields["prices"], base))).elsewhere

    def edit(product: Json) -> Json:
        live = replace(plan, product=product).live or new_plan(plan, product.get(family.plans, []))
        configs = family.configs(live)
        for region, amount in moved.items():
            config = configs.get(region) or family.opened({"regionCode": region}, region in opening)
            configs[region] = config | {"price": money_of(amount)}
        live = live | {family.regions: list(configs.values())}
        if elsewhere:
            live[family.elsewhere] = (live.get(family.elsewhere) or family.opened({}, True)) | elsewhere
        if due := job.values.get("migration"):
            live = migration.marked(live, due)
        product = product if "listings" in product else product | {"listings": new_listings(shop, plan)}
        return with_entry(product, family.plans, family.plan_id, live)

    mask = [family.plans, *(() if plan.product else ["listings"])]
    return replace(plan, product=await shop.products[family].write(job.steps, Edit((plan.product_id,), mask, edit)))
