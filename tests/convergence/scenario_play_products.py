from datetime import timedelta

from convergence.scenarios import Scenario
from products.play_shop import coins, declare, yearly
from support import clock
from support.world import APP

_ALLOW = "price,publish,migrate,delete,overwrite"
_FEW = ["US", "DE"]


def _offered(world):
    declare(
        world,
        pro=yearly(territories=_FEW, introductory={"trial": "P1W"}),
        coins=coins(territories=_FEW, play={"offers": {"sale": {"price": "2.99 USD"}}}),
    )


def _raised(world):
    """One subscription, with another name, a higher price for all, and a territory less."""
    declare(world, pro=yearly(territories=_FEW))
    world.apply("--allow", _ALLOW).expect(0)
    text = {"en-US": {"name": "Tide Plus"}}
    declare(world, pro=yearly(territories=["US"], price="44.99 USD", existing_subscribers="migrate", locales=text))


def _on_sale(world):
    """A trial that is live pauses in one territory, and a one-time product is reduced."""
    declare(world, pro=yearly(territories=_FEW, introductory={"trial": "P1W"}), coins=coins(territories=_FEW))
    world.apply("--allow", _ALLOW).expect(0)
    start, end = (str(clock.started().date() + timedelta(days)) for days in (300, 304))
    sale = {"start": start, "end": end, "discount": "30%"}
    in_germany = {"autumn": sale | {"duration": "P1Y", "territories": ["DE"]}}
    declare(
        world,
        pro=yearly(territories=_FEW, introductory={"trial": "P1W"}, sales=in_germany),
        coins=coins(territories=_FEW, sales={"autumn": sale}),
    )


def _unsold(world):
    declare(world, pro=yearly(territories=_FEW), coins=coins(territories=_FEW))


def _truth(store):
    return store.play_products(APP)


SCENARIOS = [
    Scenario("play-new-products", ("play.product",), _unsold, _truth, _ALLOW),
    Scenario("play-new-offers", ("play.offer",), _offered, _truth, _ALLOW),
    Scenario("play-sales", ("play.offer",), _on_sale, _truth, _ALLOW),
    Scenario("play-rise", ("play.product_price", "play.product_locale"), _raised, _truth, _ALLOW),
]
