"""What a monetization lead wants, and the edits that such a person makes."""

from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal

from money import shop
from money.books import day

BASES = {"pro": ["19.99", "24.99", "29.99", "32.99", "39.99"], "life": ["49.99", "69.99", "79.99", "89.99"]}
PINS = {"IN": ["799 INR", "1299 INR", "1999 INR"], "DE": ["24.99 EUR", "34.99 EUR", "44.99 EUR"]}


@dataclass
class Sale:
    start: str
    end: str
    percent: int
    active: bool = True

    def covers(self, when):
        return self.start <= when < self.end


@dataclass
class Wish:
    """One product."""

    key: str
    base: str
    pins: dict = field(default_factory=dict)
    start: str | None = None
    choice: str | None = None
    trial: bool = False
    sales: dict = field(default_factory=dict)
    ever_charged: dict = field(default_factory=lambda: defaultdict(set))  # Regular prices, by store and territory.

    def fixed(self):
        return {"US": Decimal(self.base)} | {place: Decimal(pin.split()[0]) for place, pin in self.pins.items()}

    def sale_on(self, when):
        return next((sale for sale in self.sales.values() if sale.active and sale.covers(when)), None)

    def block(self):
        length = {"duration": "P1Y"} if self.key == "pro" else {}
        sales = {
            name: {"start": sale.start, "end": sale.end, "discount": f"{sale.percent}%", "active": sale.active} | length
            for name, sale in self.sales.items()
        }
        said = {"price": f"{self.base} USD", "prices": self.pins, "price_start": self.start, "sales": sales}
        said |= {"existing_subscribers": self.choice, "introductory": self.trial and {"trial": "P1W"}}
        return {key: value for key, value in said.items() if value}


def write(world, wishes):
    shop.write(world, **{wish.key: wish.block() for wish in wishes})


def reprice(wish, dice):
    wish.base = dice.choice(BASES[wish.key])
    redate(wish, dice)


def redate(wish, dice):
    wish.start = dice.choice([None, day("apple", dice.choice([3, 5, 20]))])


def pin(wish, dice):
    place = dice.choice(list(PINS))
    if wish.pins.pop(place, None) is None or dice.random() < 0.5:
        wish.pins[place] = dice.choice(PINS[place])


def choose(wish, dice):
    if wish.key == "pro":
        wish.choice = dice.choice(["keep", "migrate"])


def add_sale(wish, dice):
    ahead = dice.choice([0, 1, 4, 10, 25])
    sale = Sale(day("apple", ahead), day("apple", ahead + dice.choice([1, 4, 15])), dice.choice([20, 30, 45]))
    if all(sale.end <= other.start or other.end <= sale.start for other in wish.sales.values()):
        wish.sales[f"sale-{len(wish.sales)}"] = sale


def change_sale(wish, dice):
    if wish.sales:
        sale = dice.choice(list(wish.sales.values()))
        if dice.random() < 0.5:
            sale.active = False
        else:
            sale.percent = dice.choice([20, 30, 45])


EDITS = [reprice, reprice, reprice, redate, pin, choose, choose, add_sale, add_sale, change_sale]
