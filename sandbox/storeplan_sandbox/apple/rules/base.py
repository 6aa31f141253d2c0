"""What a type does by default. Each type's rules override what differs."""

from collections.abc import Mapping, Sequence

from storeplan_sandbox.apple import errors
from storeplan_sandbox.apple.documents import Change
from storeplan_sandbox.apple.store import AppleStore, Row
from storeplan_sandbox.wire import Call, Json

Members = Mapping[str, list[Row]]
Wanted = Mapping[str, list[str]]


class Rules:
    """An override refuses first and changes the store last, so that a refused request leaves no trace."""

    def arrive(self, store: AppleStore, row: Row, call: Call) -> None:
        """Called before a create, for a type that needs to see the request itself."""

    def create(self, store: AppleStore, row: Row) -> None:
        store.add(row)

    def create_with(self, store: AppleStore, row: Row, members: Members) -> None:
        """For types whose create has to-many relationships."""
        self.create(store, row)

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        row.attrs.update(change.attrs)
        for name, target in change.links.items():
            store.relink(row, name, target)

    def delete(self, store: AppleStore, row: Row) -> None:
        store.remove(row)

    def reorder(self, store: AppleStore, row: Row, name: str, ids: list[str]) -> None:
        """A PATCH of a to-many relationship."""
        members = {member.id: member for member in store.related(row, name)}
        if sorted(ids) != sorted(members):
            detail = f"The relationship '{name}' must list each of its {len(members)} resources exactly once."
            raise errors.refusal(errors.relationship(name, "INVALID", detail))
        for member_id in ids:
            store.move_last(members[member_id])

    def link(self, store: AppleStore, row: Row, members: Members) -> None:
        """A POST to a to-many relationship."""
        raise errors.usual(403)

    def detach(self, store: AppleStore, row: Row, name: str, ids: list[str]) -> None:
        """A DELETE on a to-many relationship."""
        raise errors.usual(403)

    def find(self, store: AppleStore, type_name: str, row_id: str) -> Row | None:
        return store.find(type_name, row_id)

    def before_read(self, store: AppleStore, row: Row, name: str, call: Call) -> None:
        """Called before a client's GET of one of the row's relationships, and may refuse it."""

    def related(self, store: AppleStore, row: Row, name: str) -> list[Row]:
        return store.related(row, name)

    def generate(self, store: AppleStore, row: Row, name: str, filters: Wanted) -> Sequence[Row]:
        """A to-many relationship to a generated type."""
        raise errors.usual(404)

    def csv(self, store: AppleStore, row: Row) -> str:
        raise errors.usual(404)

    def show(self, store: AppleStore, row: Row, call: Call) -> Json:
        """The attributes as an answer has them."""
        return row.attrs
