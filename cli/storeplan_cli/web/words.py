"""The few fixed words of the site. The translations in `words.txt` are model-made."""

from functools import cache
from importlib.resources import files

WORDS = (
    "language_name",
    "support",
    "privacy",
    "delete_account",
    "language",
    "screenshots",
    "contact",
    "deletion_request",
)
_RIGHT_TO_LEFT = frozenset({"ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"})
_ROWS = {"zh-CN": "zh-Hans", "zh-TW": "zh-Hant", "zh-HK": "zh-Hant", "nb": "no"}


def direction(tag: str) -> str:
    return "rtl" if tag.partition("-")[0] in _RIGHT_TO_LEFT else "ltr"


def bundled(tag: str) -> dict[str, str]:
    """For some languages there is only their name."""
    language = tag.partition("-")[0]
    row = next((_table()[key] for key in (tag, _ROWS.get(tag), language, _ROWS.get(language)) if key in _table()), [])
    return dict(zip(WORDS, row, strict=False))


@cache
def _table() -> dict[str | None, list[str]]:
    lines = files(__package__).joinpath("words.txt").read_text(encoding="utf-8").splitlines()
    return {tag: words for tag, *words in (line.split("|") for line in lines if not line.startswith("#"))}
