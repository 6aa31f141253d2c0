"""A value that is to go back into the manifest: from a store (`pull`), an earlier run (`undo`) or a sheet."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from storeplan.core.description import Keys
from storeplan.core.diagnostic import Origin
from storeplan.core.want import Json, Want


class RecoveredFile(NamedTuple):
    """An image or video that only git still has."""

    home: Path  # Where it was.
    copy: Path


@dataclass(frozen=True, slots=True)
class Edit:
    """A declared field is to have `value` in place of `replaces`. Both are in the form that plans give them."""

    want: Want
    field: str
    value: Json
    replaces: Json
    pulled: Json = None  # The value as `Kind.pull` gives it, if that was asked. Media are downloaded files.
    recovered: Mapping[str, RecoveredFile] = dataclasses.field(default_factory=dict)  # By checksum.
    pinned: tuple[str, ...] = ()  # Entries of a table that the manifest does not name yet, and is to.

    @property
    def app(self) -> str:
        return self.want.address.partition("/")[0]

    @property
    def declared(self) -> Json:
        return self.want.fields[self.field].value

    @property
    def origin(self) -> Origin:
        return self.want.fields[self.field].origin


@dataclass(frozen=True, slots=True)
class EditPart:
    """One value to write for an edit.

    Most fields are one value in the manifest, and need no parts. A table of prices has a part for each territory.
    """

    value: Json
    origin: Origin  # Where the manifest sets it now.
    keys: Keys  # Where it stands inside one of the blocks of its kind's layout.
    # Whether this part has been written correctly, given the whole field as the edited manifest declares it.
    is_met: Callable[[Json], bool]
    # The keys from `origin` down to the value. None if it may not be changed there, and needs a line of its own.
    below_origin: Keys | None = ()
    # Where else it could stand, below `apps.APP`, best first. By default, that is in each block of the layout.
    overrides: Sequence[Keys] | None = None
