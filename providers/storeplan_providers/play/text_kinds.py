"""Google Play's kinds with text that people translate."""

from collections.abc import Sequence
from dataclasses import replace

from storeplan.api import Declared, Map, Want
from storeplan_providers.model.selling.wording import PRODUCT_TEXT
from storeplan_providers.model.text import Rule
from storeplan_providers.model.text_kinds import TextKind, TextKinds
from storeplan_providers.model.versions import rank
from storeplan_providers.play.offline_rules import LISTING, RELEASE_NOTES


def _listing(app: Map, wants: Sequence[Want]) -> list[TextKind]:
    """A listing's release notes are sent only with a release."""
    sent = any(want.kind == "play.release" and "notes" in want.fields for want in wants)
    notes = {name: replace(rule, sent=sent) for name, rule in RELEASE_NOTES.items()}
    return [TextKind("play.listing", LISTING | notes)]


PLAY_TEXTS = TextKinds(
    _listing,
    notes=TextKind("play.listing", RELEASE_NOTES),
    product=TextKind("play.product_locale", PRODUCT_TEXT["play"] | {"benefits": Rule()}),
    repeats_notes=("play.release", "notes"),
)


def notes_of_newest_release(wants: Sequence[Want]) -> dict[str, Declared]:
    """By locale, what the newest release gets whatever its build. Of several tracks, production counts."""
    releases = [want for want in wants if want.kind == "play.release"]
    releases.sort(key=lambda want: (rank(want.key["version"]), want.key["track"] == "production"))
    if not releases or "notes" not in releases[-1].fields:
        return {}
    offered = releases[-1].fields["notes"].value
    return {entry: Declared(text, offered.at[entry]) for entry, text in offered.items() if text and "/" not in entry}
