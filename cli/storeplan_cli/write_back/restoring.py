"""Which converted prices `undo` has to pin, so that the recorded ones come back whatever exchange rates have become."""

from storeplan.api import View
from storeplan.core.edit import Edit
from storeplan_cli.repricing.reading import source_of
from storeplan_providers.model.paying.calendar import prices_on
from storeplan_providers.model.paying.repricing import against_the_base
from storeplan_providers.model.stores import STORES


class Restoring:
    def at_stake(self, edit: Edit) -> list[str]:
        """The converted prices that the old base price would convert anew."""
        base = edit.want.options.get("base")
        if edit.spec.name != "prices" or not base or not source_of(edit.want):
            return []
        # The App Store derives the other prices of an app or a one-time product by itself.
        if "base_territory" in edit.want.fields or edit.value.get(base) in (None, edit.replaces.get(base)):
            return []
        return [territory for territory in edit.value if territory not in edit.declared]

    async def lost(self, view: View, edit: Edit) -> list[str]:
        """Those of them that would not get their recorded price."""
        source, base, recorded = source_of(edit.want), edit.want.options["base"], edit.value
        assert source
        today = prices_on(await source.calendars(view, edit.want), STORES[view.target.store].day())
        coming = dict(today)
        # Where the change is only scheduled, taking it back leaves today's prices.
        if today.get(base) != recorded[base]:
            converted = await source.converted(view, edit.want, base, recorded[base])
            held = against_the_base(today, converted, base, recorded[base])
            coming |= {territory: amount for territory, amount in converted.items() if territory not in held}
        return [territory for territory in self.at_stake(edit) if coming.get(territory) != recorded[territory]]
