from convergence.scenarios import Scenario
from support import media
from support.apple_shop import day
from support.sandbox_apple import apple_products, set_product_state
from support.world import APP

ALLOW = "overwrite,delete,price,publish,migrate"
WHERE = ["US", "DE"]
YEARLY = {"type": "subscription", "group": "Pro", "period": "P1Y"}


def write(world, products, **apple):
    # The suite has someone else send each create first, and only a store that refuses the second can be left with one.
    world.store.configure(unique_group_names=True, unique_offer_code_names=True, second_custom_code="refuse")
    world.write({"apple": {"bundle_id": APP, **apple}, "products": products})


def catalogue(world, edition):
    media.png(world.folder / f"review-{edition}.png", (640, 920), edition)
    shared = {
        "territories": WHERE[:edition],
        "locales": {"en-US": {"name": f"Tide {edition}"}, "de-DE": {"name": "Gezeiten"}},
        "review": {"note": f"Note {edition}"},
    }
    return {
        "coins": {"type": "consumable", "price": f"{edition + 2}.99 USD", **shared},
        "pro.yearly": {**YEARLY, "price": "39.99 USD", **shared, "review": {"screenshot": f"review-{edition}.png"}},
    }


def approved(world, products):
    write(world, products)
    world.apply("--allow", ALLOW).expect(0)
    for key in products:
        set_product_state(world.store, APP, key, "APPROVED")


def first_products(world):
    world.reset(new=True)
    write(world, catalogue(world, 1), price="free", territories=WHERE, grace_period={"duration": "P16D"})


def after_approval(world):
    def products(edition):
        """Prices are left to `repriced`, since every run of this would look up their price points."""
        unpriced = {
            key: {name: value for name, value in each.items() if name not in ("price", "review")}
            for key, each in catalogue(world, edition).items()
        }
        unpriced["pro.yearly"]["introductory"] = {"trial": f"P{edition}W"}
        return unpriced

    approved(world, products(1))
    write(world, products(2), territories={"except": ["CN"]})


def repriced(world):
    """A scheduled change gives way to another."""

    def priced(amount):
        return {"pro.yearly": {**YEARLY, "territories": ["IN"], "prices": {"IN": f"{amount} INR"}}}

    approved(world, priced(3499))
    write(world, priced(2999))
    world.apply("--allow", ALLOW).expect(0)
    write(world, priced(2499))


def offers(world):
    products = {"pro.yearly": {**YEARLY, "territories": WHERE}}
    approved(world, products)
    half = {"price": "19.99 USD", "duration": "P6M"}
    codes = {"custom_codes": {"SPRING": {"count": 50}}, "one_time_codes": {day(30): {"count": 500}}}
    products["pro.yearly"] |= {
        "promotional_offers": {"half": half},
        "win_back_offers": {"back": {**half, "paid_months": 3, "lapsed_months": [2, 12]}},
        "offer_codes": {"Spring": {"trial": "P1M", "customers": ["new"], **codes}},
    }
    write(world, products, promoted=["pro.yearly"])


def sales(world):
    """A trial is cut short and brought back, and a purchase's schedule gets a lower price for some days."""
    world.store.configure(future_intro_offers="any")
    products = {
        "coins": {"type": "consumable", "price": "9.99 USD", "territories": WHERE},
        "pro.yearly": {**YEARLY, "price": "39.99 USD", "territories": WHERE, "introductory": {"trial": "P1W"}},
    }
    approved(world, products)
    spring = {"start": day(30), "end": day(34), "discount": "50%"}
    products["coins"]["sales"] = {"spring": spring}
    products["pro.yearly"]["sales"] = {"spring": spring | {"duration": "P1Y"}}
    write(world, products)


def scenario(name, kinds, prepare, **more):
    def truth(store):
        return apple_products(store, APP)

    return Scenario(f"apple-{name}", tuple(f"apple.{each}" for each in kinds.split()), prepare, truth, ALLOW, **more)


SCENARIOS = [
    scenario(
        "first-products",
        "group group_text product product_text review_screenshot availability price subscription_price grace_period",
        first_products,
    ),
    scenario("after-approval", "product_text availability introductory_offer", after_approval),
    scenario("repriced", "subscription_price", repriced),
    scenario("offers", "promotional_offer win_back_offer offer_code custom_code promoted", offers),
    scenario("sales", "price introductory_offer", sales),
    # A batch has no key, so one that someone else mints at the same moment is simply another.
    scenario("codes", "code_batch", offers, without=("conflict",)),
]
