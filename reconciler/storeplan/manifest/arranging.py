"""Arranges what the first `pull` has read into the values of a manifest, as each kind's layout says."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar, cast

from storeplan.core.description import Arranger, Layout
from storeplan.core.diagnostic import Diagnostic
from storeplan.core.kind import Kind
from storeplan.core.want import Json, Pulled, Target, Want
from storeplan.manifest.load import Manifest
from storeplan.manifest.pull_trial import PullTrial
from storeplan.manifest.tree import Map

Values = dict[str, Any]  # A part of a manifest that is yet to be written.


class Joint(Protocol):
    """Joins what several stores have into one part of the manifest, such as a product that both of them sell."""

    def __init__(self, app: "PulledApp") -> None: ...

    def finish(self) -> None:
        """Called once all arrangers have run."""


J = TypeVar("J", bound=Joint)


@dataclass
class PulledApp:
    """One app while its pulled values are being arranged."""

    name: str
    targets: Sequence[Target]  # The stores that were read.
    pulled: Sequence[Pulled]  # Everything that they gave.
    manifest: Manifest | None  # The manifest that `pull` adds to, if there is one.
    declared: Map  # What that manifest has under `apps.APP`. Empty for a new app.
    kinds: Callable[[str], Mapping[str, Kind[Any]]]  # By store.
    try_out: Callable[[str, Values], PullTrial]  # Checks an app with these values in a scratch manifest.
    values: Values = field(default_factory=dict)  # What is to go under `apps.APP`.
    footer: str = ""  # Comment lines that end the file.
    found: list[Diagnostic] = field(default_factory=list)  # Warnings and notes about what was left out.
    # By store: what has to stand under `apps.APP` for any of its values to be valid, such as its identifier.
    basics: dict[str, Values] = field(default_factory=dict)
    joints: dict[type, Joint] = field(default_factory=dict)

    def joint(self, sort: type[J]) -> J:
        """The one instance of `sort` that all arrangers of this pull share."""
        if sort not in self.joints:
            self.joints[sort] = sort(self)
        return cast(J, self.joints[sort])

    def layout_of(self, want: Want) -> Layout:
        return self.kinds(want.address.split("/")[1])[want.kind].layout

    def put(self, values: Values, pulled: Pulled) -> None:
        """Writes one resource's fields into `values`, in the first block of its layout."""
        want, layout = pulled.want, self.layout_of(pulled.want)
        for name, value in pulled.values.items():
            if block := next(layout.blocks_of(want, name, self.declared), None):
                put_at(values, (*block, *layout.keys_of(want, name)), layout.as_written(want, name, value))

    def drop_refused(self, target: Target, values: Values) -> None:
        """Removes from `values` what a manifest may not hold, and then what that has left incomplete."""
        while values:
            warnings = list(self._trial(target, values).drop_keys(target, values))
            if not warnings:
                break
            self.found += warnings

    def drop_refused_fields(self, target: Target, values: Values, pulled: Sequence[Pulled]) -> None:
        """Removes from `pulled` each field that a manifest may not hold. `values` is `pulled`, arranged."""
        trial = self._trial(target, values)
        self.found += [warning for each in pulled for warning in trial.drop_fields(each)]

    def _trial(self, target: Target, values: Values) -> PullTrial:
        return self.try_out(self.name, merged(self.basics.get(target.store, {}), values))

    def add(self, target: Target, values: Values) -> None:
        """Adds those of `values` that a manifest may hold. They start below `apps.APP`."""
        self.drop_refused(target, values)
        self.values = merged(self.values, values)


def arrange(app: PulledApp) -> None:
    """Fills `app.values`. An arranger is called even if its kinds have pulled nothing."""
    for target in app.targets:
        layouts = {name: kind.layout for name, kind in app.kinds(target.store).items()}
        own = [each for each in app.pulled if each.want.address.startswith(f"{target.address}/")]
        arrangers: list[Arranger] = [layout.arrange for layout in layouts.values() if layout.arrange]
        for arranger in dict.fromkeys(arrangers):
            arranger(app, target, [each for each in own if layouts[each.want.kind].arrange == arranger])
        plain: Values = {}
        for each in own:
            if not layouts[each.want.kind].arrange:
                app.put(plain, each)
        app.add(target, plain)
    for joint in app.joints.values():
        joint.finish()


def put_at(values: Values, keys: Sequence[str], value: Json) -> None:
    """Sets a value deep inside `values`, and makes the mappings that lead to it."""
    for key in keys[:-1]:
        values = values.setdefault(key, {})
    values[keys[-1]] = value


def merged(first: Values, second: Values) -> Values:
    """Both together, mapping by mapping. Where both have a value, the second wins."""
    both = dict(first)
    for key, value in second.items():
        if isinstance(value, dict) and isinstance(both.get(key), dict):
            both[key] = merged(both[key], value)
        else:
            both[key] = value
    return both
