"""How a kind's fields are compared. Every method but `canon` takes values in their canonical form."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from storeplan.core.change import Approval, FieldShape
from storeplan.core.edit import Edit, EditPart
from storeplan.core.text import tidy
from storeplan.core.want import Json, Want


@dataclass(frozen=True)
class Field:
    name: str  # In the manifest, plans and the journal.
    wire: str = ""  # In the store's API.
    title: str = ""  # For people, where the name will not do.
    essential: bool = False  # If this field is blocked, so is the whole change.
    resets: bool = False  # The store empties it for each new generation, such as a new version.
    goes_with: str = ""  # For a field that cannot be read: it is sent whenever this other field changes.
    same_as: Callable[[Json], Json] | None = None  # Maps all spellings of a value to one.
    needs: Approval | None = None  # Asked for any change to this field.
    derived: bool = False  # It is worked out from other fields, so `undo` need not restore it.

    shape: ClassVar[FieldShape] = FieldShape.VALUE
    readable: ClassVar[bool] = True
    only_people_add: ClassVar[bool] = False  # The store adds no entry to this table, so a new one is someone's edit.
    by_hand: ClassVar[str] = ""  # What `pull` and `undo` advise if no line can be written for it.
    asks: ClassVar[tuple[Approval, ...]] = ()  # Every class that a subclass's `approvals` can return.

    @property
    def label(self) -> str:
        return self.title or self.name.replace("_", " ").replace("url", "URL")

    def canon(self, value: Json) -> Json:
        """The form in which two values are equal if the store takes them to be the same. Empty is `None`."""
        if isinstance(value, str):
            value = tidy(value) or None
        return self.same_as(value) if self.same_as and value is not None else value

    def alike(self, live: Json, known: Json) -> bool:
        """Whether the live value is the known one, leaving aside the debris of a failed write."""
        return bool(live == known)

    def follows_from(self, live: Json, declared: Json) -> bool:
        """Whether applying `declared`, as a commit has it, would leave `live`."""
        return self.alike(live, declared)

    def fills(self, live: Json, wanted: Json) -> bool:
        """Whether going from `live` to `wanted` only adds."""
        return bool(live is None or live == wanted)

    def has_lapsed(self, live: Json) -> bool:
        """Whether time alone has made the live value unfit, as with a certificate that is about to expire."""
        return False

    def between(self, before: Json, live: Json, after: Json) -> bool:
        """Whether a write from `before` to `after` that was cut off can leave `live`."""
        return False

    def approvals(self, live: Json, wanted: Json) -> set[Approval]:
        """The approvals that this change needs, apart from `overwrite`."""
        return {self.needs} if self.needs else set()

    def excused(self, start: Json, live: Json, wanted: Json) -> set[Approval]:
        """The classes that this change seems to need only because our write from `start` was cut off."""
        return set()

    def contested(self, live: Json, wanted: Json) -> Json:
        """The part of the live value that going to `wanted` would replace."""
        return live

    def carried(self, live: Json, declared: Json) -> Json:
        """The entries of the live value that are not declared, and that stay until a declared one moves them."""
        return {}

    def derives_rest(self, want: Want) -> bool:
        """Whether the entries that are not declared follow from those that are, so that an edit of one is drift."""
        return False

    def unlike_derived(self, want: Want, live: Json, wanted: Json) -> Json:
        """The undeclared entries that would be replaced, and do not look as if they followed from the declared ones."""
        return {}

    def declared_in(self, want: Want) -> Json:
        """For an implied field: what the manifest says of it, such as the options from which it is worked out."""
        return want.fields[self.name].value

    def parts_of(self, edit: Edit, app: Json) -> list[EditPart] | None:
        """For `pull` and `undo`: the values to write, unless the field is one value. `app` is all of `apps.APP`."""
        return None

    def rows(self, live: Json, wanted: Json) -> Json:
        """`FieldChange.detail` for drift in undeclared entries, for which the kind has given none."""
        return None

    def within(self, live: Json, wanted: Json, approved: Json) -> bool:
        """Whether going from `live` to `wanted` does no more than going to `approved` was agreed to do."""
        return bool(wanted == approved)


class Text(Field):
    """Shown with a word diff."""

    shape = FieldShape.TEXT


class Table(Field):
    """A mapping whose entries are changed, owned and judged one by one, such as prices by territory.

    The entry `DEFERRED` holds a rule in words, for entries that can be worked out only during the apply.
    """

    DEFERRED: ClassVar[str] = "*"

    def canon(self, value: Json) -> Json:
        return value or {}

    def contested(self, live: Json, wanted: Json) -> Json:
        return {key: value for key, value in live.items() if wanted.get(key) != value}

    def alike(self, live: Json, known: Json) -> bool:
        return all(known.get(key) == value for key, value in live.items())

    def follows_from(self, live: Json, declared: Json) -> bool:
        """Only the declared entries must match. The others are taken to be derived from them."""
        return bool(declared) and self.fills(live, declared)

    def fills(self, live: Json, wanted: Json) -> bool:
        return all(wanted.get(key, value) == value for key, value in live.items())

    def between(self, before: Json, live: Json, after: Json) -> bool:
        return all(
            value in (before.get(key), after.get(key)) or (key not in after and self.DEFERRED in after)
            for key, value in live.items()
        )

    def within(self, live: Json, wanted: Json, approved: Json) -> bool:
        moves = {key: wanted.get(key) for key in {*live, *wanted} if wanted.get(key) != live.get(key)}
        return all(
            approved.get(key) == value or (key not in approved and self.DEFERRED in approved and key not in live)
            for key, value in moves.items()
        )


class WriteOnly(Field):
    """The store never gives it back. It is sent on create, on a change since the baseline, or on request."""

    readable = False


class Kept(WriteOnly):
    """A private file, which only the checkout that made it has.

    If the file is in this checkout, the kind puts the declared value into `Seen.values`.
    """


class Standalone(WriteOnly):
    """The only content of its resource, such as a form. No other field can show whether it was ever sent.

    It is sent when it is newly declared for an app that the state or git knows. Otherwise it needs `overwrite`.
    """


class Secret(WriteOnly):
    """Declared as `{"env": NAME}`. The reference is all that a plan holds."""

    shape = FieldShape.SECRET

    @staticmethod
    def reveal(reference: Json) -> str | None:
        return (os.environ.get(reference["env"]) or None) if reference else None
