"""EAS Metadata's `store.config.json`, which describes the App Store only."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from storeplan.api import BadInput, Diagnostic, Map, Origin, Seq, bad_input, did_you_mean, tidy
from storeplan_providers.formats.json_tree import read_json
from storeplan_providers.formats.rating import take_answers
from storeplan_providers.formats.reading import SourceReading, put
from storeplan_providers.model.apple_displays import SLOT_OF_TYPE
from storeplan_providers.model.source import FileOutcome

_APP = {"version": "version", "copyright": "copyright"}
_INFO = {
    "title": "name",
    "subtitle": "subtitle",
    "description": "description",
    "keywords": "keywords",
    "releaseNotes": "release_notes",
    "promoText": "promotional_text",
    "supportUrl": "support_url",
    "marketingUrl": "marketing_url",
    "privacyPolicyUrl": "privacy_url",
    "privacyPolicyText": "privacy_text",
    "privacyChoicesUrl": "privacy_choices_url",
}
_REVIEW = {
    "firstName": "review/first_name",
    "lastName": "review/last_name",
    "phone": "review/phone",
    "email": "review/email",
    "demoUsername": "review/demo_user",
    "demoRequired": "review/demo_required",
    "notes": "review/notes",
}


def read(reading: SourceReading, path: Path) -> None:
    root, app = read_json(reading.files, path), reading.source.app
    if not isinstance(apple := root.get("apple"), Map) or root.get("configVersion", 0) != 0:
        message = "This is not an EAS store configuration with `configVersion` 0 and an `apple` object."
        raise bad_input("unknown-source", message, root.origin, "Name the project's store.config.json.")
    reading.source.ledger[path] = FileOutcome("imported")
    _take(reading, root, {}, app, ("$schema", "configVersion", "apple"))
    _take(reading, apple, _APP, app, ("info", "categories", "advisory", "review", "release"))
    if "release" in apple:
        message = "`release` is left out, since it is not part of a listing."
        reading.remark(Diagnostic("not-read", message, apple.at["release"], severity="note"))
    review = _object(reading, apple, "review")
    _take(reading, review, _REVIEW, app, ("demoPassword",))
    if review.get("demoPassword"):
        reading.withhold_password(review.at["demoPassword"])
    take_answers(reading, _object(reading, apple, "advisory"))
    if apple.get("categories") is not None:
        _categories(reading, apple["categories"], apple.at["categories"])
    locales = _object(reading, apple, "info")
    for name in locales:
        info, block = _object(reading, locales, name), reading.locale(name, locales.at[name])
        _take(reading, info, _INFO, block, SLOT_OF_TYPE)
        for kind in SLOT_OF_TYPE:
            _media(reading, kind, _object(reading, info, kind), name)


def _take(reading: SourceReading, given: Map, keys: Mapping[str, str], block: Map, elsewhere: Collection[str]) -> None:
    for name, value in given.items():
        origin = given.at[name]
        if name == "keywords" and isinstance(value, list) and all(map(_is_text, value)):
            value = ",".join(filter(None, (tidy(str(word)) for word in value)))
        if name in elsewhere or value is None:
            continue
        if name not in keys:
            remedy = did_you_mean(name, [*keys, *elsewhere])
            reading.remark(Diagnostic("not-read", f"`{name}` is left out as unknown.", origin, remedy, "warning"))
        elif name == "demoRequired":
            if isinstance(value, bool):
                put(block, keys[name], value, origin)
            else:
                _expected(reading, name, "true or false", origin)
        elif not _is_text(value):
            _expected(reading, name, "text", origin)
        elif text := tidy(str(value)):
            put(block, keys[name], text, origin)


def _categories(reading: SourceReading, given: Any, origin: Origin) -> None:
    families = [each if isinstance(each, list) else [each] for each in given] if isinstance(given, list) else [[None]]
    if len(families) > 2 or any(len(each) > 3 or not all(map(_is_text, each)) for each in families):
        _expected(reading, "categories", "a list of up to two categories, each with up to two subcategories", origin)
        return
    for rank, family in zip(("primary", "secondary"), families, strict=False):
        for suffix, name in zip(("", "_first_sub", "_second_sub"), family, strict=False):
            put(reading.source.app, f"categories/{rank}{suffix}", name, origin)


def _media(reading: SourceReading, kind: str, sets: Map, locale: str) -> None:
    for name, given in sets.items():
        origin, items = sets.at[name], Seq(sets.at[name])
        try:
            if name not in SLOT_OF_TYPE[kind]:
                raise bad_input(
                    "unknown-key", f"`{name}` is not a known slot.", origin, did_you_mean(name, SLOT_OF_TYPE[kind])
                )
            for item in given if isinstance(given, list) else [given]:
                items.add(_item(reading, item, origin, locale), origin)
        except BadInput as fault:
            for diagnostic in fault.diagnostics:
                reading.remark(diagnostic, kind, locale)
        else:
            # As with a blank file, an empty list in another tool's files is not an order to delete.
            if items:
                put(reading.source.locales[locale], f"{kind}/{SLOT_OF_TYPE[kind][name]}", items, origin)


def _item(reading: SourceReading, item: Any, origin: Origin, locale: str) -> Path | Map:
    name, frame = (item.get("path"), item.get("previewFrameTimeCode")) if isinstance(item, Map) else (item, None)
    if not isinstance(name, str) or not isinstance(frame, str | None):
        raise bad_input("bad-value", "This is not a list of paths.", origin, "Name files beside store.config.json.")
    path = reading.files.locate(name, origin)
    reading.source.ledger[path] = FileOutcome("imported", locale=locale)
    if not frame:
        return path
    framed = Map(origin)
    framed.put("file", path, origin)
    framed.put("poster_frame", frame, origin)
    return framed


def _object(reading: SourceReading, parent: Map, key: str) -> Map:
    if not isinstance(parent.get(key), Map | None):
        _expected(reading, key, "an object", parent.at[key])
    return parent.child(key)


def _is_text(value: Any) -> bool:
    return type(value) in (str, int)


def _expected(reading: SourceReading, key: str, what: str, origin: Origin) -> None:
    reading.remark(Diagnostic("bad-value", f"`{key}` must be {what}.", origin, "Correct it in this file."))
