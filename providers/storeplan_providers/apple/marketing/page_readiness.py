"""What a custom product page will still lack for a review once the manifest is applied."""

from collections.abc import Sequence

from storeplan.api import Want, together
from storeplan_providers.apple.jsonapi import Row
from storeplan_providers.apple.marketing import page_versions
from storeplan_providers.apple.marketing.page_versions import PageVersions
from storeplan_providers.apple.marketing.parts import LocaleSets
from storeplan_providers.apple.view import AppleView


async def lacking_in_page(
    view: AppleView, name: str, page: PageVersions, parts: Sequence[Want], sets: tuple[LocaleSets, LocaleSets]
) -> list[str]:
    """`sets` has the kinds of a page's screenshots and of its previews."""
    if lost := await _left_behind(view, page, parts, sets):
        return [f"the {each} of page {name}, which its approved version has" for each in lost]
    screenshots, _ = sets

    async def has_screenshots(version: Row | None, besides: Sequence[Want]) -> bool:
        for locale in await page_versions.texts(view, version).all() if version else ():
            async for _ in screenshots.undeclared(view, locale, besides):
                return True
        return False

    declares_some = any(each.kind == screenshots.name and each.values["files"] for each in parts)
    if declares_some or await has_screenshots(page.current, besides=parts):
        return []
    if page.approved and not await has_screenshots(page.approved, besides=()):
        return []  # Apple has approved this page without any, so it needs none.
    return [f"a screenshot for page {name}"]


async def _left_behind(
    view: AppleView, page: PageVersions, parts: Sequence[Want], sets: Sequence[LocaleSets]
) -> list[str]:
    """What an approval of the new version would take off the page, although the manifest does not mention it."""
    if not (page.draft and page.approved):
        return []
    draft, declared = page.draft, {each.key["locale"] for each in parts}

    async def lost_from(old: Row) -> list[str]:
        code = old["locale"]
        new = await page_versions.text_home(view, draft, code).find()
        if not new and code not in declared:
            return [f"locale {code}"]
        return [
            f"{slot} {kind.folder} for {code}"
            for kind in sets
            async for slot, _ in kind.undeclared(view, old, parts)
            if not await kind.held(view, new, slot)
        ]

    by_locale = await together(map(lost_from, await page_versions.texts(view, page.approved).all()))
    return [each for lost in by_locale for each in lost]
