"""Bring what was edited in the stores into the manifest that declares it."""

import glob
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from storeplan.applying.session import Run, Session
from storeplan.core.change import FieldShape, Plan, Selection
from storeplan.core.diagnostic import bad_input, did_you_mean
from storeplan.core.drift import EXISTENCE, Drifted
from storeplan.core.edit import Choice, Edit
from storeplan.core.evidence import Slot
from storeplan.core.shared import together
from storeplan.editing.result import Rewrite, SkippedEdit
from storeplan.workflows.check import check
from storeplan.workflows.drift import drift_of
from storeplan.workflows.options import Options, Watcher
from storeplan.workflows.planner import Keep, Planner, Purpose
from storeplan.workflows.project import Project, narrowed, opened
from storeplan.workflows.rewriting import Drafter, rewrite

_PULLING = Purpose("pull", Keep.SESSION)

_CONTESTED = {
    "both": "It changed in git too. `--theirs` takes the store's value all the same.",
    "unknown": "It is not known which side changed. `--base REF` tells, and `--theirs` takes the store's value anyway.",
}
_GONE = "The store does not have it. Take it out of the manifest, or apply to make it."
_DIFFERS = "The store's value was written, and the plan still has a change for it. See `storeplan plan`."


def pull_edits(options: Options, watcher: Watcher, choice: Choice, drafter: Drafter) -> tuple[Rewrite, Plan]:
    """Nothing is written unless every store was read."""
    manifest, targets = check(options, watcher)
    names = sorted({name for target in targets for want in target.wants for name in want.fields})
    for name in (each for each in choice.fields if each not in names):
        remedy = did_you_mean(name, names, "`storeplan drift --format json` gives each field's name.")
        raise bad_input("no-match", f"`--field {name}` matches nothing in the manifest.", remedy=remedy)
    with opened(manifest.files.folder, targets, options, watcher) as project:

        async def work(run: Run) -> tuple[Rewrite, Plan]:
            planner = Planner(project, manifest, run, _PULLING)
            async with project.sessions(run, writing=False) as sessions:
                drift = drift_of(planner, await planner.read(sessions))
                chosen = [] if drift.plan.problems else list(filter(choice.covers, drift.fields))
                owners = {address: session for session in sessions for address in session.wants}
                with TemporaryDirectory(dir=run.state) as scratch:
                    found = await together(
                        _edit(owners[each.change.address], each, choice, Path(scratch)) for each in chosen
                    )
                    if run.network.stop.asked:
                        raise KeyboardInterrupt
                    edits = [each for each in found if isinstance(each, Edit)]
                    done = rewrite(run, manifest, edits, drafter, choice.dry_run)
            left = [*(each for each in found if isinstance(each, SkippedEdit)), *done.skipped]
            if done.taken and not choice.dry_run:
                # A table can have an edit from the store in one entry, and one from git in another.
                unapplied = {(each.change.address, each.field.name) for each in drift.fields if each.side == "git"}
                left += await _adopt(project, run, [slot for slot in done.taken if slot not in unapplied])
            return replace(done, skipped=tuple(left)), drift.plan

        return project.execute(work)


async def _edit(session: Session, each: Drifted, choice: Choice, scratch: Path) -> Edit | SkippedEdit:
    want, field = session.wants[each.change.address], each.field
    kind = session.kinds[want.kind]
    if each.change.action == "create" and field.shape != FieldShape.ASSETS:
        return SkippedEdit(want.address, "", _GONE)
    if field.name == EXISTENCE:
        return SkippedEdit(want.address, "", str(each.change.blocked))
    if not kind.field[field.name].readable:
        return SkippedEdit(want.address, field.name, "The store does not give it back.")
    if each.side in _CONTESTED and not choice.theirs:
        return SkippedEdit(want.address, field.name, _CONTESTED[each.side])
    if each.undeclared:
        return Edit(want, kind.field[field.name], field.before, field.after, pinned=tuple(field.before))
    # A list may have a shorter form in a manifest, such as all territories but one.
    values = await kind.pull(session.view, want, scratch) if field.before and isinstance(field.before, list) else {}
    return Edit(want, kind.field[field.name], field.before, field.after, values.get(field.name))


async def _adopt(project: Project, run: Run, taken: Sequence[Slot]) -> list[SkippedEdit]:
    """Plans what was pulled once more, and makes it this checkout's baseline."""
    if not taken:
        return []
    selection = Selection(tuple(dict.fromkeys(glob.escape(address) for address, _ in taken)))
    manifest, targets = check(replace(project.options, selection=selection), Watcher())
    project = narrowed(project, selection, targets)
    run.common.clear()
    unsettled = dict.fromkeys(taken, _DIFFERS)
    async with project.sessions(run, writing=False) as sessions:
        for each in await Planner(project, manifest, run, _PULLING).read(sessions):
            marks = {slot: mark for slot, mark in each.found.agreed.items() if slot in unsettled}
            each.session.baselines.record(marks, this_checkout_only=True)
            unsettled = {slot: why for slot, why in unsettled.items() if slot not in marks}
            if each.problem:
                why = f"The store's value was written, but could not be checked again. {each.problem.message}"
                unsettled |= {slot: why for slot in unsettled if slot[0] in each.session.wants}
    return [SkippedEdit(*slot, why) for slot, why in unsettled.items()]
