"""What `prices export --live` writes: what the stores charge today, and what they have scheduled."""

from collections import Counter
from collections.abc import Iterator, Sequence

from storeplan.api import View, Want, together
from storeplan.plugins import kinds
from storeplan.workflows.check import check as checked
from storeplan.workflows.options import Options, Watcher
from storeplan_cli.exports.prices import number
from storeplan_cli.naming import chosen_apps
from storeplan_cli.repricing.preview import THE_APP
from storeplan_cli.repricing.reading import read_all, source_of
from storeplan_providers.formats.price_check import Check
from storeplan_providers.model.money import Money
from storeplan_providers.model.paying.calendar import Calendar, Stretch
from storeplan_providers.model.paying.source import PriceSource
from storeplan_providers.model.stores import STORES

HEADER = (
    *("app", "product", "store", "territory", "currency", "price", "proceeds"),
    *("scheduled price", "scheduled start", "existing subscribers"),
    *("sale price", "sale start", "sale end", "older prices", "check"),
)

Row = tuple[str, ...]


def live_rows(options: Options, app: str | None) -> list[Row]:
    manifest, targets = checked(options, Watcher())
    apps = chosen_apps(manifest, app)
    targets = [each for each in targets if each.app in apps and each.store in STORES]
    rows = [row for own in read_all(manifest, targets, options, _read) for row in own]
    return [HEADER, *sorted(rows, key=lambda row: (row[0], row[1], row[3], row[2]))]


async def _read(view: View) -> list[Row]:
    price_kinds = {name: kind for name, kind in kinds(view.target.store).items() if isinstance(kind, PriceSource)}
    declared = [want for want in view.target.wants if want.kind in price_kinds]
    surveys = await together(kind.survey(view) for kind in price_kinds.values())
    wants = [*declared, *_undeclared([want for own in surveys for want in own], declared)]
    return [row for own in await together(_rows(view, want) for want in wants) for row in own]


def _undeclared(surveyed: Sequence[Want], declared: Sequence[Want]) -> Iterator[Want]:
    """What is sold and not declared. A manifest need not name the plan of a Play product that has only one."""
    plans = Counter(want.key.get("id") for want in surveyed)
    for want in surveyed:
        same_id = [each for each in declared if each.key.get("id") == want.key.get("id")]
        only_plan = plans[want.key.get("id")] == 1
        if not any(only_plan or each.key.get("plan") == want.key.get("plan") for each in same_id):
            yield want


async def _rows(view: View, want: Want) -> list[Row]:
    source = source_of(want)
    assert source
    app, store, product = view.target.app, view.target.store, want.key.get("product", THE_APP)
    fixed, today = want.values.get("prices", {}), STORES[store].day()
    rows = []
    for territory, calendar in (await source.calendars(view, want)).items():
        stretches = (*calendar.regular, *calendar.sales)
        if not any(Money.of(each.amount).amount for each in stretches):
            continue  # A free app.
        current = calendar.on(today)
        price = Money.of(current.amount) if current else None
        check = Check.of((app, product, store, territory), price.amount if price else None, fixed.get(territory))
        where = app, product, store, territory, Money.of(stretches[0].amount).currency
        rows.append((*where, *_cells(calendar, current, today), str(check)))
    return rows


def _cells(calendar: Calendar, current: Stretch | None, today: str) -> Row:
    """Where several things are scheduled, a cell lists them in order."""
    scheduled, older = calendar.scheduled(today), [_amount(each) for each in calendar.older]
    columns = (
        [_amount(current.amount)] if current else [],
        [_amount(current.proceeds)] if current and current.proceeds else [],
        [_amount(each.amount) for each in scheduled],
        [each.start or "" for each in scheduled],
        [each.existing for each in scheduled if each.existing],
        [_amount(each.amount) for each in calendar.sales],
        [each.start or "started" for each in calendar.sales],
        [each.end or "open" for each in calendar.sales],
        older if calendar.older_known else [*older, "not told"],
    )
    return tuple(" / ".join(each) for each in columns)


def _amount(text: str) -> str:
    return number(Money.of(text))
