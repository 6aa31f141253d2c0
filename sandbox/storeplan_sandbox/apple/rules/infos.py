"""The app, and what all its platforms share: names, categories and the age rating."""

from collections.abc import Iterable

from storeplan_sandbox.apple import additions, errors, values
from storeplan_sandbox.apple.documents import Change
from storeplan_sandbox.apple.rules import family, keywords, placeholders
from storeplan_sandbox.apple.rules.base import Rules
from storeplan_sandbox.apple.rules.price_points import Priced
from storeplan_sandbox.apple.store import AppleStore, Row
from storeplan_sandbox.wire import Call, Json

_NEEDS = {
    "socialMedia": ("userGeneratedContent",),
    "socialMediaAgeRestricted": ("socialMedia", "userGeneratedContent", "ageAssurance"),
}


def _check_editable(info: Row, fields: Iterable[str]) -> None:
    if not family.info_editable(info):
        detail = "The field '{}' can not be modified in the current state."
        errors.refuse_any([errors.attribute(name, "INVALID.INVALID_STATE", detail.format(name)) for name in fields])


class Apps(Priced):
    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        if change.attrs.get("bundleId", row["bundleId"]) != row["bundleId"]:
            detail = "The field 'bundleId' can not be modified in the current state."
            raise errors.refusal(errors.attribute("bundleId", "INVALID.INVALID_STATE", detail))
        locale = change.attrs.get("primaryLocale", row["primaryLocale"])
        if locale not in family.localizations(store, family.newest_info(store, row)):
            detail = f"The app has no localization for '{locale}'."
            raise errors.refusal(errors.attribute("primaryLocale", "INVALID", detail))
        super().update(store, row, change)
        family.refresh_name(store, row)

    def related(self, store: AppleStore, row: Row, name: str) -> list[Row]:
        if name == "searchKeywords":
            return keywords.approved(store, row)
        found = super().related(store, row, name)
        if not found and name in placeholders.TYPE_BEHIND:
            placeholder = placeholders.of_app(store, placeholders.TYPE_BEHIND[name], row.id)
            return [placeholder] if placeholder else []
        return found

    def before_read(self, store: AppleStore, row: Row, name: str, call: Call) -> None:
        if name == "buildUploads" and (every := store.settings.upload_list_404_every):
            family.count(row, "upload_list_reads")
            if row.hidden["upload_list_reads"] % every == 0:
                raise errors.error(404, "NOT_FOUND", f"There is no resource of type 'apps' with id '{row.id}'")


class Infos(Rules):
    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        if not family.info_editable(row):
            detail = "The relationship '{}' can not be modified in the current state."
            errors.refuse_any(
                [errors.relationship(name, "INVALID.INVALID_STATE", detail.format(name)) for name in change.links]
            )
        links = row.links | change.links
        for rank in ("primary", "secondary"):
            category = links.get(f"{rank}Category")
            for slot in (slot for slot in values.CATEGORY_SLOTS if slot.startswith(rank)):
                chosen = links.get(slot)
                # A category must have no parent, and a subcategory the chosen category.
                parent = None if slot.endswith("Category") else (category or "")
                if chosen is None or store.rows["appCategories"][chosen].links.get("parent") == parent:
                    continue
                if slot in change.links:
                    raise errors.refusal(errors.relationship(slot, "INVALID", f"'{chosen}' cannot be the {slot}."))
                # A subcategory goes when its category does.
                change.links[slot] = None
        if links.get("primaryCategory") and links.get("primaryCategory") == links.get("secondaryCategory"):
            detail = "The secondary category must differ from the primary category."
            raise errors.refusal(errors.relationship("secondaryCategory", "INVALID", detail))
        super().update(store, row, change)


class InfoLocalizations(Rules):
    def create(self, store: AppleStore, row: Row) -> None:
        info, locale = store.one(row, "appInfo"), row["locale"]
        _check_editable(info, row.attrs)
        family.check_name_free(store, row["name"], locale)
        if family.fill_twin(store, info, row):
            return
        family.check_new_locale(store, info, locale)
        store.add(row)
        if store.settings.create_twin_localization:
            for version in family.unreleased(store, store.one(info, "app")):
                if version["appVersionState"] in values.EDITABLE and locale not in family.localizations(store, version):
                    family.add_twin(store, version, locale, row.listed_at)

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        _check_editable(store.one(row, "appInfo"), change.attrs)
        if "name" in change.attrs:
            family.check_name_free(store, change.attrs["name"], row["locale"])
        row.hidden.pop("twin_in", None)
        super().update(store, row, change)
        family.refresh_name(store, store.one(row, "appInfo", "app"))

    def delete(self, store: AppleStore, row: Row) -> None:
        _check_editable(store.one(row, "appInfo"), ["locale"])
        family.check_not_primary(store.one(row, "appInfo", "app"), row)
        store.remove(row)


class AgeRatings(Rules):
    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        _check_editable(store.rows["appInfos"][row.links["appInfo"]], change.attrs)
        answers: Json = row.attrs | change.attrs
        questions = additions.required_questions(store.settings)
        errors.refuse_any([errors.required(name) for name in questions if answers.get(name) is None])
        errors.refuse_any(
            [
                errors.attribute(name, "INVALID", f"'{name}' requires {', '.join(needed)} to be true.")
                for name, needed in _NEEDS.items()
                if answers.get(name) and not all(answers[other] for other in needed)
            ]
        )
        super().update(store, row, change)
