"""What apps, entitlements, offerings and packages have in common: a key, and values that one POST sets."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path

from storeplan.api import Field, Job, Json, Kind, Landing, Seen, Want
from storeplan_providers.revenuecat.project import ObjectKey, RevenueCatObject
from storeplan_providers.revenuecat.view import RevenueCatView

NAME = Field("name", "display_name")


class NamedKind(Kind[RevenueCatView]):
    fields: Sequence[Field] = (NAME,)

    @abstractmethod
    def key(self, want: Want) -> ObjectKey: ...

    def new(self, key: ObjectKey) -> Json:
        """What a create says besides the values."""
        return {"lookup_key": key.name}

    async def observe(self, view: RevenueCatView, want: Want) -> Seen:
        thing = await view.get(self.key(want))
        return Seen(self._values(thing), Landing.LIVE, exists=thing is not None)

    async def apply(self, view: RevenueCatView, job: Job) -> Mapping[str, Json]:
        project, key = await view.project(), self.key(job.want)
        values = {self.field[name].wire: value for name, value in job.values.items()}
        thing = await project.ensure(
            job.steps, key, self.new(key) | {self.field["name"].wire: job.want.options["name"]} | values
        )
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
    """For `pull`. An archived thing keeps its key, and an address cannot hold a key with a slash."""
    things = await (await view.project()).all(sort, parent)
    return [each for each in things if each.body.get("state") != "inactive" and "/" not in each.key.name]
