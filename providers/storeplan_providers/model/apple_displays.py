"""The App Store's screenshot and preview slots, named after the sizes that App Store Connect shows."""

from dataclasses import dataclass, replace

Size = tuple[int, int]

MAX_SCREENSHOTS = 10
MAX_PREVIEWS = 3


@dataclass(frozen=True, slots=True)
class Display:
    platform: str
    screenshot_type: str
    sizes: tuple[Size, ...]
    preview_type: str | None = None
    preview_sizes: tuple[Size, ...] = ()


def _exactly(text: str) -> tuple[Size, ...]:
    return tuple((int(width), int(height)) for width, height in (each.split("x") for each in text.split()))


def _either_way(text: str) -> tuple[Size, ...]:
    return tuple(size for upright in _exactly(text) for size in (upright, (upright[1], upright[0])))


def _handheld(name: str, sizes: str, previews: str, without_status_bar: str = "") -> Display:
    screenshots = _either_way(sizes) + _exactly(without_status_bar)
    return Display("ios", f"APP_{name}", screenshots, name if previews else None, _either_way(previews))


def _fixed(platform: str, name: str, sizes: str, previews: str = "") -> Display:
    return Display(platform, f"APP_{name}", _exactly(sizes), name if previews else None, _exactly(previews))


# Apple's type names lag behind its devices: `IPHONE_67` is the 6.9-inch slot and `IPHONE_61` the 6.3-inch one.
_HANDHELDS = {
    "iphone-6.9": _handheld("IPHONE_67", "1320x2868 1290x2796 1260x2736", "886x1920"),
    "iphone-6.5": _handheld("IPHONE_65", "1284x2778 1242x2688", "886x1920"),
    "iphone-6.3": _handheld("IPHONE_61", "1206x2622 1179x2556", "886x1920"),
    "iphone-duo": _handheld("IPHONE_DUO", "2007x2853 1398x2034", "886x1920"),  # The inner and the outer display.
    "iphone-6.1": _handheld("IPHONE_58", "1170x2532 1125x2436 1080x2340", "886x1920"),
    "iphone-5.5": _handheld("IPHONE_55", "1242x2208", "1080x1920"),
    "iphone-4.7": _handheld("IPHONE_47", "750x1334", "750x1334"),
    "iphone-4": _handheld("IPHONE_40", "640x1136", "1080x1920", "640x1096 1136x600"),
    "iphone-3.5": _handheld("IPHONE_35", "640x960", "", "640x920 960x600"),
    "ipad-13": _handheld("IPAD_PRO_3GEN_129", "2064x2752 2048x2732", "1200x1600"),
    "ipad-12.9": _handheld("IPAD_PRO_129", "2048x2732", "1200x1600 900x1200"),
    "ipad-11": _handheld("IPAD_PRO_3GEN_11", "1668x2420 1668x2388 1640x2360 1488x2266", "1200x1600"),
    "ipad-10.5": _handheld("IPAD_105", "1668x2224", "1200x1600"),
    "ipad-9.7": _handheld("IPAD_97", "1536x2048 768x1024", "900x1200", "768x1004 1536x2008 1024x748 2048x1496"),
}

DISPLAYS = {
    **_HANDHELDS,
    "mac": _fixed("macos", "DESKTOP", "2880x1800 2560x1600 1440x900 1280x800", "1920x1080"),
    "apple-tv": _fixed("tvos", "APPLE_TV", "1920x1080 3840x2160", "1920x1080"),
    "vision": _fixed("visionos", "APPLE_VISION_PRO", "3840x2160", "3840x2160"),
    "watch-ultra": _fixed("ios", "WATCH_ULTRA", "422x514 410x502"),
    "watch-10": _fixed("ios", "WATCH_SERIES_10", "416x496"),
    "watch-7": _fixed("ios", "WATCH_SERIES_7", "396x484"),
    "watch-4": _fixed("ios", "WATCH_SERIES_4", "368x448"),
    "watch-3": _fixed("ios", "WATCH_SERIES_3", "312x390"),
    **{
        f"imessage-{slot}": replace(
            display, screenshot_type=f"IMESSAGE_{display.screenshot_type}", preview_type=None, preview_sizes=()
        )
        for slot, display in _HANDHELDS.items()
        if slot != "iphone-3.5"
    },
}


def fitting(size: Size) -> list[str]:
    """The slots outside iMessage that take a screenshot of this size, the usual one first."""
    return [slot for slot, display in DISPLAYS.items() if size in display.sizes and not slot.startswith("imessage-")]


def is_apples_name(slot: str) -> bool:
    """A type that has no slot in the table is declared by Apple's own name for it, such as APP_IPHONE_FOLD."""
    return slot.isupper()


def display_of(slot: str) -> Display:
    """A slot that is not in the table is one of Apple's own names. Its sizes and platform are unknown."""
    return Display("", slot, (), slot) if is_apples_name(slot) else DISPLAYS[slot]


# For `screenshots` and for `previews`: the slot for each of Apple's types.
SLOT_OF_TYPE = {
    "screenshots": {display.screenshot_type: slot for slot, display in DISPLAYS.items()},
    "previews": {display.preview_type: slot for slot, display in DISPLAYS.items() if display.preview_type},
}
