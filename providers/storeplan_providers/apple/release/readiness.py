"""What a version would still lack for a review once the manifest is applied. Apple checks more, such as App Privacy."""

from collections import defaultdict
from collections.abc import Mapping

from storeplan.api import Json, Want
from storeplan_providers.apple.app_info import AgeRating, App, Categories, Info
from storeplan_providers.apple.listing import AppVersion, Listing, Review, version_locale
from storeplan_providers.apple.media import Screenshots
from storeplan_providers.apple.products.availability import app_territories
from storeplan_providers.apple.products.schedules import app_has_price
from storeplan_providers.apple.records import Record
from storeplan_providers.apple.review_details import lacking_for_review
from storeplan_providers.apple.versions import Version
from storeplan_providers.apple.view import AppleView
from storeplan_providers.apple.vocabulary import REQUIRED_ANSWERS


async def lacking(view: AppleView, want: Want, version: Version) -> list[str]:
    platform = want.key["platform"]

    async def coming(kind: Record, path: str, **key: str) -> Mapping[str, Json]:
        own = view.wants.get(view.address(path)) or view.want(kind.name, path, **want.key, **key)
        return {**(await kind.observe(view, own)).values, **own.values}

    async def empty(kind: Record, path: str, *names: str, **key: str) -> list[str]:
        values = await coming(kind, path, **key)
        return [name for name in names if values.get(name) in (None, "")]

    texts = ("description", "keywords", "support_url", *["release_notes"] * (not version.is_first))
    by_field = defaultdict(list)
    for code in await _locales(view, want):
        names = await empty(Listing(), f"{platform}/listing/{code}", *texts, locale=code)
        for name in names + await empty(Info(), f"info/{code}", "privacy_url", locale=code):
            by_field[name].append(code)
    general = [
        *await empty(AppVersion(), f"{platform}/version", "copyright"),
        *await empty(App(), "app", "content_rights"),
        *(f"categories.{name}" for name in await empty(Categories(), "categories", "primary")),
        *(f"review.{name}" for name in lacking_for_review(await coming(Review(), f"{platform}/review"))),
        *_unanswered(await empty(AgeRating(), "age-rating", *REQUIRED_ANSWERS)),
        *(await _unsold(view) if version.is_first else ()),
    ]
    primary = (
        view.wants[view.address("app")].values.get("default_locale") if view.address("app") in view.wants else None
    )
    if not await _has_screenshots(view, want, primary := primary or (await view.app())["primaryLocale"]):
        by_field["screenshots"].append(primary)
    return [
        *(f"`{name}` in {', '.join(codes)}" for name, codes in by_field.items()),
        *(f"`apple.{name}`" for name in general),
    ]


def _unanswered(questions: list[str]) -> list[str]:
    """A questionnaire that nobody has begun is named as a whole."""
    if len(questions) == len(REQUIRED_ANSWERS):
        return ["age_rating"]
    return [f"age_rating.{name}" for name in questions]


async def _unsold(view: AppleView) -> list[str]:
    lacks = []
    if view.address("price") not in view.wants and not await app_has_price(view):
        lacks.append("price")
    if view.address("availability") not in view.wants and not await app_territories(view):
        lacks.append("territories")
    return lacks


async def _has_screenshots(view: AppleView, want: Want, locale: str) -> bool:
    """Which sizes are needed depends on the devices that the build supports, so only Apple can tell."""
    below = view.address(f"{want.key['platform']}/screenshots/{locale}/")
    if any(each.address.startswith(below) and each.values["files"] for each in view.target.wants):
        return True
    text = (await version_locale(view, view.want("", "", **want.key, locale=locale))).row
    sets = await Screenshots.medium.home(view, text, "").rows.all() if text else []
    return any([await Screenshots.medium.rows(view, each) for each in sets])


async def _locales(view: AppleView, want: Want) -> list[str]:
    home = (await version_locale(view, view.want("", "", **want.key, locale=""))).home
    own = (each for each in view.target.wants if each.kind == Listing.name)
    declared = {each.key["locale"] for each in own if each.key["platform"] == want.key["platform"]}
    return sorted(declared | {row["locale"] for row in (await home.rows.all() if home else ())})
