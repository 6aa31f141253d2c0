"""Which of a folder's changelogs `import` copies: the newest build's, and none of the hundreds before it."""

from pathlib import Path

from storeplan_providers.model.source import FileOutcome, Source
from storeplan_providers.play.offline_rules import RELEASE_NOTES


def keep_newest_changelogs(source: Source) -> None:
    """One build is the newest for all locales, since a translation that stopped earlier does not describe it."""
    codes = [key for block in source.locales.values() for key in block.child("changelogs") if key.isdecimal()]
    newest = max(codes, key=int, default="")
    files = {path.resolve(): path for path in source.ledger} if codes else {}
    for block in source.locales.values():
        changelogs = block.child("changelogs")
        for code in [key for key in changelogs if key.isdecimal() and key != newest]:
            text = changelogs.pop(code)
            if isinstance(text, str):
                source.ledger[files[Path(changelogs.at[code].file).resolve()]] = _skipped(text, newest)
        if not changelogs:
            block.pop("changelogs", None)


def _skipped(text: str, newest: str) -> FileOutcome:
    reason = f"These are not the notes of the newest build, {newest}."
    limit = RELEASE_NOTES["release_notes"].limit
    if limit and len(text) > limit:
        reason += f" They have {len(text):,} characters, and Google Play takes {limit}."
    return FileOutcome("skipped", reason)
