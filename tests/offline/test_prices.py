"""Amounts, currencies and purchasing-power policies."""

from decimal import Decimal

import pytest

from offline.project import APPLE, PLAY, Project
from offline.selling import COINS, amounts, declare_product, product
from storeplan_providers.model.money import Money
from storeplan_providers.model.territories import ALPHA_3, CURRENCIES
from storeplan_providers.model.territory_names import NAMES, named_territory


@pytest.mark.parametrize(
    ("amount", "currency", "text"),
    [
        ("999.00", "INR", "999 INR"),
        ("9.9", "EUR", "9.90 EUR"),
        ("5E+2", "JPY", "500 JPY"),
        ("1.25", "JOD", "1.250 JOD"),
    ],
)
def test_equal_amounts_have_one_text(amount: str, currency: str, text: str) -> None:
    assert str(Money(Decimal(amount), currency)) == text
    assert Money.of(text) == Money(Decimal(amount), currency)


def test_every_territory_has_both_codes_and_a_name_of_its_own() -> None:
    assert {store: len(table) for store, table in CURRENCIES.items()} == {"apple": 175, "play": 174}
    for code in CURRENCIES["apple"].keys() | CURRENCIES["play"].keys():
        assert named_territory(ALPHA_3[code]) == named_territory(NAMES[code]) == code


def test_a_stores_block_overrides_territory_by_territory(project: Project) -> None:
    body = """
        price: 4.99 USD
        prices: {NO: 59 NOK, IND: 199.00 inr, JP: 600 JPY}
        play: {price: 4.49 EUR, base_territory: FRA, prices: {IN: 149 INR, JPN: false}}
    """
    assert declare_product(project, body).found == []
    assert amounts(project, "apple") == {"US": "4.99 USD", "NO": "59 NOK", "IN": "199 INR", "JP": "600 JPY"}
    assert amounts(project, "play") == {"FR": "4.49 EUR", "NO": "59 NOK", "IN": "149 INR"}


def test_a_price_in_one_stores_currency_is_not_relabelled(project: Project) -> None:
    warning = declare_product(project, "prices: {UA: 99 UAH}").one("one-store-price")
    assert (warning.severity, amounts(project, "apple"), amounts(project, "play")) == ("warning", {}, {"UA": "99 UAH"})
    assert product(project, "play").pricing.base is None
    assert declare_product(project, "prices: {UA: 99 UAH}\napple: {prices: {UA: 2.99 USD}}").found == []
    assert declare_product(project, "prices: {UA: 99 UAH}", stores=APPLE).one("wrong-currency").severity == "warning"
    assert declare_product(project, "prices: {DE: 4.99 USD}", stores=APPLE).codes() == ["wrong-currency"]


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        ("price: 4,99 USD", "ambiguous-price", "`4.99 USD`"),
        ("prices: {ID: 15.000 IDR}", "ambiguous-price", "`15000 IDR`"),
        ("price: 4.9999 USD", "too-many-decimals", "2 decimals"),
        ("prices: {JP: 4.99 JPY}", "too-many-decimals", "no decimals"),
        ("price: 4.99", "bad-price", "39.99 USD"),
        ("price: 4.99 EUR", "no-base-territory", "base_territory: DE"),
        ("price: 4.99 UDS", "wrong-currency", "UDS"),
        ("price: 39999 USD", "price-out-of-range", "10,000"),
        ("price: 0 USD", "price-out-of-range", "trial"),
        ("prices: {VN: 99 VND}", "price-out-of-range", "Check the amount"),
        ("prices: {DE: 1 EUR, DEU: 2 EUR}", "priced-twice", "one territory"),
        ("prices: {US: 5 USD}\nprice: 4 USD", "priced-twice", "base territory"),
        ("policy: fair\nprice: 4 USD", "unknown-policy", "price_policies"),
    ],
)
def test_a_bad_price_is_named_with_its_line(project: Project, body: str, code: str, words: str) -> None:
    fault = declare_product(project, body, COINS, PLAY).one(code)
    assert (fault.severity, fault.origin.line) == ("error", 7)
    assert words in f"{fault.message} {fault.remedy}"


def test_a_lost_decimal_point_warns(project: Project) -> None:
    declared = declare_product(project, "price: 4.99 USD\nprices: {DE: 499 EUR, IN: 99 INR}")
    assert "499 EUR" in declared.one("odd-price").message


def with_policy(project: Project, policy: str, price: str = "price: 39.99 USD") -> list[str]:
    declare_product(project, f"{price}\npolicy: fair\nprices: {{BR: 50 BRL}}")
    manifest = project.folder / "storeplan.yaml"
    manifest.write_text(f"{manifest.read_text()}price_policies: {{fair: {{{policy}}}}}\n")
    return project.declared().codes()


def test_the_published_index_is_pinned(project: Project) -> None:
    assert with_policy(project, "index: world-bank-2024") == []
    apple = product(project, "apple").pricing.prices
    # India: 39.99 * 0.241 * 83.669 = 806. Japan: 39.99 * 0.624 * 151.37 = 3777.
    assert {code: (str(apple[code].money), apple[code].source) for code in ("US", "BR", "IN", "JP")} == {
        "US": ("39.99 USD", "base"),
        "BR": ("50 BRL", "hand"),
        "IN": ("809 INR", "policy"),
        "JP": ("3800 JPY", "policy"),
    }
    assert "TW" not in apple
    assert (apple["UA"].money.currency, amounts(project, "play")["UA"][-3:]) == ("USD", "UAH")


def test_an_own_index_with_floor_ceiling_and_endings(project: Project) -> None:
    project.write({"index.csv": "Levels\nCountry;Level\nUS;100\nIndia;20,5\nCHE;130\nDE;75\nMX;50\n"})
    policy = (
        "index: {file: index.csv}, rates: {INR: 80, CHF: 0.9, EUR: 1}, floor: 40%, ceiling: 100%,"
        " endings: {INR: 99, EUR: .49}"
    )
    assert with_policy(project, policy, "price: 20 USD") == []
    # The floor is 640 INR, so 599 is nearer but not allowed. Mexico has no rate.
    expected = {"US": "20 USD", "BR": "50 BRL", "IN": "699 INR", "CH": "17.99 CHF", "DE": "15.49 EUR"}
    assert amounts(project, "apple") == expected


@pytest.mark.parametrize(
    ("policy", "code"),
    [
        ("index: world-bank", "unknown-index"),
        ("index: world-bank-2024, floor: 80%, ceiling: 50%", "bad-value"),
        ("index: world-bank-2024, endings: {JPY: .99}", "too-many-decimals"),
        ("index: world-bank-2024, rates: {INR: 0}", "bad-value"),
        ("index: {file: ../index.csv}, rates: world-bank-2024", "outside-repository"),
    ],
)
def test_a_bad_policy(project: Project, policy: str, code: str) -> None:
    assert with_policy(project, policy) == [code]
