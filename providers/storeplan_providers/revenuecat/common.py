"""What RevenueCat's kinds have in common."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path

from storeplan.api import REVERSIBLE, Field, Job, Json, Kind, Landing, Layout, Reviewed, Seen, Want
from storeplan_providers.revenuecat.arranging import arrange_paywalls
from storeplan_providers.revenuecat.options import (
    NameOptions,
)
from storeplan_providers.revenuecat.project import ObjectKey, RevenueCatObject
from storeplan_providers.revenuecat.view import RevenueCatView

NAME = Field("name", "display_name")


class RevenueCatKind(Kind[RevenueCatView]):
    layout = Layout(arrange=arrange_paywalls)  # Most have no block of their own in which to override a value.
    reviewed = Reviewed.NO
    undo = REVERSIBLE


class NamedKind(RevenueCatKind):
    """An app, entitlement or offering: it has a key, and values that one POST sets."""

    fields: Sequence[Field] = (NAME,)

    @abstractmethod
    def key(self, want: Want) -> ObjectKey: ...

    def new(self, key: ObjectKey) -> Json:
        """The part of a create's body that identifies the new object."""
        return {"lookup_key": key.name}

    async def observe(self, view: RevenueCatView, want: Want) -> Seen:
        thing = await view.get(self.key(want))
        return Seen(self._values(thing), Landing.LIVE, exists=thing is not None)

    async def apply(self, view: RevenueCatView, job: Job) -> Mapping[str, Json]:
        project, key = await view.project(), self.key(job.want)
        values = {self.field[name].wire: value for name, value in job.values.items()}
        default_name = {self.field["name"].wire: job.want.options_as(NameOptions)["name"]}
        thing = await project.ensure(job.steps, key, self.new(key) | default_name | values)
        if differing := {wire: value for wire, value in values.items() if thing.body.get(wire) != value}:
            await project.update(job.steps, thing, differing)
        return self._values(thing)

    async def pull(self, view: RevenueCatView, want: Want, folder: Path) -> dict[str, Json]:
        """A name that only repeats the key is what a create would give it anyway."""
        values = await super().pull(view, want, folder)
        return {name: value for name, value in values.items() if value != self.key(want).name}

    def _values(self, thing: RevenueCatObject | None) -> dict[str, Json]:
        return {spec.name: thing.body.get(spec.wire) for spec in self.fields} if thing else {}


async def active(view: RevenueCatView, sort: str, parent: str | None = None) -> list[RevenueCatObject]:
    """The objects that `pull` takes. It leaves out archived ones, and keys with a slash, which no address can hold."""
    things = await (await view.project()).all(sort, parent)
    return [each for each in things if each.body.get("state") != "inactive" and "/" not in each.key.name]
