"""Values that are to go back into the manifest, from the stores (`pull`) or from an earlier run (`undo`)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from storeplan.core.change import FieldShape, Plan
from storeplan.core.diagnostic import Origin
from storeplan.core.drift import Drifted
from storeplan.core.field import Field
from storeplan.core.want import Json, Want

Contents = Mapping[Path, bytes | None]  # What each file is to hold. None removes it.


@dataclass(frozen=True, slots=True)
class Choice:
    """Which of the stores' edits to take."""

    theirs: bool = False  # Also what changed on both sides, or on an unknown one.
    fields: tuple[str, ...] = ()  # All, if none is named.
    media: bool = True
    dry_run: bool = False

    def covers(self, each: Drifted) -> bool:
        named = not self.fields or each.field.name in self.fields
        return each.side not in ("git", "due") and named and (self.media or each.field.shape != FieldShape.ASSETS)


@dataclass(frozen=True, slots=True)
class Edit:
    """A declared field is to have `value`. That and `replaces` are in the form that plans give them."""

    want: Want
    spec: Field
    value: Json
    replaces: Json
    pulled: Json = None  # The value as `Kind.pull` gives it, if that was asked. Media are downloaded files.
    # Media that only git still has, by checksum: where each file was, and a copy of it.
    recovered: Mapping[str, tuple[Path, Path]] = field(default_factory=dict)
    pinned: tuple[str, ...] = ()  # Entries of a table that the manifest does not name yet, and is to.

    @property
    def declared(self) -> Json:
        return self.want.fields[self.spec.name].value

    @property
    def origin(self) -> Origin:
        return self.want.fields[self.spec.name].origin


class Left(NamedTuple):
    """What was not written, and why. `field` is empty for a whole resource."""

    address: str
    field: str
    reason: str


@dataclass(frozen=True, slots=True)
class Draft:
    """Changes to the manifest's files that have passed a trial. `save` makes them."""

    contents: Contents
    taken: Sequence[Edit]
    left: Sequence[Left]
    save: Callable[[], None]


@dataclass(frozen=True, slots=True)
class Rewrite:
    """What became of the edits. `files` has each one's content before and after."""

    taken: tuple[tuple[str, str], ...] = ()  # Addresses and fields.
    left: tuple[Left, ...] = ()
    files: tuple[tuple[Path, bytes | None, bytes | None], ...] = ()
    kept_in: Path | None = None  # Where the replaced files lie that git does not have.
    plan: Plan | None = None  # If the stores were read.
