"""How the first `pull` writes pages, tests and events."""

from collections.abc import Mapping, Sequence

from storeplan.api import Layout, Pulled, PulledApp, Target, Values
from storeplan_providers.model.layouts import ByLocale


def arrange_marketing(app: PulledApp, target: Target, pulled: Sequence[Pulled]) -> None:
    """Each resource gets its block even if it has no value, because the block alone declares that it exists."""
    main_platform = app.basics[target.store][target.store].get("platforms", ["ios"])[0]
    values: Values = {}
    for each in pulled:
        block = values
        for key in next(app.layout_of(each.want).blocks_of(each.want, "", app.declared)):
            block = block.setdefault(key, {})
        if each.want.kind == "apple.test" and each.want.key["platform"] != main_platform:
            block["platform"] = each.want.key["platform"]
        app.put(values, each)
    app.add(target, values)


def marketing_layout(path: str, keys: Mapping[str, str] | None = None, one_file: bool = False) -> Layout:
    """`path` starts below the app's `apple` block."""
    return ByLocale(f"apple/{path}", keys=keys, one_file=one_file, arrange=arrange_marketing)
