"""Arranges Google Play's pulled details, texts and images."""

from collections.abc import Sequence
from functools import partial

from storeplan.api import Pulled, PulledApp, Target, Values, put_at
from storeplan_providers.model.pulled_listing import PulledListing, StoreListing


def arrange_listing(app: PulledApp, target: Target, pulled: Sequence[Pulled]) -> None:
    app.joint(PulledListing).add(target, pulled, partial(_arranged, app))


def _arranged(app: PulledApp, pulled: Sequence[Pulled]) -> StoreListing:
    values: Values = {}
    locales: Values = {}
    for each in pulled:
        want, layout = each.want, app.layout_of(each.want)
        if "locale" not in want.key:
            app.put(values, each)
            continue
        for name, value in each.values.items():
            put_at(locales, (want.key["locale"], *layout.keys_of(want, name)), layout.as_written(want, name, value))
    return StoreListing(values, locales)
