"""What `validate` finds in sales and discounts, and the warnings for what only a write is refused."""

import pytest

from offline.selling import COINS, declare_product, product, sold
from support import clock

START, END, LATER = (f"{clock.now().year + 2}-11-{day}" for day in (26, 28, 30))
DAYS = f"start: {START}, end: {END}"


def faults(declared):
    return [(each.code, each.severity, each.origin.line) for each in declared.found]


def test_a_sale_is_read_for_each_store(project):
    body = f"""
        price: 9.99 USD
        sales:
          autumn: {{{DAYS}, discount: 30%, periods: 3, play: {{price: 4.99 USD}}}}
          later: {{start: {END}, end: {LATER}, discount: 10%, duration: P6M, apple: false}}
    """
    assert faults(declare_product(project, body)) == []
    (on_apple,), (on_play, later) = product(project, "apple").sales, product(project, "play").sales
    assert (on_apple.start, on_apple.end, str(on_apple.phase.discount), on_apple.phase.count) == (START, END, "0.3", 3)
    assert (on_play.phase.discount, on_play.phase.pricing.amounts) == (None, {"US": "4.99 USD"})
    assert later.phase.duration == "P6M"


@pytest.mark.parametrize(
    ("sale", "code"),
    [
        (f"start: {END}, end: {START}, discount: 30%", "bad-sale"),
        (f"start: {START}, end: {START}, discount: 30%", "bad-sale"),
        (f"start: {START}, discount: 30%", "missing-key"),
        (f"start: 26.11.2031, end: {END}, discount: 30%", "bad-date"),
        (DAYS, "bad-offer"),
        (f"{DAYS}, discount: 30%, price: 0.49 USD", "bad-offer"),
        (f"{DAYS}, discount: 100%", "bad-offer"),
        (f"{DAYS}, price: 0.99 USD", "offer-not-cheaper"),
        (f"{DAYS}, price: 0.49 USD, prices: {{IN: 99 INR}}", "offer-not-cheaper"),
        (f"{DAYS}, discount: 80%", "price-out-of-range"),
    ],
)
def test_a_faulty_sale_is_an_error_at_its_line(project, sale, code):
    declared = declare_product(project, f"price: 0.99 USD\nprices: {{IN: 79 INR}}\nsales:\n  autumn: {{{sale}}}", COINS)
    assert set(faults(declared)) == {(code, "error", 11)}


def test_a_subscriptions_sale_says_how_long_it_lasts(project):
    declared = declare_product(project, f"price: 9.99 USD\nsales:\n  autumn: {{{DAYS}, discount: 30%}}")
    assert faults(declared) == [("bad-offer", "error", 10)]


def test_a_sale_needs_a_regular_price(project):
    declared = declare_product(project, f"sales:\n  autumn: {{{DAYS}, discount: 30%}}", COINS)
    assert faults(declared) == [("bad-sale", "error", 9)]


@pytest.mark.parametrize(
    ("second", "overlaps"),
    [
        (f"start: {START}, end: {LATER}", True),
        (f"start: {END}, end: {LATER}", False),
        (f"{DAYS}, territories: [FR]", False),
        (f"{DAYS}, active: false", False),
    ],
)
def test_sales_overlap_only_on_a_day_and_in_a_place_that_they_share(project, second, overlaps):
    body = f"""
        price: 9.99 USD
        sales:
          first: {{{DAYS}, discount: 30%, territories: [US, DE]}}
          second: {{{second}, discount: 20%}}
    """
    assert faults(declare_product(project, body, COINS)) == ([("sales-overlap", "error", 11)] if overlaps else [])


def test_a_sale_that_is_over_is_not_held_to_a_later_price(project):
    body = "price: 4.99 USD\nsales: {old: {start: 2020-11-26, end: 2020-11-30, price: 6.99 USD}}"
    assert faults(declare_product(project, body, COINS)) == []


def test_only_the_app_can_be_free_for_a_while(project):
    own = f"apple:\n  bundle_id: com.example.tide\n  price: 4.99 USD\n  sales: {{gift: {{{DAYS}, price: free}}}}\n"
    assert faults(project.app("", own)) == []
    assert sold(project, "apple").sales[0].phase.pricing.amounts == {"US": "0 USD"}
    declared = declare_product(project, f"price: 4.99 USD\nsales: {{gift: {{{DAYS}, price: 0 USD}}}}", COINS)
    assert faults(declared) == [("price-out-of-range", "error", 9)]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("price_start: 2020-11-26", "past-start"),
        ("introductory: {price: 12.99 USD, periods: 1}", "offer-not-cheaper"),
        ("introductory: {discount: 99%, periods: 1}", "price-out-of-range"),
        ("offer_codes: {Podcast: {trial: P3M}}", "no-audience"),
        ("play: {offers: {winback: {trial: P3M}}}", "no-audience"),
    ],
)
def test_what_the_store_may_have_already_is_only_a_warning(project, line, code):
    assert faults(declare_product(project, f"price: 9.99 USD\n{line}")) == [(code, "warning", 9)]
