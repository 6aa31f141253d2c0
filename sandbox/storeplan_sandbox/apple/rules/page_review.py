"""How pages, tests and events go through App Review: what they need first, and what a verdict does."""

from collections.abc import Iterator

from storeplan_sandbox.apple import errors, values
from storeplan_sandbox.apple.library_table import IMAGES, PLACEMENTS
from storeplan_sandbox.apple.page_table import EVENT_SLOTS
from storeplan_sandbox.apple.rules import events, experiments, family, library, media, pages
from storeplan_sandbox.apple.store import AppleStore, Row
from storeplan_sandbox.wire import Json

Blockers = Iterator[tuple[Row, Json]]
TYPES = (pages.VERSIONS, "appStoreVersionExperiments", "appEvents")


def named(store: AppleStore, target: Row) -> Row:
    """The page, test or event, which has the name and the link to the app."""
    return store.one(target, "appCustomProductPage") if target.type == pages.VERSIONS else target


def editable(target: Row) -> bool:
    return target[events.STATE] in events.EDITABLE or target["state"] in values.EDITABLE


def move(store: AppleStore, target: Row, state: str) -> None:
    # None of the three has a state for having been withdrawn.
    state = values.DRAFT if state == "DEVELOPER_REJECTED" else state
    if target.type == "appEvents":
        target.attrs[events.STATE] = "DRAFT" if state == values.DRAFT else state
    elif state != "APPROVED":
        target.attrs["state"] = state
    elif target.type == pages.VERSIONS:
        pages.approve(store, target)
    else:
        experiments.approve(store, target)


def _assets(store: AppleStore, row: Row) -> Iterator[Row]:
    for child in store.children(row):
        if child.type == PLACEMENTS:
            yield store.one(child, child["mediaType"].lower())
        else:
            yield from [child] if "parts" in child.hidden else _assets(store, child)


def blockers(store: AppleStore, target: Row) -> Blockers:
    assets = list(_assets(store, target))
    for asset in assets:
        if media.delivery_state(store, asset) != "COMPLETE":
            yield (
                asset,
                errors.state_entry("SCREENSHOT_UPLOADS_IN_PROGRESS", "The upload has failed, or is still in progress."),
            )
    if target.type == "appEvents":
        yield from _event(store, target)
    elif target.type != pages.VERSIONS:
        yield from _test(store, target)
    elif not store.related(target, pages.TEXTS):
        yield target, errors.required_link(pages.TEXTS)
    elif store.settings.page_needs_screenshots and not any(each.type in ("appScreenshots", IMAGES) for each in assets):
        yield target, errors.state_entry("SCREENSHOT_REQUIRED", "A custom product page needs at least one screenshot.")


def missing_companions(store: AppleStore, target: Row, targets: list[Row]) -> Blockers:
    """What else has to be in the same submission."""
    app = store.one(named(store, target), "app")
    if not family.is_live(store, app) and not any(each.type == "appStoreVersions" for each in targets):
        yield (
            target,
            errors.state_entry("APP_VERSION_REQUIRED", "Until the app is released, this must go with an app version."),
        )


def _test(store: AppleStore, test: Row) -> Blockers:
    treatments = store.related(test, experiments.TREATMENTS)
    if not treatments:
        yield test, errors.required_link(experiments.TREATMENTS)
    for treatment in treatments:
        if not treatment["appIconName"] and not any(_assets(store, treatment)):
            yield (
                treatment,
                errors.state_entry("TREATMENT_UNCHANGED", "A treatment needs an icon, a screenshot or a preview."),
            )


def _event(store: AppleStore, event: Row) -> Blockers:
    yield from ((event, errors.required(name)) for name in ("badge", "deepLink", events.SCHEDULES) if not event[name])
    if event[events.SCHEDULES] and max(events.times(event, "eventEnd")) <= store.conditions.now():
        yield event, errors.state_entry("EVENT_ENDED", "The event has already ended.")
    if events.count(store, store.one(event, "app"), "APPROVED", "PUBLISHED") >= events.APPROVED_LIMIT:
        yield (
            event,
            errors.state_entry("EVENT_LIMIT", f"An app can have at most {events.APPROVED_LIMIT} approved events."),
        )
    texts = family.localizations(store, event)
    for text in texts.values():
        needed = ("name", "shortDescription", "longDescription")
        yield from ((text, errors.required(name)) for name in needed if not text[name])
    primary = texts.get(event["primaryLocale"])
    if primary is None:
        yield event, errors.required_link("localizations")
        return
    filled = {asset["appEventAssetType"] for asset in store.children(primary)} | library.placed_kinds(store, primary)
    for slot in EVENT_SLOTS:
        if slot not in filled:
            yield (
                primary,
                errors.state_entry(f"ASSET_REQUIRED.{slot}", f"An image or video of type {slot} is required."),
            )
