"""The consoles' pages as people see them, read from a file of labels, and filled with an app's answers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from storeplan.api import BadInput, Diagnostics, Files, Json, Map, Origin, bad_input, shown
from storeplan.manifest.parse import Parser

LABELS = Path(__file__).with_name("labels.yaml")
_SORTS = ("text", "select", "choice", "checks")


@dataclass(frozen=True, slots=True)
class FormField:
    """`chosen` has the text or the options' labels, and is None where the manifest gives no answer."""

    key: str
    sort: str
    label: str
    options: Sequence[str]
    chosen: Sequence[str] | None


@dataclass(frozen=True, slots=True)
class FormPage:
    heading: str
    fields: Sequence[FormField]
    onward: str = ""
    repeated: bool = False  # It comes once for each of several things, and `heading` names the thing.

    @property
    def answered(self) -> list[FormField]:
        return [each for each in self.fields if each.chosen is not None]


def read_data(path: Path) -> Map:
    found = Diagnostics()
    text = Files(path.parent, Path(path.resolve().anchor)).text(path, Origin(shown(path)))
    tree = Parser(found).parse(text, shown(path))
    found.raise_errors()
    if not isinstance(tree, Map):
        raise _malformed(Origin(shown(path), 1))
    return tree


def pages(labels: Map, step: str, answers: Mapping[str, Json]) -> Iterator[FormPage]:
    things: dict[str, Mapping[str, str]] = {}
    for page, origin in labels.listed(step):
        if not isinstance(page, Map) or not page.child("fields") or not (page.get("heading") or page.get("each")):
            raise _malformed(origin)
        fields, onward = page["fields"], str(page.get("next") or "")
        things |= {key: fields.child(key).child("options") for key in fields}
        if "heading" in page:
            yield FormPage(str(page["heading"]), [_field(fields, key, key, answers) for key in fields], onward)
            continue
        if (each := str(page["each"])) not in things:
            raise _malformed(origin)
        for thing in answers.get(each, ()):
            own = [_field(fields, key, f"data.{thing}.{key}", answers) for key in fields]
            yield FormPage(str(things[each][thing]), own, onward, repeated=True)


def words(answer: Json) -> list[str]:
    return [str(each).lower() if isinstance(each, bool) else str(each) for each in _several(answer)]


def _several(answer: Json) -> list[Any]:
    return answer if isinstance(answer, list) else [answer]


def _field(fields: Map, name: str, key: str, answers: Mapping[str, Json]) -> FormField:
    field, origin = fields.child(name), fields.at[name]
    sorts, options = [each for each in _SORTS if each in field], field.child("options")
    if len(sorts) != 1 or bool(options) != (sorts[0] in ("choice", "checks")):
        raise _malformed(origin)
    chosen = words(answers[key]) if key in answers else None
    if chosen and options:
        if lacking := [each for each in chosen if each not in options]:
            raise bad_input("bad-labels", f"`{name}` has no label for `{lacking[0]}`.", origin, "Add it to `options`.")
        chosen = [str(options[each]) for each in chosen]
    return FormField(key, sorts[0], str(field[sorts[0]] or ""), [str(each) for each in options.values()], chosen)


def _malformed(origin: Origin) -> BadInput:
    remedy = "Start from the file that `storeplan console labels` prints."
    return bad_input("bad-labels", "This is not written as a file of labels needs it.", origin, remedy)
