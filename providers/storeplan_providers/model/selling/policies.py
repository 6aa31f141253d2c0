"""Prices by purchasing power. They follow from the manifest and pinned figures alone, so they never move unasked."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from storeplan.api import BadInput, Declared, Manifest, Map, Origin, bad_input, did_you_mean, shown
from storeplan_providers.model.endings import Ending
from storeplan_providers.model.money import Money, decimals
from storeplan_providers.model.price_index import PUBLISHED, Index
from storeplan_providers.model.sheets import (
    TERRITORY_HEADINGS,
    Convention,
    SheetRow,
    column,
    csv_readings,
    readings_of,
    table,
)
from storeplan_providers.model.territories import ALPHA_3, CHARGED, home_of
from storeplan_providers.model.territory_names import named_territory

_NO_CEILING = Decimal("Infinity")


@dataclass(frozen=True, slots=True)
class Policy:
    """For one store, whose `currencies` are those of our table. `among` picks the territories to which it applies."""

    index: Index
    floor: Decimal
    ceiling: Decimal
    endings: Mapping[str, str]
    currencies: Mapping[str, str]
    among: Callable[[Mapping[str, str]], list[str]] = list
    _derived: dict[tuple[str, Money], dict[str, Money]] = field(default_factory=dict)

    def derive(self, base_territory: str, base: Money) -> dict[str, Money]:
        """The index must have the base's level and rate. A territory that lacks either is left to the store."""
        if (base_territory, base) not in self._derived:
            self._derived[base_territory, base] = self.derive_in(self.currencies, base_territory, base)
        return self._derived[base_territory, base]

    def derive_in(self, currencies: Mapping[str, str], base_territory: str, base: Money) -> dict[str, Money]:
        """As `derive`, for the territories and currencies that a store has named."""
        levels, rates = self.index
        prices = {}
        for code in self.among(currencies):
            currency = currencies[code]
            if code in levels and currency in rates:
                full = base.amount * rates[currency] / rates[base.currency]
                prices[code] = self._ended(full, levels[code] / levels[base_territory], currency)
        return prices

    def _ended(self, full: Decimal, ratio: Decimal, currency: str) -> Money:
        """The nearer of the two neighbours with the right ending, as long as it keeps within floor and ceiling."""
        unit = Decimal(1).scaleb(-decimals(currency))
        amount = full * min(max(ratio, self.floor), self.ceiling)
        ending = Ending.written(self.endings[currency]) if currency in self.endings else Ending.usual(amount, currency)
        fitting = [each for each in ending.around(amount) if self.floor <= each / full <= self.ceiling]
        nearest = min(fitting, key=lambda each: abs(each - amount), default=amount)
        return Money(max(nearest.quantize(unit), unit), currency)


def share(percentage: str) -> Decimal:
    return Decimal(percentage.rstrip("% ")) / 100


def read_policy(manifest: Manifest, block: Map, origin: Origin, currencies: Mapping[str, str]) -> Policy:
    """Raises `BadInput`."""
    if "index" not in block:
        raise bad_input("missing-key", "This policy has no `index`.", origin, f"Add `index: {max(PUBLISHED)}`.")
    said = Declared(block["index"], block.at["index"])
    levels, rates = Index(_own_levels(manifest, said), {}) if isinstance(said.value, Map) else _published(said)
    if isinstance(block.get("rates"), str):
        rates = _published(Declared(block["rates"], block.at["rates"])).rates
    elif not rates and "rates" not in block:
        remedy = f"Add `rates: {max(PUBLISHED)}`, or your own, as in `rates: {{INR: 83.5}}`."
        raise bad_input("missing-key", "A policy with its own index needs exchange rates.", origin, remedy)
    floor, ceiling = share(block.get("floor", "0%")), share(block["ceiling"]) if "ceiling" in block else _NO_CEILING
    if floor > ceiling or not ceiling:
        raise bad_input("bad-value", "The ceiling is 0% or below the floor.", block.at["ceiling"], "Raise it.")
    endings = {currency: str(ending) for currency, ending in _by_currency(block, "endings").items()}
    for currency, ending in endings.items():
        if len(ending.partition(".")[2]) > decimals(currency):
            message = f"No price in {currency} can end in {ending}."
            raise bad_input("too-many-decimals", message, block["endings"].at[currency], "Use fewer decimals.")
    own = {name: _rate(str(rate), block["rates"].at[name]) for name, rate in _by_currency(block, "rates").items()}
    return Policy(Index(levels, {"USD": Decimal(1), **rates, **own}), floor, ceiling, endings, currencies)


def _by_currency(block: Map, key: str) -> Map:
    entries = block.child(key)
    for currency in entries:
        if currency not in CHARGED and not _may_be_new(currency):
            message = f"No store charges in `{currency}`."
            raise bad_input("wrong-currency", message, entries.at[currency], "Write a code such as EUR.")
    return entries


def _may_be_new(currency: str) -> bool:
    """Whether a store may have begun to charge it: its territory has no currency of its own in our tables."""
    home = currency[:2]
    has_own = any(each.startswith(home) and home_of(each) for each in CHARGED)
    return len(currency) == len("EUR") and not has_own and (home in ALPHA_3 or currency.startswith("X"))


def _rate(written: str, origin: Origin) -> Decimal:
    if "," in written or not (rate := readings_of(written).get(".")):
        raise bad_input("bad-value", f"`{written}` is not an exchange rate.", origin, "Write it like 83.5.")
    return rate


def _published(said: Declared) -> Index:
    if said.value not in PUBLISHED:
        remedy = did_you_mean(said.value, PUBLISHED, f"Use one of {', '.join(PUBLISHED)}.")
        raise bad_input("unknown-index", f"`{said.value}` is not a published index.", said.origin, remedy)
    return PUBLISHED[said.value]


def _columns(row: SheetRow) -> tuple[int, int] | None:
    place, level = column(row, TERRITORY_HEADINGS), column(row, ("level", "price level", "index"))
    return None if place is None or level is None else (place, level)


def _own_levels(manifest: Manifest, said: Declared) -> dict[str, Decimal]:
    path = manifest.files.locate(said.value["file"], said.origin)
    if not (read := table(csv_readings(manifest.files.text(path, said.origin), shown(path)), _columns)):
        message = "The index has no header with the columns `territory` and `level`."
        raise bad_input("bad-sheet", message, Origin(shown(path), 1), "Save it as CSV, with rows such as `IN,0.25`.")
    (place, level), rows = read[0], [row for row in read[1] if row.cell(read[0][1])]
    convention = Convention((row.cell(level), row.origin) for row in rows)
    levels: dict[str, Decimal] = {}
    for row in rows:
        try:
            if not (code := named_territory(row.cell(place))) or code in levels:
                message = f"`{row.cell(place)}` is {'listed twice' if code else 'not a territory'}."
                raise bad_input("bad-sheet", message, row.at(place), "Correct or remove the row.")
            if not (value := convention.read(row.cell(level), row.at(level))):
                raise bad_input("bad-sheet", "A price level cannot be 0.", row.at(level), "Correct or remove the row.")
            levels[code] = value
        except BadInput as fault:
            manifest.found.extend(fault.diagnostics)
    return levels
