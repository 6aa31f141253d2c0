"""A release's notes. Which text is sent can depend on the version code, so it is settled once the build is known."""

from storeplan.api import Block, Edit, EditPart, FieldShape, Json, Table, Want, tidy
from storeplan_providers.play.notes import RULE, depends_on_build, is_sent, locale_of, notes_for
from storeplan_providers.play.release.finding import ReleaseMatch
from storeplan_providers.play.release.names import DRAFT
from storeplan_providers.play.release.note_edits import note_parts
from storeplan_providers.play.view import PlayView


class Notes(Table):
    shape = FieldShape.TEXT

    def canon(self, value: Json) -> Json:
        return {language: tidy(text) for language, text in (value or {}).items() if text}

    def follows_from(self, live: Json, declared: Json) -> bool:
        """Unlike prices, no locale's notes are derived from another's."""
        return self.alike(live, declared)

    def parts_of(self, edit: Edit, app: Json) -> list[EditPart]:
        return note_parts(self, edit, app)


def notes_of(release: Json) -> dict[str, Json]:
    return {each["language"]: each.get("text") for each in (release or {}).get("releaseNotes", ())}


def wanted_notes(want: Want, found: ReleaseMatch) -> dict[str, Json]:
    """A promoted release starts from the notes that it has on the track that it comes from."""
    offered = want.values.get("notes", {})
    start = found.release or (found.source and found.source[1])
    notes: dict[str, Json] = notes_for(offered, found.codes, found.release is None, notes_of(start))
    undecided = {locale_of(entry) for entry in offered if depends_on_build(entry) and not found.codes}
    if undecided:
        notes = {locale: text for locale, text in notes.items() if locale not in undecided}
        notes[Table.DEFERRED] = f"In {', '.join(sorted(undecided))}, the changelog for the binary's version code."
    return {locale: tidy(text) for locale, text in notes.items() if text}


def earlier_notes(view: PlayView, want: Want, found: ReleaseMatch) -> list[Json]:
    """The notes that earlier commits would have sent for this build. Git is read only if the live notes differ."""
    live = notes_of(found.release)
    if not found.release or not any(map(depends_on_build, want.values.get("notes", ()))):
        return []
    if wanted_notes(want, found) == live:
        return []
    return [notes_for(each.values.get("notes", {}), found.codes, False, {}) for each in view.earlier(want.address)]


def notes_block(want: Want, found: ReleaseMatch) -> Block | None:
    """Holds a release back whose notes are not ready for customers, or are too long."""
    is_first_rollout = want.values["rollout"] != DRAFT and (not found.release or found.release["status"] == "draft")
    if want.hold and is_first_rollout:
        # The hold is about one text. If that is another version code's changelog, this build is not held.
        offered = want.fields["notes"].value
        held = (entry for entry, origin in offered.at.items() if origin == want.hold.origin)
        if any(is_sent(entry, offered, found.codes) for entry in held):
            return Block(want.hold.message, want.hold.remedy)
    # Offline, a changelog is checked only where the binary is there to tell which one is sent.
    live = notes_of(found.release)
    for locale, text in wanted_notes(want, found).items():
        if RULE.limit and len(text) > RULE.limit and text != live.get(locale) and locale != Table.DEFERRED:
            reason = f"The notes for {locale} have {len(text):,} characters, and Google Play takes {RULE.limit}."
            return Block(reason, "Shorten them.")
    return None
