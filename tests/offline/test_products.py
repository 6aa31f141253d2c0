"""What the stores and RevenueCat are to have, from one declaration."""

import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

from offline.project import Project
from offline.selling import COINS, SUBSCRIPTION, declare_product, product, sold, values
from storeplan.manifest.load import load
from storeplan_providers.model.products import storefront
from support.media import png


def test_one_declaration_serves_both_stores(project: Project) -> None:
    png(Path("paywall.png"), (1242, 2208))
    declared = declare_product(
        project,
        """
        price: 4.99 USD
        territories: [USA, NO, cn, BD]
        level: 2
        review: {screenshot: paywall.png, note: " Tap Upgrade "}
        locales:
          no: {name: Tide Pro, description: Alt, benefits: [Varsler], play: {name: Tide Pro for Android}}
        play: {id: tide_pro, period: P4W, grace_period: P1W}
        """,
    )
    apple, play = product(project, "apple"), product(project, "play")
    assert declared.codes() == []
    assert (apple.id, apple.period.value, play.id, play.period.value) == ("pro", "P1M", "tide_pro", "P4W")
    assert values(apple.fields) == {"level": 2, "review_note": "Tap Upgrade"}
    assert (values(play.fields), play.plan) == ({"grace_period": "P7D"}, "p4w")
    assert values(apple.locales["no"].fields) == {"name": "Tide Pro", "description": "Alt"}
    assert values(play.locales["no-NO"].fields) == {
        "name": "Tide Pro for Android",
        "description": "Alt",
        "benefits": ["Varsler"],
    }
    assert (apple.territories.listed, play.territories.listed) == ({"US", "NO", "CN"}, {"US", "NO", "BD"})
    assert [file["path"] for file in apple.screenshot.value] == ["paywall.png"]


def test_defaults_are_not_declared_values(project: Project) -> None:
    declare_product(project, "locales: {de: {name: Pro}}")
    apple, play = product(project, "apple"), product(project, "play")
    assert (apple.fields, apple.territories, apple.defaults) == ({}, None, {"reference_name": "pro"})
    assert (play.fields, play.defaults) == ({}, {"plan": "p1m", "on_sale": True, "legacy_compatible": True})
    (group,) = sold(project, "apple").groups
    assert (group.locales, group.defaults) == ({}, {"locale": "de-DE", "name": "Pro"})


def test_false_and_except_leave_out(project: Project) -> None:
    declare_product(project, "play: false\nterritories: {except: [CHN]}")
    assert sold(project, "play").products == ()
    assert product(project, "apple").territories.among(["US", "CN", "DE"]) == ["DE", "US"]


def test_plans_of_one_play_subscription_share_their_text(project: Project) -> None:
    body = """
        products:
          monthly: {type: subscription, group: Pro, period: P1M, play: {id: pro}, locales: {en: {name: Monthly}}}
          yearly: {type: subscription, group: Pro, period: P12M, play: {id: pro}, locales: {en: {name: Yearly%s}}}
    """
    assert project.app(body % "").codes() == ["plans-disagree"]
    assert project.app(body % ", play: {name: Pro}").codes() == []
    plans = [(each.plan, each.locales["en-US"].fields["name"].value) for each in sold(project, "play").products]
    assert plans == [("p1m", "Pro"), ("p1y", "Pro")]
    assert [each.defaults["legacy_compatible"] for each in sold(project, "play").products] == [True, False]


def test_offers(project: Project) -> None:
    declared = declare_product(
        project,
        """
        price: 9.99 USD
        introductory: {trial: P7D, play: {price: 0.99 USD, periods: 3}}
        win_back_offers: {back: {price: 19.99 USD, duration: P6M, paid_months: 3, lapsed_months: [2, 12]}}
        offer_codes:
          Spring: {trial: P1M, custom_codes: {SPRING: {count: 900}}, one_time_codes: {2027-06-30: {count: 500}}}
        play:
          offers: {half: {phases: [{trial: P3D}, {discount: 50%, periods: 2}]}}
        """,
    )
    assert [(each.code, each.severity) for each in declared.found] == [("no-audience", "warning")] * 2
    terms = {
        (store, offer.kind, offer.id): [
            (each.mode, each.duration, each.count, each.discount or (each.pricing and each.pricing.table().value))
            for each in offer.phases
        ]
        for store in ("apple", "play")
        for offer in product(project, store).offers
    }
    assert terms == {
        ("apple", "code", "Spring"): [("free", "P1M", 1, None)],
        ("apple", "introductory", "introductory"): [("free", "P1W", 1, None)],
        ("apple", "win_back", "back"): [("up_front", "P6M", 1, {"US": "19.99 USD"})],
        ("play", "introductory", "introductory"): [("as_you_go", "P1M", 3, {"US": "0.99 USD"})],
        ("play", "play", "half"): [("free", "P3D", 1, None), ("as_you_go", "P1M", 2, Decimal("0.5"))],
    }
    campaign = product(project, "apple").offers[0]
    codes = [(each.key, each.count, each.expires) for each in campaign.custom_codes + campaign.batches]
    assert codes == [("SPRING", 900, None), ("2027-06-30", 500, "2027-06-30")]


def test_null_ends_an_introductory_offer_and_false_leaves_it(project: Project) -> None:
    declare_product(project, "introductory: {trial: P1W, apple: null, play: false}")
    apple, play = product(project, "apple"), product(project, "play")
    assert (apple.offers, apple.ends_introductory.line, play.offers, play.ends_introductory) == ((), 8, (), None)


def test_the_app_itself(project: Project) -> None:
    promoted = "promoted: [b, {product: a, enabled: false}]"
    apple = f"apple: {{bundle_id: a.b, price: free, grace_period: {{duration: P16D}}, {promoted}}}\n"
    assert project.app("products: {a: {type: consumable}, b: {type: consumable}}", apple).codes() == []
    app = sold(project, "apple")
    assert app.pricing.table().value == {"US": "0 USD"}
    assert values(app.grace_period) == {"production": True, "duration": "P16D"}
    assert [(each.product.key, values(each.fields)) for each in app.promoted] == [("b", {}), ("a", {"enabled": False})]


@pytest.mark.parametrize(
    ("body", "kind", "code", "words"),
    [
        ("territories: [XX]", COINS, "unknown-territory", "`XX` is not a territory"),
        ("play: {territories: [CHI]}", COINS, "unknown-territory", "`CHI` is not a territory"),
        ("play: {id: Pro-1}", COINS, "bad-id", "`play: {id: pro_1}`"),
        (f"play: {{id: {'a' * 41}}}", SUBSCRIPTION, "bad-id", "up to 40"),
        ("play: {base_plan: one_year}", SUBSCRIPTION, "bad-id", "base plan"),
        ("apple: {period: P4W}", SUBSCRIPTION, "bad-period", "P1W, P1M, P2M"),
        ("play: {period: monthly}", SUBSCRIPTION, "bad-period", "not a period"),
        ("play: {grace_period: P7D, account_hold: P7D}", SUBSCRIPTION, "bad-period", "make 14 days"),
        ("period: P1M", COINS, "misplaced-key", "for subscriptions"),
        ("family_sharing: true", COINS, "misplaced-key", "non-consumables"),
        (f"locales: {{en-US: {{name: {'x' * 31}}}}}", COINS, "too-long", "the App Store takes 30"),
        ("introductory: {trial: P5D}", SUBSCRIPTION, "bad-period", "on the App Store"),
        ("introductory: {price: 1 USD}", SUBSCRIPTION, "bad-offer", "how long"),
        ("introductory: {price: 1 USD, periods: 13}", SUBSCRIPTION, "bad-offer", "at most 12"),
        ("introductory: {trial: P1W, start: 2027-02-30}", SUBSCRIPTION, "bad-date", "not a day"),
        ("introductory: {trial: P1W, start: 2027-03-01, end: 2027-02-01}", SUBSCRIPTION, "bad-offer", "end after"),
        ("offer_codes: {A: {free: true, customers: [new]}}", COINS, "bad-offer", "non_spender"),
        ("win_back_offers: {a: {trial: P1M, paid_months: 1}}", SUBSCRIPTION, "missing-key", "lapsed_months"),
    ],
)
def test_a_fault_is_named_with_its_line(project: Project, body: str, kind: str, code: str, words: str) -> None:
    fault = declare_product(project, body, kind).one(code)
    assert (fault.severity, fault.origin.line) == ("error", 8)
    assert words in f"{fault.message} {fault.remedy}"


def test_all_faults_come_in_one_go(project: Project) -> None:
    project.app("""
        products:
          a: {type: consumable, price: "4,99 USD", prices: {XX: 1 USD, IN: 9 USD}, colour: red}
          b: {type: consumable, apple: {id: a}}
          c: {type: subscription, period: P1Y}
        revenuecat: {current: main, offerings: {default: {packages: {p: d}}}}
    """)
    result = project.run("validate")
    assert result.exit_code == 2
    assert project.declared().codes() == [
        *("ambiguous-price", "missing-key", "same-id-twice", "unknown-key", "unknown-offering", "unknown-product"),
        *("unknown-territory", "wrong-currency", "wrong-currency"),
    ]
    assert "storeplan.yaml:8:" in result.stderr


def test_revenuecat_gets_each_stores_identifier(project: Project) -> None:
    declared = project.app("""
        products:
          yearly: {type: subscription, group: Pro, period: P1Y, entitlements: [pro], play: {id: pro, base_plan: year}}
          forever: {type: non_consumable, apple: {id: com.example.Forever}}
          tip: {type: consumable, revenuecat: false}
        revenuecat:
          current: default
          offerings:
            default:
              metadata: {seats: 3}
              packages: {$rc_lifetime: forever, $rc_annual: {product: yearly, name: Year}}
    """)
    assert (declared.codes(), declared.one("no-entitlement").origin.line) == ([], 8)
    front = storefront(load(project.folder), "tide")
    assert [item.identifier for item in front.items] == ["yearly", "com.example.Forever", "pro:year", "forever"]
    assert [(each.key, [item.identifier for item in each.items]) for each in front.entitlements] == [
        ("pro", ["yearly", "pro:year"])
    ]
    (offering,) = front.offerings
    assert (front.current.value, values(offering.fields)) == ("default", {"metadata": {"seats": 3}})
    assert [(each.key, each.position, values(each.fields), len(each.items)) for each in offering.packages] == [
        ("$rc_lifetime", 1, {}, 2),
        ("$rc_annual", 2, {"name": "Year"}, 2),
    ]


def test_a_package_that_is_empty_or_odd_warns(project: Project) -> None:
    declared = project.app("""
        products: {m: {type: subscription, group: Pro, period: P1M, entitlements: [pro], play: false}}
        revenuecat: {offerings: {default: {packages: {$rc_annual: m}}}}
    """)
    assert (declared.codes(), declared.codes("warning")) == ([], ["empty-package", "package-mismatch"])


def test_listings_alone_load_no_product_code(project: Project) -> None:
    project.locale("name: Tide")
    script = (
        "import sys, pathlib; from storeplan.manifest.load import load; from storeplan.plugins import declare;"
        "declare(load(pathlib.Path()));"
        "print([name for name in sys.modules if '.selling' in name or name.endswith(('.catalogue', '.money'))])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
