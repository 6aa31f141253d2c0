"""Google's Money, the checks on a price, and conversion between regions."""

from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from storeplan_sandbox.play.errors import invalid
from storeplan_sandbox.play.products.regions import TAX, Currency, Regions, currency
from storeplan_sandbox.wire import Json

NANOS = 10**9
ELSEWHERE = {"usdPrice": "USD", "eurPrice": "EUR"}
_LOW_CEILINGS = {"KR": Decimal(600_000)}


def amount_of(money: Json) -> Decimal:
    return Decimal(money.get("units", 0)) + Decimal(money.get("nanos", 0)) / NANOS


def as_money(amount: Decimal, code: str) -> Json:
    units, nanos = divmod(int(amount.quantize(currency(code).unit, ROUND_HALF_UP) * NANOS), NANOS)
    return {"currencyCode": code} | ({"units": str(units)} if units else {}) | ({"nanos": nanos} if nanos else {})


def as_text(money: Json) -> str:
    code = money["currencyCode"]
    return f"{amount_of(money).quantize(currency(code).unit)} {code}"


class Version(NamedTuple):
    """The regions version that a write names."""

    name: str
    currencies: dict[str, str]  # By region, under that version.
    currencies_now: dict[str, str]


def check_version(name: str, regions: Regions) -> Version:
    if not name:
        raise invalid("Regions Version must be specified.")
    if name not in regions.versions:
        raise invalid(f"Invalid regions version {name}. The latest is {regions.version}.")
    return Version(name, regions.versions[name], regions.now)


def currency_of(region: str, version: Version) -> str:
    if region not in version.currencies:
        raise invalid(f"Region code {region} is not billable at the specified regions version {version.name}.")
    return version.currencies[region]


def check_bounds(amount: Decimal, code: str, place: str) -> None:
    least, most = currency(code).least, currency(code).most
    if not least <= amount <= most:
        raise invalid(f"Price for {place} must be between {least} {code} and {most} {code}.")


def _checked(money: Json, code: str, place: str, discount: bool = False) -> Decimal:
    if not 0 <= money.get("nanos", 0) < NANOS:
        raise invalid(f"Price for {place} has nanos out of range.")
    amount = amount_of(money)
    if not (discount and 0 < amount < currency(code).least):
        check_bounds(amount, code, place)
    if amount % currency(code).unit:
        raise invalid(f"Price for {place} must be rounded to the nearest billable unit of {code}.")
    return amount


def regional(money: Json, region: str, version: Version, discount: bool = False) -> Json:
    """Checks an amount against the version that it was sent under. Play keeps it in the region's current currency."""
    code, sent = currency_of(region, version), money.get("currencyCode", "")
    if sent != code:
        raise invalid(
            f"Invalid currency for region code {region} at the specified regions version {version.name}. "
            f"Expected {code} but got {sent}."
        )
    _checked(money, code, region, discount)
    return exchanged(money, version.currencies_now.get(region, code))


def exchanged(money: Json, code: str) -> Json:
    if money["currencyCode"] == code:
        return money
    return as_money(amount_of(money) / currency(money["currencyCode"]).rate * currency(code).rate, code)


def check_ceiling(money: Json, region: str) -> None:
    """For a region whose highest price is below what the conversion can give."""
    most = _LOW_CEILINGS.get(region)
    if most and amount_of(money) > most:
        code = money["currencyCode"]
        raise invalid(f"Price for {region} must be between {currency(code).least} {code} and {most} {code}.")


def check_elsewhere(prices: Json, discount: bool = False) -> None:
    """The pair of prices for regions that Play may add."""
    for name, code in ELSEWHERE.items():
        if prices.get(name, {}).get("currencyCode") != code:
            raise invalid(f"The config for other regions needs {name}, in {code}.")
        _checked(prices[name], code, "other regions", discount)


def convert(price: Json, shift: Decimal, regions: Regions) -> Json:
    """`shift` is how far every currency has moved against the dollar."""
    source = price.get("currencyCode", "")
    if source not in regions.now.values():
        raise invalid(f"Currency '{source}' is not supported.")
    amount = _checked(price, source, source)

    def rate(code: str) -> Decimal:
        return currency(code).rate * (1 if code == "USD" else shift)

    def converted(code: str, tax: Decimal = Decimal(0)) -> Json:
        gross = amount
        if code != source or tax:
            gross = _local_ending(amount / rate(source) * rate(code) * (1 + tax), currency(code))
        return {"price": as_money(gross, code), "taxAmount": as_money(gross - gross / (1 + tax), code)}

    markets = {region: (code, TAX.get(region, Decimal(0))) for region, code in regions.now.items()}
    prices = {market: converted(*market) for market in set(markets.values())}
    return {
        "convertedRegionPrices": {region: {"regionCode": region} | prices[markets[region]] for region in markets},
        "convertedOtherRegionsPrice": {name: converted(code)["price"] for name, code in ELSEWHERE.items()},
        "regionVersion": {"version": regions.version},
    }


def _local_ending(amount: Decimal, local: Currency) -> Decimal:
    """Rounds to a price that ends as prices in that currency do: 4.99, 499 or 500."""
    if local.ending == "cents":
        step = Decimal("0.1") if amount < 10 else Decimal(1)
        below_step = Decimal("0.01")
    else:
        step = Decimal(10) ** max(amount.adjusted() - 1, 0)  # Keeps two significant digits.
        below_step = Decimal(1) if local.ending == "nines" and step > 1 else Decimal(0)
    price = (amount / step).to_integral_value(ROUND_HALF_UP) * step - below_step
    return min(max(price, local.least), local.most)
