"""What a version would still lack for a review once the manifest is applied. Apple checks more, such as App Privacy."""

from collections import defaultdict
from collections.abc import Mapping

from storeplan.api import Json, Want
from storeplan_providers.apple.age_rating import AgeRating, doubt, with_their_answers
from storeplan_providers.apple.app_info import AppBasics, AppInfo, Categories
from storeplan_providers.apple.listing import AppVersion, Listing, Review, version_locale
from storeplan_providers.apple.media import Screenshots
from storeplan_providers.apple.products.availability import app_territories
from storeplan_providers.apple.products.schedules import app_has_price
from storeplan_providers.apple.records import Record
from storeplan_providers.apple.review_details import lacking_for_review
from storeplan_providers.apple.versions import Version
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.apple_displays import is_apples_name
from storeplan_providers.model.apple_vocabulary import REQUIRED_ANSWERS

# One of these satisfies Apple for its platform. Its help names each of the three iPhone sizes as the required one.
_MAIN_SLOTS = ("iphone-6.9", "iphone-6.5", "iphone-6.3", "mac", "apple-tv", "vision")


async def lacking(view: AppleView, want: Want, version: Version) -> list[str]:
    """What is missing, worded for a message, such as "`keywords` in de-DE"."""
    platform = want.key["platform"]

    async def after_apply(kind: Record, path: str, **key: str) -> Mapping[str, Json]:
        own = view.wants.get(view.address(path)) or view.want(kind.name, path, **want.key, **key)
        return {**(await kind.observe(view, own)).values, **own.values}

    async def empty(kind: Record, path: str, *names: str, **key: str) -> list[str]:
        values = await after_apply(kind, path, **key)
        return [name for name in names if values.get(name) in (None, "")]

    texts = ["description", "keywords", "support_url"]
    if not version.is_first:
        texts.append("release_notes")
    by_field = defaultdict(list)
    for code in await _locales(view, want):
        names = await empty(Listing(), f"{platform}/listing/{code}", *texts, locale=code)
        for name in names + await empty(AppInfo(), f"info/{code}", "privacy_url", locale=code):
            by_field[name].append(code)
    general = [
        *await empty(AppVersion(), f"{platform}/version", "copyright"),
        *await empty(AppBasics(), "app", "content_rights"),
        *(f"categories.{name}" for name in await empty(Categories(), "categories", "primary")),
        *(f"review.{name}" for name in lacking_for_review(await after_apply(Review(), f"{platform}/review"))),
        *(await _lacking_for_sale(view) if version.is_first else ()),
    ]
    primary = await _primary_locale(view)
    if not await _has_screenshots(view, want, primary):
        sizes = " (iphone-6.9, iphone-6.5 or iphone-6.3)" if platform == "ios" else ""
        by_field["screenshots"].append(primary + sizes)
    unanswered = await empty(AgeRating(), "age-rating", *REQUIRED_ANSWERS)
    return [
        *(f"`{name}` in {', '.join(codes)}" for name, codes in by_field.items()),
        *(f"`apple.{name}`" for name in general),
        *([f"`apple.age_rating` with {with_their_answers(unanswered)}"] if unanswered else []),
    ]


async def _primary_locale(view: AppleView) -> str:
    app = view.wants.get(view.address("app"))
    declared = app.values.get("default_locale") if app else None
    return str(declared or (await view.app())["primaryLocale"])


async def _lacking_for_sale(view: AppleView) -> list[str]:
    lacks = []
    if view.address("price") not in view.wants and not await app_has_price(view):
        lacks.append("price")
    if view.address("availability") not in view.wants and not await app_territories(view):
        lacks.append("territories")
    return lacks


async def doubts(view: AppleView) -> tuple[str, ...]:
    """What a review may need as well, although nothing says so for certain."""
    own = view.wants.get(view.address("age-rating")) or view.want(AgeRating.name, "age-rating")
    return doubt({**(await AgeRating().observe(view, own)).values, **own.values})


async def _has_screenshots(view: AppleView, want: Want, locale: str) -> bool:
    """Whether iPad screenshots are needed as well depends on the build's devices, so only Apple can tell."""
    platform, kind = want.key["platform"], Screenshots()
    below = view.address(f"{platform}/screenshots/{locale}/")
    declared = {each.key["slot"]: each.values["files"] for each in view.target.wants if each.address.startswith(below)}
    filled = {slot for slot, files in declared.items() if files}
    if not filled.isdisjoint(_MAIN_SLOTS):
        return True
    place = await version_locale(view, view.want("", "", **want.key, locale=locale))
    for slot in await kind.slots(view, place.row, platform):
        if slot not in declared and await kind.held(view, place.row, slot, place.home.parent if place.home else None):
            filled.add(slot)
            if slot in _MAIN_SLOTS:
                return True
    only_for_ipad = any(slot.startswith("ipad") for slot in filled) and not any("iphone" in slot for slot in filled)
    only_for_messages = any(slot.startswith("imessage") for slot in filled)
    return only_for_ipad or only_for_messages or any(map(is_apples_name, filled))


async def _locales(view: AppleView, want: Want) -> list[str]:
    home = (await version_locale(view, view.want("", "", **want.key, locale=""))).home
    own = (each for each in view.target.wants if each.kind == Listing.name)
    declared = {each.key["locale"] for each in own if each.key["platform"] == want.key["platform"]}
    return sorted(declared | {row["locale"] for row in (await home.rows.all() if home else ())})
