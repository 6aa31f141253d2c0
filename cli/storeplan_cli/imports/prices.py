"""What `prices import` does: settles which line of the manifest each price of a sheet belongs on."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from storeplan.api import BadInput, Diagnostics, Keys, Manifest, Map, Origin, bad_input, counted, did_you_mean, shown
from storeplan.manifest.load import load
from storeplan_cli.repricing.preview import PriceSlot, Repriced, repriced, with_values
from storeplan_cli.shelves import Shelves, shelves
from storeplan_providers.formats.price_sheet import SheetPrice, read_prices
from storeplan_providers.model.catalogue import Price, Product
from storeplan_providers.model.money import Money, NotMoney, exact, payable
from storeplan_providers.model.stores import STORES
from storeplan_providers.model.territories import CURRENCIES, FORMER, territory

_STORE_NAMES = {
    **dict.fromkeys(("", "both", "all"), ""),
    **dict.fromkeys(("apple", "app store", "ios"), "apple"),
    **dict.fromkeys(("play", "google play", "google", "android"), "play"),
}


Wanted = dict[PriceSlot, dict[str, Money]]  # By store.


@dataclass(frozen=True, slots=True)
class PriceImport:
    read: int
    unedited: int  # Exported rows that are as they were, and so do not count.
    repriced: Repriced
    found: Diagnostics


def import_prices(
    folder: Path, file: Path, app: str | None, product: str | None, sheet: str | None, mark: str | None
) -> PriceImport:
    manifest, found = load(folder), Diagnostics()
    # A faulty entry is missing from the tree. Faulty prices are found later, and the sheet may be what corrects them.
    manifest.found.raise_errors()
    sold = shelves(manifest, app)
    prices = read_prices(file, sheet, _names(sold), mark, found)
    prices = [price for price in prices if not app or price.app in ("", app)]
    edited = [price for price in prices if not (price.check and price.check.held(price.amount))]
    wanted = _wanted(edited, product, sold, found)
    found.raise_errors()
    if not prices:
        raise bad_input(
            "bad-sheet", "The sheet holds no price.", Origin(shown(file)), "Check that it is the right one."
        )
    if bare := next((price for price in edited if price.currencies is None), None):
        message = "Where the sheet names no currency, an amount is taken to be in the territory's own."
        found.note("own-currency", message, bare.origin, "Add a `currency` column to have that checked.")
    values = _values(manifest, wanted)
    if values:
        # A new base moves the policy's prices, perhaps away from what the sheet says.
        values |= _values(with_values(manifest, values), wanted)
    return PriceImport(len(prices), len(prices) - len(edited), repriced(manifest, values), found)


def _wanted(prices: Iterable[SheetPrice], product: str | None, sold: Shelves, found: Diagnostics) -> Wanted:
    names = _names(sold)
    wanted: Wanted = {}
    origins: dict[tuple[PriceSlot, str], Origin] = {}
    for price in prices:
        try:
            place = PriceSlot(*_product(price, product, names, sold), price.territory)
            for store, money in _amounts(price, sold[place[:2]], found).items():
                _check_fresh(price, money, sold[place[:2]][store])
                first = wanted.setdefault(place, {}).setdefault(store, money)
                origin = origins.setdefault((place, store), price.origin)
                if first != money:
                    message = f"`{place.product}` in {place.territory} is {money} here and {first} at {origin}."
                    raise bad_input("priced-twice", message, price.origin, "Keep one of them.")
        except BadInput as fault:
            found.extend(fault.diagnostics)
    return wanted


def _check_fresh(price: SheetPrice, money: Money, product: Product) -> None:
    """Whoever edited the cell did not know of a change that the manifest has had since the export."""
    now = _price_in(product, price.territory)
    declared = now.money.text if now else None
    if price.check and declared != money.text and not price.check.was_declared(declared):
        since = f"It says {declared} now ({now.origin})." if now else "It has no price there now."
        message = f"`{product.key}` in {price.territory} has changed in the manifest since the export. {since}"
        remedy = "Export again, and edit that sheet. To import this price all the same, empty its `check` cell."
        raise bad_input("stale-sheet", message, price.origin, remedy)


def _values(manifest: Manifest, wanted: Wanted) -> dict[Keys, str]:
    """The lines to write, for the prices that the manifest does not have yet."""
    sold, values = shelves(manifest, None), {}
    for place, amounts in wanted.items():
        block = manifest.tree["apps"][place.app]["products"][place.product]
        for keys, money in _lines(place.territory, amounts, sold[place[:2]], block).items():
            values["apps", place.app, "products", place.product, *keys] = money.text
    return values


def _names(sold: Shelves) -> dict[str, list[tuple[str, str]]]:
    """A sheet may call a product by its name in the manifest, or else by a store's id, or by either in another case."""
    by_key: dict[str, list[tuple[str, str]]] = {}
    by_id: dict[str, list[tuple[str, str]]] = {}
    for place, stores in sold.items():
        by_key.setdefault(place[1], []).append(place)
        for name in {product.id for product in stores.values()}:
            by_id.setdefault(name, []).append(place)
    names = by_id | by_key
    folded: dict[str, list[tuple[str, str]]] = {}
    for name, places in names.items():
        folded[name.casefold()] = list(dict.fromkeys([*folded.get(name.casefold(), ()), *places]))
    return folded | names


def _product(
    price: SheetPrice, given: str | None, names: Mapping[str, list[tuple[str, str]]], sold: Shelves
) -> tuple[str, str]:
    name, line = price.product or given, price.origin._replace(column=0)
    if not name:
        if len(sold) == 1:
            return next(iter(sold))
        remedy = "Give each row a `product`, or name one with `--product NAME`."
        raise bad_input("which-product", "The sheet does not say which product is meant.", Origin(line.file), remedy)
    places = [
        place for place in names.get(name if name in names else name.casefold(), ()) if price.app in ("", place[0])
    ]
    if not places:
        message = f"`{name}` is not a product of {f'`{price.app}`' if price.app else 'the manifest'}."
        remedy = did_you_mean(name, names.keys() - {name}, "Declare it under `products` first.")
        raise bad_input("unknown-product", message, line, remedy)
    if len(places) > 1:
        message = f"`{name}` may be {' or '.join('/'.join(place) for place in places[:3])}."
        raise bad_input("which-product", message, line, "Use its name in the manifest, and `--app NAME` for the app.")
    return places[0]


def _currency(store: str, product: Product, code: str) -> str | None:
    """The manifest may know of a territory or a currency that is newer than our tables."""
    declared = _price_in(product, code)
    if declared and declared.money.currency != FORMER[store].get(code):
        return declared.money.currency
    return CURRENCIES[store].get(code)


def _amounts(price: SheetPrice, stores: Mapping[str, Product], found: Diagnostics) -> dict[str, Money]:
    """The price for each store that charges its currency there."""
    code, origin = price.territory, price.origin
    if (only := _STORE_NAMES.get(price.store.casefold())) is None or (only and only not in stores):
        message = f"`{price.store}` is not a store that has this product."
        raise bad_input("bad-value", message, origin, f"Write {' or '.join(stores)}, or leave it empty.")
    meant = [only] if only else list(stores)
    charged = {store: currency for store in meant if (currency := _currency(store, stores[store], code))}
    if not charged:
        message = f"{code} is not a territory of {' or '.join(STORES[store].title for store in meant)}."
        raise bad_input("unknown-territory", message, origin, "Remove this price.")
    fitting = {store: each for store, each in charged.items() if price.currencies is None or each in price.currencies}
    try:
        if price.currencies and len(price.currencies) == 1:
            payable(exact(price.amount, min(price.currencies)))
        if len(set(fitting.values())) == 1:
            amounts = {store: payable(exact(price.amount, currency)) for store, currency in fitting.items()}
            for store in charged.keys() - fitting.keys():
                message = f"This price is not for {STORES[store].title}, which charges {charged[store]} in {code}."
                found.note("one-store-price", message, origin, f"Add a row in {charged[store]} to set it there too.")
            return amounts
    except NotMoney as fault:
        raise bad_input(fault.code, fault.message, origin, fault.remedy) from None
    raise _wrong_currency(price, charged, is_ambiguous=bool(fitting))


def _wrong_currency(price: SheetPrice, charged: Mapping[str, str], is_ambiguous: bool) -> BadInput:
    pays = " and ".join(f"{currency} on {STORES[store].title}" for store, currency in charged.items())
    if is_ambiguous:
        message, remedy = f"{price.territory} pays in {pays}.", "Say which currency this price is in."
    else:
        currencies = " or ".join(sorted(price.currencies or ()))
        message = f"{price.territory} pays in {pays}, and this price is in {currencies}."
        remedy = "Work out the price in that. storeplan never relabels an amount."
    return bad_input("wrong-currency", message, price.origin, remedy)


def _lines(code: str, amounts: Mapping[str, Money], stores: Mapping[str, Product], block: Map) -> dict[Keys, Money]:
    """The lines for one territory of a product, below the product's block.

    A price goes in the shared block if every store that would take it from there is to have it. Otherwise it goes in
    its own store's block.
    """
    bases = {store for store, each in stores.items() if each.pricing and each.pricing.base_territory == code}
    lines: dict[Keys, Money] = {}
    for store, money in amounts.items():
        if (old := _price_in(stores[store], code)) and old.money == money:
            continue
        is_base, shared = store in bases, _stands(block, code, store in bases)
        users = _users_of_shared_line(code, money, is_base, stores, block)
        all_agree = all(amounts.get(each) == money and (each in bases) == is_base for each in users)
        if store in users and all_agree and lines.get(shared, money) == money:
            keys = shared or ("prices", code)
        else:
            new_line = ("price",) if is_base else ("prices", code)
            keys = (store, *(_stands(block.child(store), code, is_base) or new_line))
        lines.setdefault(keys, money)
        if is_base:
            lines |= dict.fromkeys(_repeats_of_base(code, keys, store, block), lines[keys])
    return lines


def _price_in(product: Product, code: str) -> Price | None:
    return product.pricing.prices.get(code) if product.pricing else None


def _users_of_shared_line(
    code: str, money: Money, is_base: bool, stores: Mapping[str, Product], block: Map
) -> list[str]:
    """The stores that a line in the product's shared block would reach, having no line of their own."""
    users = [each for each in stores if not _stands(block.child(each), code, is_base)]
    if is_base:
        return users
    charged = {each: currency for each in users if (currency := _currency(each, stores[each], code))}
    if not _stands(block, code, is_base):
        return list(charged)
    # A line that is there already reaches the stores that take it now, and those that charge the new currency.
    taking_it = {each for each in charged if (price := _price_in(stores[each], code)) and price.source == "hand"}
    return [each for each, currency in charged.items() if currency == money.currency or each in taking_it]


def _repeats_of_base(code: str, base_keys: Keys, store: str, block: Map) -> Iterator[Keys]:
    """An entry of `prices` that repeats the base price beside it has to move with it."""
    for prefix, holder in (((), block), ((store,), block.child(store))):
        if base_keys[:-1] == prefix and (repeat := _stands(holder, code, False)):
            yield *prefix, *repeat


def _stands(block: Map, code: str, is_base: bool) -> Keys:
    """The keys under which a block has this price, however it spells the territory."""
    if is_base:
        return ("price",) if "price" in block else ()
    prices = block.get("prices", ())
    name = code if code in prices else next((name for name in prices if territory(name) == code), None)
    return ("prices", name) if name else ()


def report(result: PriceImport, dry_run: bool) -> Iterator[str]:
    read = f"Read {counted(result.read, 'price')}."
    if result.unedited:
        read += f" {result.read - result.unedited:,} of them changed since the export, and only those count."
    if result.repriced.files:
        yield read
        yield from result.repriced.lines(dry_run)
    else:
        yield f"{read} The manifest already has them all."
