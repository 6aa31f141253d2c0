"""Running, printing and exiting for `undo`, and for a `pull` of the stores' edits."""

import sys
from dataclasses import asdict
from typing import NoReturn

from storeplan.core.outcome import Exit, exit_for
from storeplan.reports.plan import endpoint_lines, problem_lines
from storeplan.reports.rewrite import rewrite_json, rewrite_lines, written_lines
from storeplan.workflows.options import Options
from storeplan.workflows.pull import pull
from storeplan.workflows.pull_edits import EditChoice, StoreEdits
from storeplan.workflows.undo import undo
from storeplan_cli.terminal import Terminal, show, show_json

_NO_EDITS = "The stores have no edit to pull. `storeplan pull --add` adds what the manifest does not declare."


def run_pull(options: Options, choice: EditChoice, dry_run: bool, as_json: bool) -> NoReturn:
    with Terminal() as terminal:
        result = pull(StoreEdits(options, terminal, choice), options, terminal, dry_run)
    done, problems = result.rewrite, result.problems
    if as_json:
        show_json({**rewrite_json(done), "endpoints": result.endpoints, "problems": list(map(asdict, problems))})
    else:
        show([*endpoint_lines(result.endpoints, terminal.ink), *rewrite_lines(done, terminal.ink, "Not pulled")])
        if problems:
            show([*problem_lines(problems, terminal.ink), "Nothing was written, because a store could not be read."])
        elif done.taken:
            show(written_lines(done, dry_run))
        else:
            show(["Nothing was written." if done.skipped else _NO_EDITS])
    sys.exit(exit_for(each.status for each in problems) or (Exit.DIFFERENCES if done.skipped else Exit.DONE))


def run_undo(options: Options, run: str, dry_run: bool, as_json: bool) -> NoReturn:
    with Terminal() as terminal:
        done = undo(options, terminal, run, dry_run)
    if as_json:
        show_json({"run": run, "sandbox": options.sandbox, **rewrite_json(done)})
    else:
        if options.sandbox:
            show(endpoint_lines(["sandbox"], terminal.ink))
        show(rewrite_lines(done, terminal.ink, "Cannot be undone"))
        if done.taken:
            show(written_lines(done, dry_run))
            show([] if dry_run else ["Nothing was sent. `storeplan plan` shows what an apply would restore."])
        elif done.skipped:
            show(["Nothing was written."])
        else:
            show([f"The manifest holds nothing of run {run} to take back."])
    sys.exit(Exit.DIFFERENCES if done.skipped else Exit.DONE)
