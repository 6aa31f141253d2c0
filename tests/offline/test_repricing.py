"""An exported sheet that comes back edited, and `prices adjust`."""

import re
from pathlib import Path

import pytest

from offline.selling import COINS, amounts, declare_product

FAIR = "price_policies: {fair: {index: world-bank-2024, floor: 30%, ceiling: 100%}}\n"


@pytest.fixture
def exported(project):
    declare_product(project, "price: 29.99 USD\npolicy: fair", COINS)
    project.write({"storeplan.yaml": Path("storeplan.yaml").read_text() + FAIR})
    assert project.run("prices", "export", "p.csv").exit_code == 0
    return project


def change(file, pattern, new):
    text, count = re.subn(pattern, new, Path(file).read_text(), count=1)
    assert count
    Path(file).write_text(text)


def test_only_edited_cells_count_and_all_that_moves_is_reported(exported):
    before = amounts(exported, "play")
    change("p.csv", ",US,USD,29.99", ",US,USD,39.99")
    said = exported.run("prices", "import", "p.csv").stdout
    after, manifest = amounts(exported, "play"), Path("storeplan.yaml").read_text()
    assert "prices:" not in manifest and after["DE"] != before["DE"]
    assert [code for code in after if f"{before[code]} -> {after[code]}" not in said] == []
    assert "already has them all" in exported.run("prices", "import", "p.csv").stdout
    assert Path("storeplan.yaml").read_text() == manifest


def test_an_old_sheet_puts_nothing_back(exported):
    change("storeplan.yaml", "29.99", "34.99")
    manifest = Path("storeplan.yaml").read_text()
    assert exported.run("prices", "import", "p.csv").exit_code == 0
    change("p.csv", ",US,USD,29.99", ",US,USD,31.99")
    line = next(n for n, row in enumerate(Path("p.csv").read_text().splitlines(), 1) if ",US,USD," in row)
    refused = exported.run("prices", "import", "p.csv")
    assert refused.exit_code == 2 and "error[stale-sheet]" in refused.stderr and f"p.csv:{line}" in refused.stderr
    assert Path("storeplan.yaml").read_text() == manifest


def test_a_row_that_is_copied_for_another_territory_counts(exported):
    row = next(row for row in Path("p.csv").read_text().splitlines() if ",US,USD," in row)
    Path("p.csv").write_text(Path("p.csv").read_text() + row.replace(",US,", ",VE,") + "\n")
    assert exported.run("prices", "import", "p.csv").exit_code == 0
    assert amounts(exported, "apple")["VE"] == "29.99 USD"


def test_a_sheet_made_by_hand_holds_against_the_policy_at_the_first_import(exported):
    germany = amounts(exported, "play")["DE"]
    exported.write({"own.csv": f"territory,price\nUS,39.99 USD\nDE,{germany}\n"})
    exported.run("prices", "import", "own.csv")
    assert amounts(exported, "play")["DE"] == germany
    assert "already has them all" in exported.run("prices", "import", "own.csv").stdout


@pytest.mark.parametrize(
    ("percent", "moved"),
    [
        ("20%", ["35.99 USD", "959 INR", "5400 JPY", "239.99 EUR", "71 NOK", "1.19 GBP"]),
        ("-10%", ["26.99 USD", "719 INR", "4000 JPY", "179.99 EUR", "53 NOK", "0.89 GBP"]),
        ("+1%", ["29.99 USD", "809 INR", "4500 JPY", "201.99 EUR", "60 NOK", "0.99 GBP"]),
    ],
)
def test_adjust_moves_the_base_and_the_pinned_prices_to_good_endings(project, percent, moved):
    body = """
        price: 29.99 USD  # Agreed with finance.
        prices: {IN: 799 INR, JP: 4500 JPY, DE: 199.99 EUR}
        play: {prices: {NO: 59 NOK, GB: 0.99 GBP}}
        offer_codes: {Spring: {price: 9.99 USD, customers: [non_spender]}}
    """
    declare_product(project, body, COINS)
    before = Path("storeplan.yaml").read_text()
    assert "Would change" in project.run("prices", "adjust", percent, "--dry-run").stdout
    assert Path("storeplan.yaml").read_text() == before
    assert project.run("prices", "adjust", percent).exit_code == 0
    assert [amounts(project, "play")[code] for code in ("US", "IN", "JP", "DE", "NO", "GB")] == moved
    after = Path("storeplan.yaml").read_text()
    assert "# Agreed with finance." in after and "{price: 9.99 USD," in after


def test_adjust_takes_named_products_and_prices_that_an_anchor_shares(project):
    project.app("""
        products:
          a: &coins {type: consumable, price: 4.99 USD}
          b: {<<: *coins}
          c: {type: consumable, price: 9.99 USD}
    """)
    assert project.run("prices", "adjust", "20%", "--product", "c").exit_code == 0
    assert project.run("prices", "adjust", "20%").exit_code == 0
    assert [amounts(project, "play", key)["US"] for key in "abc"] == ["5.99 USD", "5.99 USD", "13.99 USD"]


@pytest.mark.parametrize("words", [["20"], ["-100%"], ["twenty%"], ["20%", "--product", "por"], ["--dry"]])
def test_adjust_refuses_what_it_cannot_read(project, words):
    declare_product(project, "price: 4.99 USD", COINS)
    assert project.run("prices", "adjust", *words).exit_code == 2
    assert amounts(project, "play") == {"US": "4.99 USD"}
