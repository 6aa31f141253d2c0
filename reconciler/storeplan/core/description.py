"""What a kind says about itself, besides how it talks to its store.

Every kind makes three statements:

    layout = Layout("apple/webhooks/{webhook}")  # Where it stands in a manifest.
    reviewed = Reviewed.NO                       # Whether a submission waits for it.
    undo = REVERSIBLE                            # Whether `undo` can take a change back.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from string import Formatter
from typing import Any

from storeplan.core.want import Json, Pulled, Target, Want

Keys = tuple[str, ...]

# Writes one store's pulled values into a new manifest. The first argument is a `manifest.arranging.PulledApp`.
Arranger = Callable[[Any, Target, Sequence[Pulled]], None]


class Layout:
    """Where a kind and its fields stand in a manifest.

    Each of `blocks` is a path below `apps.APP` to a mapping that can hold the kind's fields. In a path, `{name}` is
    one of the want's keys and `{store}` is its store. A path is passed over if the want lacks one of its keys.

    The first `pull` writes into the first block. To override a value that others share, `pull` and `undo` try each
    block in turn.

    `keys` has the path inside the block for each field that does not stand under its own name.
    `one_file` is for a set of files of which the manifest names a single one, and not a list.
    `nothing` is how the manifest says "no value", where that is not `null`.
    `arrange` takes over the first `pull`. It is called once for each store, with the values of all kinds that name it.
    """

    def __init__(
        self,
        *blocks: str,
        keys: Mapping[str, str] | None = None,
        one_file: bool = False,
        nothing: Json = None,
        arrange: Arranger | None = None,
    ) -> None:
        self.blocks = blocks
        self.keys = keys or {}
        self.one_file = one_file
        self.nothing = nothing
        self.arrange = arrange

    def blocks_of(self, want: Want, field: str, app: Json) -> Iterator[Keys]:
        """The blocks that could hold a field, best first. `app` is what the manifest has under `apps.APP`."""
        for pattern in self.blocks:
            if keys := self.filled(pattern, want, app):
                yield keys

    def keys_of(self, want: Want, field: str) -> Keys:
        """Where a field stands inside one of the blocks."""
        if field not in self.keys:
            return (field,)
        return tuple(part.format_map(want.key) for part in self.keys[field].split("/"))

    def takes_one_file(self, want: Want) -> bool:
        return self.one_file

    def as_written(self, want: Want, field: str, value: Json) -> Json:
        """A pulled value in the form that the manifest has for it."""
        return value[0] if isinstance(value, list) and self.takes_one_file(want) else value

    def filled(self, pattern: str, want: Want, app: Json) -> Keys | None:
        """The path with the want's keys put in. None if the want lacks one of them."""
        names = {"store": want.address.split("/")[1], **want.key}
        if any(name not in names for name in placeholders(pattern)):
            return None
        return tuple(part.format_map(names) for part in pattern.split("/"))


def placeholders(pattern: str) -> list[str]:
    return [name for _, name, _, _ in Formatter().parse(pattern) if name]


# For a kind that follows from other declarations, such as a submission. `pull` does not write it. A value of it can
# still be edited on the line that it came from.
NO_BLOCK = Layout()


class Reviewed(Enum):
    """Whether a submission for the store's review waits until the resource is as declared."""

    NO = auto()
    # It is part of what is reviewed with a version. If the want has the key `platform`, only that platform's waits.
    WITH_VERSION = auto()
    # It is not reviewed, but decides how an approved version goes on sale, as the app's price does. The submission
    # waits for it in the same way, but a change to it is no answer to a rejection.
    BEFORE_VERSION = auto()
    # It belongs to something that is submitted as an item of its own, such as a product. That item lists it.
    WITH_ITEM = auto()


@dataclass(frozen=True, slots=True)
class Undo:
    """What the store never takes back. Each text is shown by `undo`, and says why and what people can do instead."""

    never: str = ""  # No change to the resource can be undone.
    created: str = ""  # Creating it cannot. Without this, `undo` advises to remove it in the console.
    fields: Mapping[str, str] = field(default_factory=dict)  # A change to one of these fields cannot.


REVERSIBLE = Undo()


class Described:
    """The three statements. The defaults are for a plugin's kind that makes none; each of ours must make all three."""

    layout: Layout = NO_BLOCK
    reviewed: Reviewed = Reviewed.NO
    undo: Undo = REVERSIBLE

    def how_reviewed(self, want: Want) -> Reviewed:
        """`reviewed`, unless the kind's resources differ: a price may be the app's or a product's."""
        return self.reviewed

    def why_creation_lasts(self, want: Want) -> str:
        """Why `undo` cannot take back the creation of this resource. Empty if there is no special reason."""
        return self.undo.created or self.undo.never

    def calling_off(self, want: Want) -> Mapping[str, Json]:
        """For `undo`: the values that take back the creation of this resource, if a manifest can say that."""
        return {}

    def why_change_lasts(self, want: Want, field: str) -> str:
        """Why `undo` cannot take back a change to this field. Empty if it can."""
        return self.undo.never or self.undo.fields.get(field, "")

    def lasting_side_effect(self, want: Want) -> str:
        """What an update may have done that stays even after its fields are put back. Empty if nothing."""
        return ""
