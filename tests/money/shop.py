"""A yearly subscription `pro` and a purchase `life`, on both stores and in a few territories."""

from money.books import PLACES, books, day
from support import media
from support.sandbox_apple import set_product_state, shift_apple_rates
from support.world import APP

DAY = 86400
ALL = "price,price-jump,migrate,publish,delete,overwrite"
_SOLD = {"territories": list(PLACES), "review": {"screenshot": "shot.png"}}
PRO = _SOLD | {"type": "subscription", "group": "Pro", "period": "P1Y", "price": "29.99 USD"}
PRO |= {"locales": {"en-US": {"name": "Pro", "description": "Everything"}}}
LIFE = _SOLD | {"type": "non_consumable", "price": "79.99 USD"}
LIFE |= {"locales": {"en-US": {"name": "Life", "description": "Everything"}}}


def write(world, pro=None, life=None, app=None, **top):
    """Each product is what differs from the usual one. A value of ... takes a key out."""
    if not (world.folder / "shot.png").exists():
        media.png(world.folder / "shot.png", (640, 920), "shot")
    products = {
        key: {name: value for name, value in (usual | own).items() if value is not ...}
        for key, usual, own in (("pro", PRO, pro), ("life", LIFE, life))
        if own is not None
    }
    world.write({"apple": {"bundle_id": APP}, "play": {"package": APP}, "products": products, **(app or {})}, **top)


def selling(world, pro=None, life=None, **more):
    """On sale on both stores, and approved on the App Store."""
    write(world, pro, life, **more)
    world.apply("--allow", "price,publish").expect(0, 3)
    for key, own in (("pro", pro), ("life", life)):
        if own is not None:
            set_product_state(world.store, APP, key, "APPROVED")
    world.check_traffic()


def applied(world, pro=None, life=None, allow="price", **more):
    write(world, pro, life, **more)
    return world.apply("--allow", allow).expect(0)


def shift_rates(world, factor):
    shift_apple_rates(world.store, factor)
    world.store.shift_play_rates(factor)


def pass_days(world, days):
    world.store.advance(days * DAY)


def regular(world, store, ahead=0):
    """The subscription's price by territory, that many days from now."""
    book = books(world.store)[store, "pro"]
    return {place: book.regular(place, day(store, ahead)) for place in PLACES}


def manifest(world):
    return (world.folder / "storeplan.yaml").read_text()


def edit(world, old, new):
    assert old in manifest(world)
    (world.folder / "storeplan.yaml").write_text(manifest(world).replace(old, new, 1))


def rows(plan, ending, territory="US"):
    """A territory's rows in the changes whose address ends so."""
    fields = [field for change in plan["changes"] if change["address"].endswith(ending) for field in change["fields"]]
    return [
        row for each in fields if each["shape"] == "prices" for row in each["detail"] if row["territory"] == territory
    ]
