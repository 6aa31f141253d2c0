"""Where Play sells, and in which currency. The exchange rates, taxes and price bounds are round figures of our own."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cache

_SHARED = {
    "USD": """AG AL AM AO AW BA BH BM BS BW BY BZ CD CG CV DJ DM DO EC ER FJ FM GD GM GN GT HN HT JM KG KH KM KN
        KW KY LA LB LC LR LY MD MK MU MV MZ NA NI NP OM PA PG RW SB SC SL SO SR SV TC TD TJ TM TN TO TT UG US UY VE
        VG VU WS YE ZM ZW""",
    "EUR": "AT BE BF BG BJ CF CY DE EE ES FI FR GA GR GW HR IE IS IT LT LU LV MC ML MT NE NL PT SI SK SM TG VA",
    "CHF": "CH LI",
    "GBP": "GB GI",
    "XAF": "CM",
    "XOF": "CI SN",
}

# Units to the dollar, grouped by how converted prices end: 4.99, 499 or 500.
_RATES = {
    "cents": """AED 3.67 AUD 1.52 BOB 6.9 BRL 5.5 CAD 1.38 CHF 0.82 EGP 49 EUR 0.88 GBP 0.76 GEL 2.7 GHS 12 ILS 3.4
        JOD 0.71 MAD 9.2 MOP 8 MYR 4.2 NZD 1.7 PEN 3.5 PLN 3.7 QAR 3.64 RON 4.4 SAR 3.75 SGD 1.3 TRY 42 UAH 42 USD 1
        ZAR 17.5 AZN 1.7 BGN 1.72113 HRK 6.63036""",
    "nines": "CZK 21 DKK 6.5 ETB 150 HKD 7.8 INR 88 MXN 18.5 NOK 10 PHP 58 RSD 102 RUB 80 SEK 9.5 THB 32",
    "round": """ARS 1450 BDT 122 CLP 950 COP 3900 CRC 505 DZD 130 HUF 340 IDR 16500 IQD 1310 JPY 150 KES 129
        KRW 1420 KZT 520 LKR 305 MMK 2100 MNT 3580 NGN 1480 PKR 282 PYG 7100 TWD 31 TZS 2480 UZS 12100 VND 26200
        XAF 577 XOF 577""",
}
_DECIMALS = dict.fromkeys(("CLP", "IQD", "JPY", "KRW", "PYG", "VND", "XAF", "XOF"), 0) | {"JOD": 3}

# Percent, where the shown price includes tax.
_TAXES = {
    5: "AE OM TW",
    8: "CH LI MY NG SG TH",
    10: "AU BH ID JP KR VN",
    15: "BD EG GH KE MX NZ SA ZA",
    19: "CL CO CY DE IN LU MT PE TZ",
    21: "AT BE BG CZ ES FR GB LT LV MA MC NL RO RS TR UA",
    23: "EE GR IE IS IT PL PT SI SK",
    25: "DK FI HR HU NO SE",
}
TAX = {region: Decimal(percent) / 100 for percent, regions in _TAXES.items() for region in regions.split()}


@dataclass(frozen=True, slots=True)
class Currency:
    rate: Decimal
    ending: str
    unit: Decimal
    least: Decimal
    most: Decimal


def _currency(code: str, rate: Decimal, ending: str) -> Currency:
    unit = Decimal(10) ** -_DECIMALS.get(code, 2)
    # Other currencies leave room for tax on top of the highest dollar price.
    most = Decimal("999.99") if code == "USD" else rate * 1300
    return Currency(rate, ending, unit, (rate / 20).quantize(unit), most.quantize(unit))


_CURRENCIES = {
    code: _currency(code, Decimal(rate), ending)
    for ending, text in _RATES.items()
    for code, rate in zip(text.split()[::2], text.split()[1::2], strict=True)
}


@cache
def currency(code: str) -> Currency:
    """One that a user has added is worth a fiftieth of a dollar."""
    return _CURRENCIES.get(code) or _currency(code, Decimal(50), "nines")


_RETIRED = {"BG": "BGN", "HR": "HRK"}
# The code of a currency that only one region uses begins with that region's code, as JPY does with JP.
_OWN = {code[:2]: code for code in _CURRENCIES if code not in _SHARED and code not in _RETIRED.values()}
REGIONS = dict(sorted((_OWN | {region: code for code, text in _SHARED.items() for region in text.split()}).items()))

_2025 = {region: code for region, code in REGIONS.items() if region != "ET"} | dict.fromkeys(("AR", "AZ", "UZ"), "USD")
_2022 = {region: code for region, code in _2025.items() if region != "MN"} | _RETIRED
_VERSIONS = {"2022/02": _2022 | dict.fromkeys(("CI", "CM", "SN"), "USD"), "2025/03": _2025, "2026/01": REGIONS}


class Regions:
    """Each regions version with its regions and their currencies. `changes` are those that a user has made since."""

    def __init__(self) -> None:
        self.versions = dict(_VERSIONS)
        self.changes: list[tuple[str, str | None]] = []

    @property
    def version(self) -> str:
        return next(reversed(self.versions))

    @property
    def now(self) -> dict[str, str]:
        return self.versions[self.version]

    def change(self, region: str, code: str | None) -> None:
        """Starts a new version, in which the region pays in this currency, or with None is not billable."""
        self.changes.append((region, code))
        others = {name: each for name, each in self.now.items() if name != region}
        regions = others | {region: code} if code else others
        self.versions[f"2027/{len(self.changes):02}"] = dict(sorted(regions.items()))
