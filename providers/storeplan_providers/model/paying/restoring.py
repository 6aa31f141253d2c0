"""Which converted prices `undo` has to pin, so that the recorded ones come back whatever exchange rates have become."""

from typing import cast

from storeplan.api import Edit, View
from storeplan_providers.model.paying.calendar import prices_on
from storeplan_providers.model.paying.repricing import against_the_base
from storeplan_providers.model.paying.source import PriceSource
from storeplan_providers.model.price_table import base_of
from storeplan_providers.model.stores import STORES


class RestoresPrices:
    """For a kind that is a `PriceSource`."""

    def derived_entries(self, edit: Edit) -> list[str]:
        """The converted prices that the store would convert anew from the old base price."""
        base = base_of(edit.want)
        # With `base_territory`, the App Store derives the other prices by itself and at all times.
        if edit.field != "prices" or not base or "base_territory" in edit.want.fields:
            return []
        if edit.value.get(base) in (None, edit.replaces.get(base)):
            return []
        return [territory for territory in edit.value if territory not in edit.declared]

    async def entries_to_pin(self, view: View, edit: Edit) -> list[str]:
        source, base, recorded = cast(PriceSource, self), base_of(edit.want), edit.value
        assert base
        today = prices_on(await source.calendars(view, edit.want), STORES[view.target.store].day())
        coming = dict(today)
        # If the change is only scheduled, today's base is the old one, and taking the change back converts nothing.
        if today.get(base) != recorded[base]:
            converted = await source.converted(view, edit.want, base, recorded[base])
            held = against_the_base(today, converted, base, recorded[base])
            coming |= {territory: amount for territory, amount in converted.items() if territory not in held}
        return [territory for territory in self.derived_entries(edit) if coming.get(territory) != recorded[territory]]
