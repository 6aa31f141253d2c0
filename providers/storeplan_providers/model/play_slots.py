"""Google Play's eight image types."""

from dataclasses import dataclass

MAX_SCREENSHOTS = 8


@dataclass(frozen=True, slots=True)
class Slot:
    wire: str
    key: str | None = None  # A single image's key in a locale block. Screenshots stand under `screenshots`.
    size: tuple[int, int] | None = None
    max_bytes: int = 8 * 2**20


SLOTS = {
    "phone": Slot("phoneScreenshots"),
    "tablet-7": Slot("sevenInchScreenshots"),
    "tablet-10": Slot("tenInchScreenshots"),
    "android-tv": Slot("tvScreenshots"),
    "wear": Slot("wearScreenshots"),
    "icon": Slot("icon", "icon", (512, 512), 2**20),
    "feature-graphic": Slot("featureGraphic", "feature_graphic", (1024, 500), 15 * 2**20),
    "tv-banner": Slot("tvBanner", "tv_banner", (1280, 720), 15 * 2**20),
}
