"""Territories, their currencies, and each currency's ladder of prices."""

from bisect import bisect_left
from decimal import Decimal
from functools import cache

# Each currency with a made-up rate to the dollar, of about the right size, and the territories that pay in it.
_CURRENCIES = {
    "AED": ("3.9", "ARE"),
    "AUD": ("1.6", "AUS"),
    "BRL": ("6.2", "BRA"),
    "CAD": ("1.35", "CAN"),
    "CHF": ("0.9", "CHE"),
    "CLP": ("1100", "CHL"),
    "CNY": ("7.4", "CHN"),
    "COP": ("4900", "COL"),
    "CZK": ("26", "CZE"),
    "DKK": ("8.2", "DNK"),
    "EGP": ("52", "EGY"),
    "EUR": (
        "1.1",
        "AUT BEL BGR BIH CYP DEU ESP EST FIN FRA GRC HRV IRL ITA LTU LUX LVA MLT MNE NLD PRT SRB SVK SVN XKS",
    ),
    "GBP": ("0.95", "GBR"),
    "HKD": ("7.8", "HKG"),
    "HUF": ("440", "HUN"),
    "IDR": ("17500", "IDN"),
    "ILS": ("3.8", "ISR"),
    "INR": ("98", "IND"),
    "JPY": ("160", "JPN"),
    "KRW": ("1500", "KOR"),
    "KZT": ("570", "KAZ"),
    "MXN": ("21", "MEX"),
    "MYR": ("4.7", "MYS"),
    "NGN": ("1600", "NGA"),
    "NOK": ("12.5", "NOR"),
    "NZD": ("1.9", "NZL"),
    "PEN": ("4.3", "PER"),
    "PHP": ("62", "PHL"),
    "PKR": ("280", "PAK"),
    "PLN": ("4.8", "POL"),
    "QAR": ("3.65", "QAT"),
    "RON": ("5.4", "ROU"),
    "RUB": ("92", "RUS"),
    "SAR": ("4.3", "SAU"),
    "SEK": ("12.8", "SWE"),
    "SGD": ("1.42", "SGP"),
    "THB": ("37", "THA"),
    "TRY": ("48", "TUR"),
    "TWD": ("32", "TWN"),
    "TZS": ("2900", "TZA"),
    "VND": ("28000", "VNM"),
    "ZAR": ("20.5", "ZAF"),
    "USD": (
        "1",
        """
        AFG AGO AIA ALB ARG ARM ATG AZE BEN BFA BHR BHS BLR BLZ BMU BOL BRB BRN BTN BWA CIV CMR COD COG CPV CRI CYM DMA
        DOM DZA ECU FJI FSM GAB GEO GHA GMB GNB GRD GTM GUY HND IRQ ISL JAM JOR KEN KGZ KHM KNA KWT LAO LBN LBR LBY LCA
        LKA MAC MAR MDA MDG MDV MKD MLI MMR MNG MOZ MRT MSR MUS MWI NAM NER NIC NPL NRU OMN PAN PLW PNG PRY RWA SEN SLB
        SLE SLV STP SUR SWZ SYC TCA TCD TJK TKM TON TTO TUN UGA UKR URY USA UZB VCT VEN VGB VUT YEM ZMB ZWE
        """,
    ),
}
# Made-up taxes in per cent. Prices, and so the rates above, include them. Proceeds do not.
_TAXES = {
    6: "AED CNY THB TWD",
    9: "AUD BRL CHF EGP IDR JPY KRW KZT MYR NGN PHP SGD VND",
    16: "ILS INR MXN NZD RUB SAR TRY TZS ZAR",
    22: "CLP COP CZK EUR GBP PEN RON",
    25: "DKK HUF NOK PLN SEK",
}
TAX = {currency: Decimal(percent) / 100 for percent, currencies in _TAXES.items() for currency in currencies.split()}
CURRENCY_OF = dict(sorted((place, currency) for currency, row in _CURRENCIES.items() for place in row[1].split()))
_RATES = {currency: Decimal(row[0]) for currency, row in _CURRENCIES.items()}
_ANY_OTHER_RATE = Decimal(25)  # For a currency that a user adds.

# A ladder is the list of all prices in a currency, and a rung is an index into it. Ladders are worked out in a unit
# that is worth about a cent: 0.01 dollars, 1 yen or 10 won.
# Each pair is a step between neighbouring prices, in that unit, and the amount up to which that step is used.
_STEPS = ((10, 1000), (50, 5000), (100, 20_000), (500, 50_000), (1000, 100_000), (10_000, 1_000_000))
# How far below a round amount the usual price ends. Elsewhere it is one: 4.99, or 499 rupees.
_GAPS = {
    **dict.fromkeys(("CHF", "JPY", "KRW", "PKR"), 0),
    **dict.fromkeys(("BRL", "CZK", "DKK", "HUF", "ILS", "MXN", "MYR", "NOK", "PEN", "PHP", "SEK", "THB", "TWD"), 10),
    **dict.fromkeys(("CNY", "HKD"), 20),
    "SGD": 2,
}
_NO_FRACTIONS = ("TWD",)
_DOLLAR_RANGE = Decimal("0.29"), Decimal(1000)


def _rate(currency: str) -> Decimal:
    return _RATES.get(currency, _ANY_OTHER_RATE)


def _amounts(currency: str, hundredths: set[int]) -> tuple[Decimal, ...]:
    rate = _rate(currency)
    unit = Decimal(10) ** ((rate * Decimal("1.5")).adjusted() - 2)
    least, most = (rate * bound for bound in _DOLLAR_RANGE)
    amounts = (count * unit for count in sorted(hundredths))
    return tuple(each for each in amounts if least <= each <= most and not (currency in _NO_FRACTIONS and each % 1))


def _usual_hundredths(currency: str) -> set[int]:
    starts = (0, *(end for _, end in _STEPS))
    gap = _GAPS.get(currency, 1)
    return {
        amount - gap
        for start, (step, end) in zip(starts, _STEPS, strict=False)
        for amount in range(start + step, end + 1, step)
    }


@cache
def _usual(currency: str) -> tuple[Decimal, ...]:
    return _amounts(currency, _usual_hundredths(currency))


@cache
def ladder(currency: str) -> tuple[Decimal, ...]:
    """Every price, rising. The first is zero."""
    gap = _GAPS.get(currency, 1)
    # The less usual endings thin out as prices rise.
    endings = ((0 if gap else 20, 20_000), (1 if gap == 10 else 10, 10_000), (5, 5000))
    others = {amount - below for below, end in endings for amount in range(100, end + 1, 100)}
    fifties = set(range(25_000, 100_001, 5000))
    return (Decimal(0), *_amounts(currency, _usual_hundredths(currency) | others | fifties))


def equalize(source: str, rung: int, target: str, shift: float) -> int:
    """The rung of the target currency's ladder that is worth about the same and has the usual ending."""
    if source == target or rung == 0:
        return rung
    source_rate, target_rate = (_rate(each) * Decimal(1 if each == "USD" else shift) for each in (source, target))
    wanted, usual = ladder(source)[rung] / source_rate * target_rate, _usual(target)
    above = bisect_left(usual, wanted)
    nearest = min(usual[max(above - 1, 0) : above + 1], key=lambda amount: abs(amount - wanted))
    return bisect_left(ladder(target), nearest)


def written(amount: Decimal) -> str:
    """As Apple writes amounts: 4.99, 4.9 and 499.0."""
    return f"{amount:.2f}".removesuffix("0")
