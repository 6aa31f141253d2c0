"""What a page, test or event will still lack for a review once the manifest is applied."""

from collections.abc import AsyncIterator, Mapping, Sequence

from storeplan.api import Json, Want, together
from storeplan_providers.apple.jsonapi import Row
from storeplan_providers.apple.marketing import editions, events, experiments, pages
from storeplan_providers.apple.marketing.editions import Editions
from storeplan_providers.apple.marketing.parts import Sets
from storeplan_providers.apple.uploads import EVENT_MEDIA
from storeplan_providers.apple.view import AppleView


async def of_page(view: AppleView, name: str, page: Editions, parts: Sequence[Want]) -> list[str]:
    if lost := await _left_behind(view, page, parts):
        return [f"the {each} of page {name}, which its approved version has" for each in lost]
    kind = pages.PageScreenshots()

    async def has_any(version: Row | None, but: Sequence[Want]) -> bool:
        for text in await editions.texts(view, version).all() if version else ():
            async for _ in _undeclared(view, kind, text, but):
                return True
        return False

    if any(each.kind == kind.name and each.values["files"] for each in parts) or await has_any(page.current, parts):
        return []
    # Where Apple has approved this page without any, it needs none.
    return [] if page.approved and not await has_any(page.approved, ()) else [f"a screenshot for page {name}"]


async def _left_behind(view: AppleView, page: Editions, parts: Sequence[Want]) -> list[str]:
    """What an approval of the new version would take off the page, although the manifest does not mention it."""
    if not (page.draft and page.approved):
        return []
    draft, declared = page.draft, {each.key["locale"] for each in parts}

    async def of(old: Row) -> list[str]:
        code = old["locale"]
        new = await editions.text_home(view, draft, code).find()
        if not new and code not in declared:
            return [f"locale {code}"]
        return [
            f"{slot} {kind.folder} for {code}"
            for kind in pages.SETS
            async for slot, _ in _undeclared(view, kind, old, parts)
            if not await kind.held(view, new, slot)
        ]

    return [each for own in await together(map(of, await editions.texts(view, page.approved).all())) for each in own]


async def _undeclared(
    view: AppleView, kind: Sets, locale: Row, parts: Sequence[Want], platform: str = "ios"
) -> AsyncIterator[tuple[str, list[Row]]]:
    """The sets of a locale that hold files, and that an apply leaves as they are."""
    declared = {each.key["slot"] for each in parts if each.kind == kind.name and each.key["locale"] == locale["locale"]}
    for slot in await kind.slots(view, locale, platform):
        if slot not in declared and (rows := await kind.held(view, locale, slot)):
            yield slot, rows


async def of_test(view: AppleView, want: Want, test: Row | None, parts: Sequence[Want]) -> list[str]:
    held = {row["name"]: row for row in await experiments.treatments(view, test).all()} if test else {}
    names = dict.fromkeys([*(each.key["treatment"] for each in parts if "treatment" in each.key), *held])
    if not names:
        return [f"a treatment for test {want.key['test']}"]
    return [
        f"an icon, screenshots or previews for treatment {name} of test {want.key['test']}"
        for name in names
        if not await _differs(
            view, want.key, held.get(name), [own for own in parts if own.key.get("treatment") == name]
        )
    ]


async def _differs(view: AppleView, key: Mapping[str, str], treatment: Row | None, parts: Sequence[Want]) -> bool:
    """Whether a treatment will show anything that the released page does not."""
    icon = next(
        (each.values["icon"] for each in parts if "icon" in each.fields), treatment and treatment["appIconName"]
    )
    if icon or any(each.values.get("files") for each in parts):
        return True
    for locale in await experiments.treatment_locales(view, treatment).all() if treatment else ():
        for kind in experiments.SETS:
            async for slot, rows in _undeclared(view, kind, locale, parts, key["platform"]):
                if not await kind.only_copies(view, {**key, "locale": locale["locale"], "slot": slot}, rows):
                    return True
    return False


async def of_event(view: AppleView, want: Want, row: Row | None, parts: Sequence[Want]) -> list[str]:
    own = (events.Event().values(row) if row else {}) | want.values
    primary = own.get("primary_locale") or events.primary_locale(want, (await view.app())["primaryLocale"])
    lacks = [f"`{field}`" for field in ("badge", "deep_link", "schedules") if not own.get(field)]
    locales: dict[str, Json] = {primary: {}, **await _event_locales(view, row, parts)}
    for code, values in locales.items():
        missing = [field for field in events.EventText().field if not values.get(field)]
        if code == primary:
            missing += [slot for slot in ("card", "details") if not (values.get(slot) or values.get(f"{slot}_video"))]
        lacks += [f"`{field}` in {code}" for field in missing]
    return [f"{', '.join(lacks)} for event {want.key['event']}"] if lacks else []


async def _event_locales(view: AppleView, event: Row | None, parts: Sequence[Want]) -> dict[str, Json]:
    """Each locale's text and media, as they will be once the manifest is applied."""
    locales: dict[str, Json] = {}
    for row in await events.texts(view, event).all() if event else ():
        media = {slot: await events.held(view, event, row, slot) for slot in EVENT_MEDIA}
        locales[row["locale"]] = events.EventText().values(row) | media
    for want in (each for each in parts if "locale" in each.key):
        values = {want.key["slot"]: want.values["files"]} if "slot" in want.key else want.values
        locales.setdefault(want.key["locale"], {}).update(values)
    return locales
