"""A plain JSON:API resource as a kind: its fields map to attributes, and it is found by a key under a parent."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from storeplan.api import (
    CREATE_UNIQUE,
    SET,
    Block,
    Contract,
    Create,
    Field,
    Gate,
    Job,
    Json,
    Kind,
    Made,
    Ordering,
    PerField,
    Seen,
    Step,
    Steps,
    Want,
)
from storeplan_providers.apple import jsonapi
from storeplan_providers.apple.jsonapi import Row, Rows
from storeplan_providers.apple.view import AppleView


@dataclass(frozen=True)
class Link(Field):
    """A to-one relationship, whose value is the id of a resource of type `to`."""

    to: str = ""


@dataclass(frozen=True)
class Coded(Field):
    """`codes` has Apple's word for each of the manifest's. A list is translated item by item, and has no order."""

    codes: Mapping[Json, Json] = field(default_factory=dict)

    def canon(self, value: Json) -> Json:
        return sorted(set(value)) if isinstance(value, list) else super().canon(value)

    def encoded(self, value: Json) -> Json:
        return [self.codes[each] for each in value] if isinstance(value, list) else self.codes.get(value)

    def decoded(self, code: Json) -> Json:
        if isinstance(code, list):
            return list(map(self.decoded, code))
        return next((value for value, each in self.codes.items() if each == code), code)


@dataclass(frozen=True)
class Home:
    """The list under a parent in which a resource is found or created.

    `key` has the attributes that identify it there. It is empty if the parent has only one such resource.
    """

    rows: Rows
    relationship: str
    parent: Row
    key: Mapping[str, Json] = field(default_factory=dict)
    contract: Contract = CREATE_UNIQUE
    only: Callable[[Row], bool] = bool  # Leaves out rows with the same key that no longer count, such as replaced ones.

    @classmethod
    async def of_app(
        cls, view: AppleView, name: str, key: Mapping[str, Json], contract: Contract = CREATE_UNIQUE
    ) -> "Home":
        app = await view.app()
        return cls(view.children(app, name), "app", app, key, contract)

    def holds(self, row: Row) -> bool:
        return all(row[name] == value for name, value in self.key.items()) and self.only(row)

    async def find(self) -> Row | None:
        return await self.rows.first(self.holds)

    async def held(self) -> list[Row]:
        return list(filter(self.holds, await self.rows.all()))

    async def create(
        self, view: AppleView, steps: Steps, type: str, attributes: Mapping[str, Json], links: Json = None
    ) -> Made[Row]:
        async def fetch(id: str) -> Row | None:
            row = await jsonapi.fetch(view.reader, f"{jsonapi.collection(type)}/{id}")
            return row if row and self.holds(row) else None

        return await steps.create(
            Create(
                jsonapi.post(type, {**attributes, **self.key}, {self.relationship: self.parent.link, **(links or {})}),
                self.contract,
                "/".join((type, self.parent.id, *self.key.values())),
                jsonapi.row_of,
                find=lambda: self.rows.first(self.holds, fresh=True),
                fetch=fetch,
            )
        )


@dataclass(frozen=True)
class Place:
    """Where a resource is in the store, or will be. Most fields go into `Seen`, which explains them.

    `row` is None if the resource does not exist. With `predicted`, it is the one that Apple is expected to copy.
    """

    row: Row | None
    gate: Gate
    home: Home | None = None
    gates: Mapping[str, Gate] = field(default_factory=dict)
    predicted: bool = False
    copied: bool = True  # False if it is not certain that Apple will copy `row`.
    depends_on: tuple[str, ...] = ()
    follows: tuple[str, ...] = ()
    generation: str = ""
    unset: frozenset[str] = frozenset()
    required: Mapping[str, Json] = field(default_factory=dict)  # Attributes that a create needs, unless declared.
    along: Mapping[str, Mapping[str, Json]] = field(default_factory=dict)  # Attributes that a field's update needs.
    locked: bool = False  # `row` cannot be changed, so a change creates a new one in `home`.


class Record(Kind[AppleView]):
    """A kind that needs only `locate`. Each field's `wire` is an attribute of the resource."""

    type: str  # Apple's name for the resource, such as `appInfoLocalizations`.
    contracts: tuple[Contract, ...] = (CREATE_UNIQUE, SET)
    updated_only: tuple[str, ...] = ()  # Fields that a create does not take.
    in_every_update: tuple[str, ...] = ()  # Fields that an update needs even if they stay as they are.

    @abstractmethod
    async def locate(self, view: AppleView, want: Want) -> Place: ...

    async def observe(self, view: AppleView, want: Want) -> Seen:
        place = await self.locate(view, want)
        values = self.values(place.row) if place.row else {}
        if place.predicted:
            values = {name: value for name, value in values.items() if not self.field[name].resets}
        exists = place.row is not None and (place.copied or not place.predicted)
        return Seen(
            values,
            place.gate,
            exists,
            predicted=place.predicted,
            generation=place.generation,
            per_field=PerField(gates=place.gates, unset=place.unset),
            order=Ordering(depends_on=place.depends_on, follows=place.follows),
        )

    async def apply(self, view: AppleView, job: Job) -> Mapping[str, Json]:
        place = await self.locate(view, job.want)
        row, values = place.row, job.values
        if row is None or place.locked:
            row, values = await self._created(view, job, place)
        if any(self.field[name].wire for name in values):
            await self._update(view, job, place, row, values)
        return self.values(row)

    async def _created(self, view: AppleView, job: Job, place: Place) -> tuple[Row, Mapping[str, Json]]:
        """Returns the new row, and the values that an update still has to send."""
        assert place.home, f"{self.name} cannot be created"
        attributes = self._wire(
            job.values, lambda spec, value: value is not None and spec.name not in self.updated_only
        )
        row, was_there = await self.create(view, job, place.home, {**place.required, **attributes})
        place.home.rows.put(row)
        # A row that was there already, as after a lost answer, may hold other values than ours.
        unsent = {name: each for name, each in job.values.items() if was_there or name in self.updated_only}
        return row, self._differing(row, unsent)

    async def _update(self, view: AppleView, job: Job, place: Place, row: Row, values: Mapping[str, Json]) -> None:
        stored = self.values(row)
        values = {**{name: stored[name] for name in self.in_every_update if stored[name]}, **values}
        attributes = {wire: each for name in values for wire, each in place.along.get(name, {}).items()}
        attributes |= self._wire(values, lambda spec, value: not isinstance(spec, Link))
        links = self._wire(values, lambda spec, value: isinstance(spec, Link))
        answer = await job.steps.send(Step(jsonapi.patch(row, attributes, links), SET))
        row.attributes.update(jsonapi.row_of(answer).attributes)
        if links:
            # An answer holds a relationship's data only if it is asked for.
            include = ",".join(spec.wire for spec in self.fields if isinstance(spec, Link))
            again = await jsonapi.fetch(view.reader, row.path, {"include": include})
            row.relationships.update(again.relationships if again else {})
        if place.home:
            place.home.rows.put(row)

    async def create(self, view: AppleView, job: Job, home: Home, attributes: Mapping[str, Json]) -> Made[Row]:
        return await home.create(view, job.steps, self.type, attributes)

    def values(self, row: Row) -> dict[str, Json]:
        return {spec.name: _read(spec, row) for spec in self.fields if spec.readable and spec.wire}

    def _differing(self, row: Row, wanted: Mapping[str, Json]) -> dict[str, Json]:
        live = self.values(row)
        return {
            name: value
            for name, value in wanted.items()
            if (spec := self.field[name]).wire and (name not in live or spec.canon(live[name]) != spec.canon(value))
        }

    def _wire(self, values: Mapping[str, Json], takes: Callable[[Field, Json], bool]) -> dict[str, Json]:
        """Those values that `takes` accepts, under Apple's names and in Apple's form."""
        return {
            spec.wire: _written(spec, value)
            for name, value in values.items()
            if takes(spec := self.field[name], value) and spec.wire
        }


def namesakes(count: int, what: str, name: str) -> Block | None:
    reason = f"The store has {count} {what}s named {name}, so it is not known which is meant."
    return Block(reason, "Rename or delete all but one in App Store Connect.") if count > 1 else None


def named_once(rows: Iterable[Row]) -> list[Row]:
    """The rows whose name no other has. `pull` leaves out the rest, which a manifest could not tell apart."""
    rows = list(rows)
    counts = Counter(row["name"] for row in rows)
    return [row for row in rows if counts[row["name"]] == 1]


def as_declared(kind: Kind[AppleView], want: Want, values: Mapping[str, Json]) -> bool:
    canons = ((kind.field[name].canon, name, value) for name, value in want.values.items())
    return all(canon(value) == canon(values.get(name)) for canon, name, value in canons)


def _read(spec: Field, row: Row) -> Json:
    if isinstance(spec, Link):
        return row.linked_id(spec.wire)
    return spec.decoded(row[spec.wire]) if isinstance(spec, Coded) else row[spec.wire]


def _written(spec: Field, value: Json) -> Json:
    if isinstance(spec, Link):
        return jsonapi.link(spec.to, value)
    return spec.encoded(value) if isinstance(spec, Coded) else value
