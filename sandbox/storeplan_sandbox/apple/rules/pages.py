"""Custom product pages, their versions and their search keywords."""

from storeplan_sandbox.apple import errors, values
from storeplan_sandbox.apple.documents import INLINE, Change
from storeplan_sandbox.apple.rules import family, keywords, library
from storeplan_sandbox.apple.rules.base import Members, Rules
from storeplan_sandbox.apple.store import AppleStore, Row

PAGE_LIMIT = 70
VERSIONS, TEXTS = "appCustomProductPageVersions", "appCustomProductPageLocalizations"
_KEYWORDS = "searchKeywords"


def check_name(store: AppleStore, row: Row, siblings: list[Row], name: str | None) -> None:
    if store.settings.unique_page_names and any(other is not row and other["name"] == name for other in siblings):
        raise errors.invalid("name", "The name has already been used.", "INVALID.DUPLICATE")


def check_editable(owner: Row) -> None:
    """For a page's version or a test."""
    if owner["state"] not in values.EDITABLE:
        raise errors.state(f"The resource cannot be changed while it is {owner['state']}.")


def approve(store: AppleStore, version: Row) -> None:
    for older in store.related(store.one(version, "appCustomProductPage"), VERSIONS):
        older.attrs["state"] = values.REPLACED
    version.attrs["state"] = "APPROVED"


class Pages(Rules):
    def create_with(self, store: AppleStore, row: Row, members: Members) -> None:
        app = store.one(row, "app")
        others = store.related(app, row.type)
        if len(others) >= PAGE_LIMIT:
            raise errors.state(f"An app can have at most {PAGE_LIMIT} custom product pages.")
        check_name(store, row, others, row["name"])
        version, texts = self._first_version(store, members.get(VERSIONS, []))
        has_primary_locale = any(each["locale"] == app["primaryLocale"] for each in texts)
        if store.settings.new_page_needs_primary_locale and not has_primary_locale:
            raise errors.invalid_link(TEXTS, "A new page needs a localization in the app's primary locale.")
        template = self._template(store, row)
        row.links = {"app": app.id}
        row.attrs |= {"visible": store.settings.new_page_visible}
        row.attrs["url"] = f"https://apps.apple.com/us/app/id{app.id}?ppid={row.id}"
        version.attrs |= {"version": "1", "state": values.DRAFT}
        store.attach(store.add(row), VERSIONS, [version])
        store.attach(version, TEXTS, texts)
        for text in texts:
            if text["locale"] in template:
                family.copy_media(store, template[text["locale"]], text)

    def _first_version(self, store: AppleStore, versions: list[Row]) -> tuple[Row, list[Row]]:
        if len(versions) != 1:
            raise errors.refusal(errors.required_link(VERSIONS))
        texts = versions[0].hidden.pop(INLINE, {}).get(TEXTS)
        if not texts:
            raise errors.refusal(errors.required_link(TEXTS))
        for text in texts:
            family.check_new_locale(store, versions[0], text["locale"])
        if len({text["locale"] for text in texts}) < len(texts):
            raise errors.invalid("locale", "A locale can be listed only once.", "INVALID.DUPLICATE")
        return versions[0], texts

    def _template(self, store: AppleStore, row: Row) -> dict[str, Row]:
        for name in ("appStoreVersionTemplate", "customProductPageTemplate"):
            for source in store.related(row, name):
                if source.links["app"] != row.links["app"]:
                    raise errors.invalid_link(name, "The template belongs to another app.")
                version = store.related(source, VERSIONS)[-1] if source.type == row.type else source
                return family.localizations(store, version)
        return {}

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        check_name(store, row, store.related(store.one(row, "app"), row.type), change.attrs.get("name"))
        super().update(store, row, change.without_nulls())

    def delete(self, store: AppleStore, row: Row) -> None:
        if store.related(row, VERSIONS)[-1]["state"] not in (*values.EDITABLE, "APPROVED"):
            raise errors.state("A page that is part of a review submission cannot be deleted.")
        store.remove(row)


class PageVersions(Rules):
    def create_with(self, store: AppleStore, row: Row, members: Members) -> None:
        if members.get(TEXTS):
            raise errors.invalid_link(TEXTS, "Localizations are added once the version exists.")
        last = store.related(store.one(row, "appCustomProductPage"), VERSIONS)[-1]
        if last["state"] != "APPROVED":
            raise errors.state(f"The page already has an inflight version with id '{last.id}'.")
        row.attrs |= {"version": str(int(last["version"]) + 1), "state": values.DRAFT}
        store.add(row)
        if store.settings.new_page_version_copies:
            row.attrs.setdefault("deepLink", last["deepLink"])
            store.copy_children(last, row)

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        check_editable(row)
        super().update(store, row, change)


class PageLocalizations(library.Placing):
    def _version(self, store: AppleStore, row: Row) -> Row:
        return store.one(row, "appCustomProductPageVersion")

    def create(self, store: AppleStore, row: Row) -> None:
        family.check_new_locale(store, self._version(store, row), row["locale"])
        check_editable(self._version(store, row))
        store.add(row)

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        check_editable(self._version(store, row))
        super().update(store, row, change)

    def delete(self, store: AppleStore, row: Row) -> None:
        check_editable(self._version(store, row))
        if len(store.related(self._version(store, row), TEXTS)) == 1:
            raise errors.state("The last localization of a page cannot be deleted.")
        store.remove(row)

    def related(self, store: AppleStore, row: Row, name: str) -> list[Row]:
        if name == _KEYWORDS:
            return keywords.rows((word, row["locale"], "IOS") for word in row.hidden.get(_KEYWORDS, ()))
        return super().related(store, row, name)

    def link(self, store: AppleStore, row: Row, members: Members) -> None:
        app = store.one(self._version(store, row), "appCustomProductPage", "app")
        known = {each.id for each in keywords.approved(store, app) if row["locale"] in each["locale"]}
        wanted = [each.id for each in members[_KEYWORDS]]
        for word in wanted:
            if word not in known and store.settings.page_keywords == "approved":
                detail = f"'{word}' is not a keyword of the app's latest approved version in {row['locale']}."
                raise errors.invalid_link(_KEYWORDS, detail)
        self._set_keywords(store, row, {*row.hidden.get(_KEYWORDS, ()), *wanted})

    def detach(self, store: AppleStore, row: Row, name: str, ids: list[str]) -> None:
        self._set_keywords(store, row, set(row.hidden.get(_KEYWORDS, ())).difference(ids))

    def _set_keywords(self, store: AppleStore, row: Row, words: set[str]) -> None:
        version = self._version(store, row)
        if not (version["state"] == "APPROVED" and store.settings.approved_page_takes_keywords):
            check_editable(version)
        row.hidden[_KEYWORDS] = sorted(words)
