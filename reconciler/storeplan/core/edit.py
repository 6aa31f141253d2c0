"""Values that are to go back into the manifest, from the stores (`pull`) or from an earlier run (`undo`)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from storeplan.core.change import FieldShape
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
