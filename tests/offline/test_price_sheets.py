"""`prices import` and `prices export`."""

import zipfile
from datetime import date
from pathlib import Path

import pytest
from openpyxl import Workbook, load_workbook

from offline.project import Project, snapshot
from offline.selling import COINS, amounts, declare_product

PRODUCTS = """\
apps:
  tide:
    products:
      pro:
        type: consumable
        price: 4.99 USD   # agreed with finance
        prices:
          DEU: 5.49 EUR   # with tax

        # Shown in the shop.
        locales: {en-US: {name: Größe}}
      tip: {type: consumable, price: 0.99 USD}
"""
ROOT = "format: 1\ninclude: [products.yaml]\napps: {tide: {apple: {bundle_id: a.b}, play: {package: a.b}}}\n"
SHEET = {"US": "5.99 USD", "DE": "5.49 EUR", "IN": "1299 INR", "NO": "59 NOK"}


@pytest.fixture
def shop(project: Project) -> Project:
    project.write({"storeplan.yaml": ROOT, "products.yaml": PRODUCTS})
    return project


def take(project: Project, content: str | bytes, *options: str, name: str = "sheet.csv"):
    project.write({name: content})
    return project.run("prices", "import", name, *options)


def test_a_territory_that_only_a_store_has_comes_back_from_an_export(shop):
    shop.write({"products.yaml": PRODUCTS.replace("0.99 USD}", "0.99 USD, apple: {prices: {XQZ: 1.99 USD}}}")})
    sheet = shop.run("prices", "export").stdout
    assert take(shop, sheet.replace("XQZ,USD,1.99", "XQZ,USD,2.99")).exit_code == 0
    assert "apple: {prices: {XQZ: 2.99 USD}}" in (shop.folder / "products.yaml").read_text()
    assert take(shop, sheet.replace("XQZ", "XQY")).exit_code == 2


def workbook(**sheets: list[list[object]]) -> bytes:
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save("made.xlsx")
    return Path("made.xlsx").read_bytes()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_lines_of_the_prices_change(shop: Project, newline: str) -> None:
    shop.write({"products.yaml": "\ufeff" + PRODUCTS.replace("\n", newline)})
    sheet = "product,territory,price\npro,US,5.99\npro,DE,6.49\npro,NO,59\ntip,JP,100\ntip,UA,19 UAH\n"
    before = snapshot(shop.folder)
    assert "Would change 5" in take(shop, sheet, "--dry-run").stdout
    assert before.items() <= snapshot(shop.folder).items()
    assert "tide/pro US (apple, play): 4.99 USD -> 5.99 USD (+20%)" in take(shop, sheet).stdout
    expected = (
        PRODUCTS.replace("4.99", "5.99")
        .replace("5.49 EUR   # with tax", "6.49 EUR   # with tax\n          'NO': 59 NOK")
        .replace("0.99 USD}", "0.99 USD, prices: {JP: 100 JPY}, play: {prices: {UA: 19 UAH}}}")
    )
    after = snapshot(shop.folder)
    assert Path("products.yaml").read_bytes().decode() == "\ufeff" + expected.replace("\n", newline)
    assert Path("storeplan.yaml").read_text() == ROOT
    assert "already has them all" in take(shop, sheet).stdout
    assert snapshot(shop.folder) == after


@pytest.mark.parametrize(
    "sheet",
    [
        "\ufeffPrices 2027;;\r\n\r\nCountry;Product ID;Price\r\nUSA;pro;5,99\r\n;;\r\nIND;pro;1.299\r\nNOR;pro;59\r\n",
        'Territory,Currency,PRO,tip\nUnited States,USD,5.99,\nIndia,INR,"1,299",-\nnorway,NOK,５９.００,\n',
        "SKU\tUS\tIndia (INR)\tNO\npro\t$5.99\t₹1 299\t59 kr\n",
        workbook,
    ],
)
def test_layouts_give_the_same_prices(shop: Project, sheet) -> None:
    if sheet is workbook:
        rows = [["Prices"], [], ["Region", "pro"], ["US", 5.9900000000000002], ["IN", 1299], ["NO", "59"]]
        result = take(shop, workbook(Notes=[["Ask finance"]], Prices=rows), name="sheet.xlsx")
    else:
        result = take(shop, sheet)
    assert result.exit_code == 0, result.output
    assert amounts(shop, "apple") == amounts(shop, "play") == SHEET
    assert amounts(shop, "play", "tip") == {"US": "0.99 USD"}


@pytest.mark.parametrize(
    ("rows", "code", "line"),
    [
        ("pro,IN,1.299", "ambiguous-price", 2),
        ('pro,US,5.99\npro,DE,"4,99"', "ambiguous-price", 3),
        ("pro,US,5.99\npro,DE,4,99", "bad-sheet", 3),
        ('pro,US,"5.99\npro,DE,4.99\npro,FR,4.99\npro,IT,4.99', "bad-sheet", 5),
        ("pro,US,5.99\npro,DE,4.999", "too-many-decimals", 3),
        ("pro,US,5.99\nTotal,,5.99", "unknown-territory", 3),
        ("pro,US,5.99\npro,Atlantis,4.99", "unknown-territory", 3),
        ("pro,US,5.99\nprp,DE,4.99", "unknown-product", 3),
        ("pro,DE,$4.99", "wrong-currency", 2),
        ("pro,UA,99", "wrong-currency", 2),
        ("pro,BG,9.99 BGN", "retired-currency", 2),
        ("pro,US,-5.99", "bad-price", 2),
        ("pro,US,59900", "price-out-of-range", 2),
        ("pro,US,5.99\npro,USA,6.99", "priced-twice", 3),
    ],
)
def test_a_fault_writes_nothing(shop: Project, rows: str, code: str, line: int) -> None:
    result = take(shop, f"product,territory,price\n{rows}\n")
    assert (result.exit_code, Path("products.yaml").read_text()) == (2, PRODUCTS)
    assert f"error[{code}]" in result.stderr
    assert f"sheet.csv:{line}" in result.stderr


def test_options_settle_what_the_sheet_leaves_open(shop: Project) -> None:
    assert "which-product" in take(shop, "territory,price\nIN,1299\n").stderr
    assert take(shop, "territory,price\nIN,1.299\n", "--decimal", "comma", "--product", "pro").exit_code == 0
    assert amounts(shop, "play")["IN"] == "1299 INR"
    two = workbook(Old=[["country", "pro"], ["IN", 1]], New=[["country", "pro"], ["IN", 499]])
    assert "--sheet NAME" in take(shop, two, name="sheet.xlsx").stderr
    assert take(shop, two, "--sheet", "New", name="sheet.xlsx").exit_code == 0
    assert amounts(shop, "play")["IN"] == "499 INR"


@pytest.mark.parametrize("cell", ["=B1*2", date(1999, 4, 1)])
def test_a_cell_that_is_no_number_is_not_passed_over(shop: Project, cell: object) -> None:
    result = take(shop, workbook(Prices=[["country", "pro"], ["US", 5.99], ["DE", cell]]), name="sheet.xlsx")
    assert (result.exit_code, "sheet.xlsx[Prices]:3:2" in result.stderr) == (2, True)


def test_damaged_and_swollen_workbooks_are_refused(shop: Project, monkeypatch: pytest.MonkeyPatch) -> None:
    assert "bad-sheet" in take(shop, b"PK not a workbook", name="sheet.xlsx").stderr
    monkeypatch.setattr("storeplan_providers.formats.workbook.MAX_UNPACKED_BYTES", 1_000_000)
    with zipfile.ZipFile("bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 2_000_000)
    assert "too-large" in shop.run("prices", "import", "bomb.xlsx").stderr


def test_one_stores_price_leaves_the_other_alone(shop: Project) -> None:
    assert take(shop, "product,store,territory,price\npro,play,US,3.99\npro,App Store,DE,6.49\n").exit_code == 0
    assert amounts(shop, "apple") == {"US": "4.99 USD", "DE": "6.49 EUR"}
    assert amounts(shop, "play") == {"US": "3.99 USD", "DE": "5.49 EUR"}
    assert take(shop, "product,territory,price\npro,US,7.99\npro,DE,8.49\n").exit_code == 0
    assert amounts(shop, "apple") == amounts(shop, "play") == {"US": "7.99 USD", "DE": "8.49 EUR"}


@pytest.mark.parametrize("shared", ["99 UAH", "9 BGN"])
def test_stores_with_two_currencies_keep_a_price_each(project: Project, shared: str) -> None:
    declare_product(project, f"prices: {{UA: {shared}}}", COINS)
    rows = "UA,2.99 USD\n" + "UA,99 UAH\n" * (shared != "99 UAH")
    assert take(project, f"territory,price\n{rows}").exit_code == 0
    assert (amounts(project, "apple"), amounts(project, "play")) == ({"UA": "2.99 USD"}, {"UA": "99 UAH"})


def test_what_an_anchor_shares_is_not_changed_for_others(project: Project) -> None:
    project.app("""
        products:
          pro: &coins {type: consumable, prices: &usual {DE: 1 EUR, FR: 1 EUR}}
          b: {type: consumable, prices: *usual}
          c: {<<: *coins}
    """)
    assert "cannot-edit" in take(project, "product,DE\npro,2\n").stderr
    assert take(project, "product,DE\nb,3\nc,4\n").exit_code == 0
    assert [amounts(project, "play", key) for key in ("pro", "b", "c")] == [
        {"DE": f"{amount} EUR", "FR": "1 EUR"} for amount in (1, 3, 4)
    ]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_an_export_imports_back_to_no_change(project: Project, name: str) -> None:
    declare_product(project, "price: 4 USD\npolicy: fair\nplay: {prices: {JO: 1.250 JOD, DE: 3 EUR}}", COINS)
    manifest = Path("storeplan.yaml")
    manifest.write_text(manifest.read_text() + "price_policies: {fair: {index: world-bank-2024}}\n")
    before = manifest.read_text()
    assert project.run("prices", "export", name).exit_code == 0
    result = project.run("prices", "import", name)
    assert (result.exit_code, manifest.read_text()) == (0, before)
    assert "already has them all" in result.stdout


def test_exported_cells_stay_text(project: Project) -> None:
    project.app("products: {-1-2: {type: consumable, price: 9.90 USD, apple: {id: a}, play: {id: a}}}")
    header, row = project.run("prices", "export").stdout.splitlines()
    assert header == "app,product,store,territory,currency,price,source,check"
    assert row.startswith("tide,'-1-2,,US,USD,9.90,base,x")
    project.run("prices", "export", "out.xlsx")
    cells = [cell for cell in load_workbook("out.xlsx").active[2] if cell.value]
    assert [cell.value for cell in cells[:-1]] == ["tide", "-1-2", "US", "USD", "9.90", "base"]
    assert {(cell.data_type, cell.number_format) for cell in cells} == {("s", "@")}
