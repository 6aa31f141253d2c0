"""What `prices export` writes: a row for each price, shared where the stores agree."""

from pathlib import Path

from storeplan.manifest.load import load
from storeplan_cli.shelves import shelves
from storeplan_providers.formats.price_check import Check
from storeplan_providers.formats.price_sheet import HEADER
from storeplan_providers.model.catalogue import Price
from storeplan_providers.model.money import Money
from storeplan_providers.model.territories import CURRENCIES


def price_rows(folder: Path, app: str | None) -> list[tuple[str, ...]]:
    manifest = load(folder)
    sold = shelves(manifest, app)
    manifest.found.raise_errors()
    rows: list[tuple[str, ...]] = [HEADER]
    for (name, key), stores in sold.items():
        tables = {store: product.pricing.prices if product.pricing else {} for store, product in stores.items()}
        for code in sorted({code for prices in tables.values() for code in prices}):
            here = {
                store: prices.get(code)
                for store, prices in tables.items()
                if code in prices or code in CURRENCIES[store]
            }
            if len({price and price.money for price in here.values()}) == 1:
                here = {"": next(iter(here.values()))}
            rows += [_row((name, key, store, code), price) for store, price in here.items() if price]
    return rows


def _row(place: tuple[str, ...], price: Price) -> tuple[str, ...]:
    check = Check.of(place, price.money.amount, price.money.text)
    return *place, price.money.currency, number(price.money), price.source, str(check)


def number(money: Money) -> str:
    """A fourth decimal keeps a dinar's `1.250` from being read as thousands."""
    decimals = money.number.partition(".")[2]
    return f"{money.number}0" if len(decimals) == 3 else money.number
