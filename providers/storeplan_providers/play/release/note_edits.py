"""How `pull` and `undo` write a release's notes. Each locale's stand in the release, the listing or a changelog."""

from dataclasses import replace

from storeplan.api import Edit, EditPart, Field, Json, Keys, Map
from storeplan_providers.model.layouts import InListing
from storeplan_providers.model.locale_names import spelling
from storeplan_providers.model.release_notes import FIELD
from storeplan_providers.model.stores import PLAY
from storeplan_providers.model.versions import rank
from storeplan_providers.play.notes import locale_of


def note_parts(notes: Field, edit: Edit, app: Map) -> list[EditPart]:
    """One for each locale that changes, among those that the manifest gives notes to."""
    new, old = notes.canon(edit.value), notes.canon(edit.replaces)
    # A locale may have several entries, such as one for each build. The one in force has the text that a plan would
    # send. If several have it, the highest build's is taken.
    in_force = {}
    for entry in sorted(edit.declared, key=lambda each: rank(each.partition("/")[2])):
        if (edit.declared[entry] or None) == old.get(locale_of(entry)):
            in_force[locale_of(entry)] = entry
    return [_part(notes, edit, entry, app) for code, entry in in_force.items() if new.get(code) != old.get(code)]


def _part(notes: Field, edit: Edit, entry: str, app: Map) -> EditPart:
    goal, before = notes.canon(edit.value), notes.canon(edit.declared)
    text = goal.get(locale_of(entry))

    def is_met(declared: Json) -> bool:
        """All locales share one field, so this also checks that each of the others has its old or its new text."""
        after = notes.canon(declared)
        return after.get(entry) == text and all(
            after.get(other) in (before.get(other), goal.get(locale_of(other))) for other in {*after, *before}
        )

    overrides = _overrides(edit, locale_of(entry), app)
    return EditPart(text, edit.declared.at[entry], (FIELD,), is_met, overrides=overrides)


def _overrides(edit: Edit, code: str, app: Map) -> list[Keys]:
    """In the locale's listing, or else in the release's own entry."""
    written = spelling(code, app.child("listing").child("locales"), PLAY) or code
    in_locale = replace(edit.want, key={"locale": code, "written_as": written})
    places = [(*block, FIELD) for block in InListing().blocks_of(in_locale, FIELD, app)]
    version = edit.want.key["version"]
    if isinstance(app.child("releases").child(version).get("play"), Map):
        places.append(("releases", version, "play", FIELD, written))
    return places
