"""What belongs to one version on one platform: its number, its text per locale and the notes for review."""

from dataclasses import replace
from pathlib import Path

from storeplan.api import (
    REVERSIBLE,
    Block,
    Field,
    Gate,
    Json,
    Landing,
    Layout,
    Reviewed,
    Seen,
    Skip,
    Text,
    Undo,
    Want,
)
from storeplan_providers.apple.app_info import info_locale
from storeplan_providers.apple.jsonapi import Row
from storeplan_providers.apple.notes import NotesOptions
from storeplan_providers.apple.pulled_listing import arrange_listing
from storeplan_providers.apple.records import Home, Place, Record
from storeplan_providers.apple.review_details import ReviewDetails
from storeplan_providers.apple.versions import Version, latest, platforms, version_for, versions
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.apple_vocabulary import PLATFORMS, numbers
from storeplan_providers.model.layouts import InListing

_NO_NOTES = Skip("A first version has no release notes, so they are left out until the next one.")


def _without_trailing_zeros(version: Json) -> str:
    return ".".join(map(str, numbers(version)))


async def _under(view: AppleView, version: Version, relationship: str, key: dict[str, str]) -> Place:
    """A new version starts with copies of the last one's children."""
    place = Place(
        None, version.gate, predicted=version.to_create, depends_on=version.depends_on, generation=version.name
    )
    if version.row is None:
        return place
    home = Home(view.children(version.row, relationship, single=not key), "appStoreVersion", version.row, key)
    return replace(place, row=await home.find(), home=home)


async def version_locale(view: AppleView, want: Want) -> Place:
    version = await version_for(view, want)
    return await _under(view, version, "appStoreVersionLocalizations", {"locale": want.key["locale"]})


def _notes_left_out(want: Want, version: Version, place: Place) -> Skip | None:
    """A release's own notes go to that version alone, and never add a locale that would have nothing else."""
    release = want.options_as(NotesOptions).get("notes_for")
    if release and numbers(release) != numbers(version.name):
        return Skip(f"The notes of {release} are left out, since the store has gone on to {version.name}.")
    if want.options_as(NotesOptions).get("notes_only") and not place.row:
        return Skip(f"The App Store has no listing in {want.key['locale']}, so these release notes are left out.")
    return None


async def survey_locales(view: AppleView) -> list[Want]:
    wants = []
    for platform in await platforms(view):
        home = (await version_locale(view, view.want("", "", platform=platform, locale=""))).home
        for row in await home.rows.all() if home else ():
            path = f"{platform}/listing/{row['locale']}"
            wants.append(view.want(Listing.name, path, platform=platform, locale=row["locale"]))
    return wants


class AppVersion(Record):
    name, label, type = "apple.version", "version", "appStoreVersions"
    address_form = "PLATFORM/version"
    layout = Layout("apple", "apple/{platform}", arrange=arrange_listing)
    reviewed = Reviewed.WITH_VERSION
    undo = Undo(created="A version that was made stays.", fields={"version": "A version is never renamed downwards."})
    fields = (
        Field("version", "versionString", essential=True, resets=True, same_as=_without_trailing_zeros),
        Text("copyright", "copyright"),
    )

    async def locate(self, view: AppleView, want: Want) -> Place:
        version = await version_for(view, want)
        key = {"platform": PLATFORMS[want.key["platform"]], "versionString": version.name}
        home = Home(await versions(view), "app", await view.app(), key)
        return Place(
            None if version.to_create else version.row,
            version.gate,
            home,
            gates={"copyright": Landing.LIVE} if version.is_released else {},
            generation=version.name,
            unset=frozenset(["version"] if version.is_placeholder else []),
        )

    async def observe(self, view: AppleView, want: Want) -> Seen:
        seen, version = await super().observe(view, want), await version_for(view, want)
        if "release" in want.key:
            seen = seen.with_per_field(resolved={"version": version.name})
        if version.to_create and version.row:
            # The new version takes over from the last, so someone else's copyright line needs `overwrite` here too.
            return replace(seen, values={"copyright": version.row["copyright"]})
        return seen if want.fields else replace(seen, exists=True)

    async def survey(self, view: AppleView) -> list[Want]:
        return [view.want(self.name, f"{each}/version", platform=each) for each in await platforms(view)]

    async def pull(self, view: AppleView, want: Want, folder: Path) -> dict[str, Json]:
        """Leaves out the 1.0 that Apple gives a new app. With it, a first release such as 0.9 would count as over."""
        values = await super().pull(view, want, folder)
        if (await version_for(view, want)).is_placeholder:
            values.pop("version", None)
        return values


class Listing(Record):
    name, label, type = "apple.listing", "listing", "appStoreVersionLocalizations"
    address_form = "PLATFORM/listing/LOCALE"
    layout = InListing(arrange=arrange_listing)
    reviewed = Reviewed.WITH_VERSION
    undo = REVERSIBLE
    fields = (
        Text("description", "description"),
        Text("keywords", "keywords"),
        Text("release_notes", "whatsNew", resets=True),
        Text("promotional_text", "promotionalText", resets=True),
        Field("support_url", "supportUrl"),
        Field("marketing_url", "marketingUrl"),
    )

    async def locate(self, view: AppleView, want: Want) -> Place:
        version, place = await version_for(view, want), await version_locale(view, want)
        gates: dict[str, Gate] = {}
        if version.is_first and (version.meant or version.to_create):
            gates["release_notes"] = _NO_NOTES
        if skip := _notes_left_out(want, version, place):
            if want.options_as(NotesOptions).get("notes_only"):
                return replace(place, gate=skip)
            gates["release_notes"] = skip
        if place.row and version.meant and isinstance(version.gate, Block):
            gates["promotional_text"] = Landing.LIVE if version.is_released else Landing.RELEASE
        locale = want.key["locale"]
        if place.row or (await info_locale(view, locale)).row:
            return replace(place, gates=gates)
        # Apple adds app information for a new locale, with the primary locale's name. So send the declared one first.
        info, primary = view.address(f"info/{locale}"), view.address(f"info/{(await view.app())['primaryLocale']}")
        if info in view.wants:
            return replace(place, gates=gates, depends_on=(*place.depends_on, info))
        return replace(place, gates=gates, follows=(primary,))

    async def survey(self, view: AppleView) -> list[Want]:
        return await survey_locales(view)


class Review(ReviewDetails):
    name, label, type = "apple.review", "review details", "appStoreReviewDetails"
    address_form = "PLATFORM/review"
    layout = Layout("apple/review", "apple/{platform}/review", arrange=arrange_listing)
    reviewed = Reviewed.WITH_VERSION
    undo = REVERSIBLE
    block = "review"

    async def earlier(self, view: AppleView, want: Want) -> Row | None:
        _, released = await latest(view, want.key["platform"])
        return await view.children(released, "appStoreReviewDetail", single=True).first(bool) if released else None

    async def locate(self, view: AppleView, want: Want) -> Place:
        return replace(await _under(view, await version_for(view, want), "appStoreReviewDetail", {}), copied=False)

    async def survey(self, view: AppleView) -> list[Want]:
        return [view.want(self.name, f"{each}/review", platform=each) for each in await platforms(view)]


KINDS = (AppVersion(), Listing(), Review())
