"""Versions of products and groups, and the text that hangs off them."""

from storeplan_sandbox.apple import errors, values
from storeplan_sandbox.apple.documents import Change
from storeplan_sandbox.apple.rules import family
from storeplan_sandbox.apple.rules.base import Rules
from storeplan_sandbox.apple.store import AppleStore, Row
from storeplan_sandbox.apple.table import TYPES

# The deprecated localizations know only four states.
_OLD_STATE = {
    **dict.fromkeys(("WAITING_FOR_REVIEW", "IN_REVIEW", "ACCEPTED"), "WAITING_FOR_REVIEW"),
    **dict.fromkeys(values.PRODUCT_VERSION_SETTLED, "APPROVED"),
    "REJECTED": "REJECTED",
}


def _link(owner: Row) -> str:
    return owner.type.removesuffix("s")


def inflight(store: AppleStore, owner: Row) -> Row | None:
    versions = store.related(owner, "versions")
    return versions[-1] if versions and versions[-1]["state"] not in values.PRODUCT_VERSION_SETTLED else None


class Versioned(Rules):
    """A product or a group."""

    def create(self, store: AppleStore, row: Row) -> None:
        row.id = store.fresh_id()
        store.add(row)
        if store.settings.new_product_has_version:
            first = Row(f"{_link(row)}Versions", {}, {_link(row): row.id}, listed_at=row.listed_at)
            ProductVersions(_link(row)).create(store, first)

    def delete(self, store: AppleStore, row: Row) -> None:
        # Apple leaves them behind.
        for version in store.related(row, "versions"):
            store.relink(version, _link(row), None)
        store.remove(row)

    def related(self, store: AppleStore, row: Row, name: str) -> list[Row]:
        if name == "versions" and not store.settings.lists_inflight_version:
            return [version for version in store.related(row, name) if version is not inflight(store, row)]
        if name != f"{_link(row)}Localizations":
            return store.related(row, name)
        current = (version for version in store.related(row, "versions") if version["state"] != values.REPLACED)
        return [
            _as_old(text, version, row.id) for version in current for text in store.related(version, "localizations")
        ]


class ProductVersions(Rules):
    def __init__(self, owner_link: str) -> None:
        self._owner_link = owner_link

    def create(self, store: AppleStore, row: Row) -> None:
        owner = store.one(row, self._owner_link)
        if other := inflight(store, owner):
            raise errors.state(f"There is already an inflight version with id '{other.id}'.")
        older = store.related(owner, "versions")
        row.attrs = {"version": len(older) + 1, "state": values.DRAFT}
        store.add(row)
        if older and store.settings.new_version_inherits_locales:
            store.copy_children(older[-1], row)


def _check_editable(store: AppleStore, text: Row, field: str) -> None:
    if store.one(text, "version")["state"] not in values.PRODUCT_VERSION_EDITABLE:
        raise errors.invalid(field, f"The field ({field}) can not be modified", "INVALID.UNMODIFIABLE")


class ProductLocalizations(Rules):
    def create(self, store: AppleStore, row: Row) -> None:
        _check_editable(store, row, "locale")
        family.check_new_locale(store, store.one(row, "version"), row["locale"])
        store.add(row)

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        _check_editable(store, row, next(iter(change.attrs), "name"))
        if change.attrs.get("description", "") is None:
            raise errors.refusal(errors.required("description"))
        super().update(store, row, change)

    def delete(self, store: AppleStore, row: Row) -> None:
        _check_editable(store, row, "locale")
        if len(store.related(store.one(row, "version"), "localizations")) == 1:
            raise errors.state("The last localization of a version cannot be deleted.")
        store.remove(row)


def _as_old(text: Row, version: Row, owner_id: str | None) -> Row:
    old_type = f"{text.type}V1"
    attrs = text.attrs | {"state": _OLD_STATE.get(version["state"], values.DRAFT)}
    links = dict.fromkeys(TYPES[old_type].rels, owner_id) if owner_id else {}
    return Row(old_type, attrs, links, text.id, text.listed_at)


class OldLocalizations(Rules):
    def find(self, store: AppleStore, type_name: str, row_id: str) -> Row | None:
        text = store.find(type_name.removesuffix("V1"), row_id)
        if text is None:
            return None
        version = store.one(text, "version")
        return _as_old(text, version, next(iter(version.links.values()), None))
