"""Price points. None is stored: an id spells out its owner, territory and rung."""

import base64
import re
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

from storeplan_sandbox.apple import money
from storeplan_sandbox.wire import Json

OWNERS = {
    "appPricePoints": "apps",
    "inAppPurchasePricePoints": "inAppPurchases",
    "subscriptionPricePoints": "subscriptions",
}
_SPELLED = re.compile(rb'\{"s":"([0-9]+)","t":"([A-Z]{3})","p":"([0-9]{1,4})([A-Z]{3})?"\}')


class Point(NamedTuple):
    owner: str
    territory: str
    currency: str
    rung: int

    @property
    def id(self) -> str:
        """The id names the currency only if the territory has changed to another, so older ids stay valid."""
        currency = "" if money.CURRENCY_OF.get(self.territory) == self.currency else self.currency
        spelled = f'{{"s":"{self.owner}","t":"{self.territory}","p":"{self.rung}{currency}"}}'
        return base64.urlsafe_b64encode(spelled.encode()).decode().rstrip("=")

    def amounts(self) -> Json:
        return _amounts(self.currency, self.rung)

    def equalized(self, territory: str, currency: str, shift: float) -> "Point":
        return Point(self.owner, territory, currency, _equalize(self.currency, self.rung, currency, shift))


_equalize = lru_cache(maxsize=2**14)(money.equalize)


@cache
def _amounts(currency: str, rung: int) -> Json:
    price = money.ladder(currency)[rung]
    net = price / (1 + money.TAX.get(currency, 0))
    amounts = {"customerPrice": price, "proceeds": net * Decimal("0.7"), "proceedsYear2": net * Decimal("0.85")}
    return {name: money.written(amount) for name, amount in amounts.items()}


def rungs(type_name: str, currency: str) -> range:
    """Only an app can be free."""
    return range(0 if type_name == "appPricePoints" else 1, len(money.ladder(currency)))


def parse(type_name: str, point_id: str) -> Point | None:
    try:
        match = _SPELLED.fullmatch(base64.urlsafe_b64decode(point_id + "=="))
    except ValueError:
        return None
    if match is None:
        return None
    territory = match[2].decode()
    currency = match[4].decode() if match[4] else money.CURRENCY_OF.get(territory)
    if currency is None:
        return None
    point = Point(match[1].decode(), territory, currency, int(match[3]))
    return point if point.rung in rungs(type_name, currency) and point.id == point_id else None
