"""Write the manifest changes that would restore the values from before a run. No store is told anything."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from storeplan.applying.session import Run
from storeplan.core.diagnostic import BadInput
from storeplan.core.edit import Edit
from storeplan.core.evidence import Slot
from storeplan.core.field import Table
from storeplan.core.kind import View
from storeplan.core.want import Json, Target, Want
from storeplan.editing.result import Rewrite, SkippedEdit
from storeplan.planning.selection import selects
from storeplan.plugins import kinds
from storeplan.state.runs import Runs
from storeplan.workflows.check import check
from storeplan.workflows.look import look
from storeplan.workflows.options import Options, Watcher
from storeplan.workflows.project import Project
from storeplan.workflows.recovering import with_recovered
from storeplan.workflows.rewriting import Drafter, rewrite

# Why a store never takes back a change to a field, or with an empty name some part of a change to the resource.
# The last argument says whether the run created it. Empty if there is no such reason.
Lasting = Callable[[Want, str, bool], str]


class Deriving(Protocol):
    """Knows the entries of a table that a store derives from the declared ones, and may derive otherwise by now."""

    def at_stake(self, edit: Edit) -> list[str]: ...

    async def lost(self, view: View, edit: Edit) -> list[str]:
        """Those that would not get their old value back."""


_ALL_RUNS = 1_000_000
_CREATED = "The run created it, and nothing is deleted by leaving it out. Remove it in the console and the manifest."


def undo(
    options: Options,
    watcher: Watcher,
    run_id: str,
    dry_run: bool,
    drafter: Drafter,
    lasting: Lasting,
    deriving: Deriving,
) -> Rewrite:
    manifest, targets = check(options, watcher)
    wants = {want.address: want for target in targets for want in target.wants}

    project = Project(manifest.files.folder, targets, options, watcher, {})

    async def find(run: Run) -> list[Edit | SkippedEdit]:
        runs = Runs(run.database)
        outcomes = [each for each in runs.one(run_id)["outcomes"] if selects(options.selection, each["address"])]
        later = _changed_since(runs, run_id)
        return [each for outcome in outcomes for each in _undone(outcome, wants, later, lasting)]

    found = project.execute(find)
    edits = _with_pins(project, [each for each in found if isinstance(each, Edit)], deriving)

    async def write(run: Run) -> Rewrite:
        with TemporaryDirectory() as scratch:
            whole = [with_recovered(each, run.checkout, project.folder, Path(scratch)) for each in edits]
            return rewrite(run, manifest, whole, drafter, dry_run)

    done = project.execute(write)
    return replace(done, skipped=(*(each for each in found if isinstance(each, SkippedEdit)), *done.skipped))


def _with_pins(project: Project, edits: Sequence[Edit], deriving: Deriving) -> list[Edit]:
    """A store is read only to keep the pins few. Where it cannot be, all that is at stake is pinned."""
    pins = {index: own for index, edit in enumerate(edits) if (own := deriving.at_stake(edit))}

    def indexes(target: Target) -> list[int]:
        return [index for index in pins if edits[index].want.address.startswith(f"{target.address}/")]

    async def read(view: View) -> None:
        for index in indexes(view.target):
            pins[index] = await deriving.lost(view, edits[index])

    if targets := [target for target in project.targets if indexes(target)]:
        try:
            unread = bool(look(project.folder, targets, project.options, project.watcher, read).problems)
        except BadInput:  # There are no credentials here.
            unread = True
        if unread:
            project.watcher.say("A store could not be read, so every price that it had converted is pinned.")
    return [replace(edit, pinned=tuple(pins.get(index, ()))) for index, edit in enumerate(edits)]


def _changed_since(runs: Runs, run_id: str) -> dict[Slot, str]:
    """The newest run that has changed each field since."""
    newer = list(takewhile(lambda each: each["id"] != run_id, runs.newest(_ALL_RUNS)))
    return {
        (outcome["address"], field["name"]): each["id"]
        for each in reversed(newer)
        for outcome in runs.one(each["id"])["outcomes"]
        for field in outcome["fields"] * (outcome["status"] == "done")
    }


def _undone(
    outcome: Json, wants: Mapping[str, Want], later: Mapping[Slot, str], lasting: Lasting
) -> Iterator[Edit | SkippedEdit]:
    address, created = outcome["address"], outcome["action"] == "create"
    if outcome["status"] in ("failed", "later") and outcome["action"]:
        yield SkippedEdit(address, "", "The run did not finish this change. `storeplan drift` shows where it stands.")
    if outcome["status"] != "done" or not outcome["action"]:
        return
    if not (want := wants.get(address)):
        yield SkippedEdit(address, "", "The manifest no longer declares it.")
        return
    if reason := lasting(want, "", created) or _CREATED * created:
        yield SkippedEdit(address, "", reason)
    for field in () if created else outcome["fields"]:
        name = field["name"]
        edit = Edit(want, kinds(address.split("/")[1])[want.kind].field[name], field["before"], field["after"])
        if edit.spec.derived:
            continue
        written = field.get("declared", field["after"])
        if reason := lasting(want, name, False) or _obstacle(edit, written, later.get((address, name))):
            yield SkippedEdit(address, name, reason)
        elif not _declares(edit, edit.value):
            yield edit


def _obstacle(edit: Edit, written: Json, later: str | None) -> str:
    """`written` is what the manifest said at the time of the run."""
    if not edit.spec.readable:
        return "The store does not give it back, so its old value is not known."
    if edit.spec.name not in edit.want.fields:
        return "The manifest no longer declares it."
    if _declares(edit, edit.value):
        return ""
    if later:
        return f"Run {later} has changed it again."
    if edit.declared != written and not _declares(edit, written, edit.value):
        return f"The manifest no longer says what the run sent. See {edit.origin}."
    return ""


def _declares(edit: Edit, *values: Json) -> bool:
    """Whether the manifest has one of the values. Of a table, only the entries that the run moved count."""
    spec = edit.spec
    if isinstance(spec, Table):
        before, after = spec.canon(edit.value), spec.canon(edit.replaces)
        moved = {key: each for key, each in spec.canon(edit.declared).items() if before.get(key) != after.get(key)}
        tables = list(map(spec.canon, values))
        return bool(moved) and all(any(each == one.get(key) for one in tables) for key, each in moved.items())
    # A rule that the store resolves, such as all territories but one, cannot be compared with a list.
    literal = not (isinstance(edit.declared, dict) and isinstance(edit.replaces, list))
    return literal and any(spec.canon(edit.declared) == spec.canon(each) for each in values)
