"""The values that `doctor --deep` expects in Google Play's answers, including those that no other code uses."""

from storeplan.api import Assumptions, Json, Vocabulary, Want
from storeplan_providers.model.locales import PLAY_LOCALES
from storeplan_providers.model.territories import CURRENCIES
from storeplan_providers.play.release import tracks
from storeplan_providers.play.view import PlayView

_REGIONS = CURRENCIES["play"]
_PRICED = r"(regionalConfigs|regionalPricingAndAvailabilityConfigs)\[\]|convertedRegionPrices\.\*"


def _currency(config: Json) -> str | None:
    region = config["regionCode"]
    return f"{region} {config['price']['currencyCode']}" if region in _REGIONS else None


async def _regions(view: PlayView) -> list[Want]:
    await view.shop.converter.regions()
    return []


async def _binaries(view: PlayView) -> list[Want]:
    await tracks.checksums(view)
    return []


ASSUMPTIONS = Assumptions(
    (
        Vocabulary("state", r"releases\[\].status", ("draft", "inProgress", "halted", "completed")),
        Vocabulary(
            "state",
            "releaseLifecycleState",
            [f"RELEASE_LIFECYCLE_STATE_{each}" for each in (*tracks.WAITING, "DRAFT", "PUBLISHED")],
        ),
        Vocabulary(
            "state",
            r"(basePlans|purchaseOptions|\w+Offers)\[\].state",
            ("DRAFT", "ACTIVE", "INACTIVE", "INACTIVE_PUBLISHED", "CANCELLED"),
        ),
        Vocabulary("locale", "language|languageCode|defaultLanguage", PLAY_LOCALES.codes),
        Vocabulary("territory", "regionCode", _REGIONS),
        Vocabulary("currency", _PRICED, {" ".join(each) for each in _REGIONS.items()}, _currency),
    ),
    probes={"play.product_price": _regions, "play.release": _binaries},
)
