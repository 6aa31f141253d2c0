"""Each app's steps, with their links and answers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from storeplan.api import Json, Map, Selection, Target, bad_input
from storeplan.manifest.load import load
from storeplan.planning.selection import selects
from storeplan.plugins import declare
from storeplan_cli.console import answers as answering
from storeplan_cli.console.forms import LABELS, FormField, FormPage, pages, read_data, words
from storeplan_cli.terminal import print_diagnostics

# Addresses are made of these, of steps.yaml and of numbers. No text of a manifest is ever part of one.
ORIGINS = {"apple": "https://appstoreconnect.apple.com", "play": "https://play.google.com"}
_HOMES = {"apple": "/apps", "play": "/console"}
_NEEDS = {"apple": "`apple.app_id`", "play": "`console.play.developer_id` and `app_id`"}


class ChecklistRow(NamedTuple):
    question: str
    answer: str | None
    key: str  # Where the manifest gives it.


@dataclass(frozen=True, slots=True)
class ConsoleStep:
    """One task that has to be done in a store's web console."""

    address: str
    store: str
    title: str
    note: str
    opening: str
    path: str
    within: str  # The path that each of its pages starts with. Empty if that cannot be worked out.
    needs: str  # What the manifest lacks for that, in words.
    marks: Sequence[str]  # A page of this app shows one of these. Empty, where the step belongs to no app yet.
    done: bool
    occasional: bool
    pages: Sequence[FormPage]
    rows: Sequence[ChecklistRow]

    @property
    def link(self) -> str:
        return ORIGINS[self.store] + self.path if self.path.startswith("/") else self.path


def checklist(location: Path, only: tuple[str, ...], labels: Path | None = None) -> list[ConsoleStep]:
    manifest = load(location)
    targets, apps = declare(manifest), manifest.tree.child("apps")
    for app in apps:
        answering.check(manifest, app, targets)
    manifest.found.raise_errors()
    forms = read_data(labels or LABELS)
    steps = [
        step
        for target in targets
        if target.store in ORIGINS
        for step in _steps(apps[target.app], target, answering.answers_for(apps[target.app], target, targets), forms)
        if selects(Selection(only), step.address)
    ]
    if not steps:
        raise bad_input("no-match", "No step is selected.", remedy="Patterns look like `APP/play` or `*/privacy`.")
    print_diagnostics(manifest.found)
    return steps


def _steps(tree: Map, target: Target, answers: Mapping[str, Json], forms: Map) -> Iterator[ConsoleStep]:
    store, places = target.store, _places(tree, target.store)
    done = {name for name, _ in tree.child("console").listed("done")}
    marks = [*filter(None, [answers.get("name")]), target.identifier]
    for name, step in answering.all_steps().items():
        if not name.startswith(f"{store}/"):
            continue
        place = next((each for each in ("{app}", "{account}") if each in step["link"]), "")
        if place and place not in places:
            path, within, needs = _HOMES[store], "", _NEEDS[store]
        else:
            path = step["link"].replace(place, places.get(place, ""))
            within, needs = places[place] if place == "{app}" else path, ""
        own = list(pages(forms, name, answers))
        yield ConsoleStep(
            f"{target.app}/{name}",
            store,
            step["title"],
            step.get("note", ""),
            step.get("open", ""),
            path,
            within,
            needs,
            marks if place == "{app}" else (),
            name in done,
            step.get("occasional", False),
            own,
            [*_rows(store, own), *_asked(store, step.child("asks"), answers)],
        )


def _places(tree: Map, store: str) -> dict[str, str]:
    if store == "apple":
        return {"{app}": f"/apps/{int(tree['apple']['app_id'])}"} if "app_id" in tree["apple"] else {}
    ids, places = tree.child("console").child("play"), {}
    if "developer_id" in ids:
        places["{account}"] = f"/console/developers/{int(ids['developer_id'])}"
        if "app_id" in ids:
            places["{app}"] = f"{places['{account}']}/app/{int(ids['app_id'])}"
    return places


def _rows(store: str, own: Sequence[FormPage]) -> Iterator[ChecklistRow]:
    things: dict[str, list[ChecklistRow]] = {}
    for page in own:
        for field in page.fields:
            answer = None if field.chosen is None else ", ".join(field.chosen) or "It has some: choose them there"
            row = ChecklistRow(_question(page, field), answer, _key(store, field.key))
            if page.repeated:
                things.setdefault(page.heading, []).append(row)
            elif field.key != "data_types" or answer:  # It follows from the answer before it.
                yield row
    for rows in things.values():
        yield from rows


def _question(page: FormPage, field: FormField) -> str:
    name = field.key.rpartition(".")[2].removeprefix("no_").replace("_", " ")
    if page.repeated:
        return f"{page.heading}, {field.label or name}"
    question = field.label or name
    return question[0].upper() + question[1:]


def _asked(store: str, asks: Map, answers: Mapping[str, Json]) -> Iterator[ChecklistRow]:
    for key, question in asks.items():
        answer = None
        if isinstance(answers.get(key), bool):
            answer = "Yes" if answers[key] else "No"
        elif key in answers:
            answer = ", ".join(words(answers[key]))
        yield ChecklistRow(question, answer, _key(store, key))


def _key(store: str, key: str) -> str:
    elsewhere = {
        "name": "listing.locales.LOCALE.name",
        "locale": "default_locale",
        "platforms": "apple.platforms",
        "bundle_id": "apple.bundle_id",
    }
    own = "data" if key in ("collects_data", "data_types") else key.removeprefix("no_")
    return elsewhere.get(key, f"console.{store}.{own}")
