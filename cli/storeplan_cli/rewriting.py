"""Running, printing and exiting for the commands that write values back into the manifest."""

import sys
from dataclasses import asdict
from typing import NoReturn

from storeplan.core.edit import Choice
from storeplan.core.outcome import Exit, exit_for
from storeplan.reports.plan import endpoint_lines, problem_lines
from storeplan.reports.rewrite import rewrite_json, rewrite_lines, written_lines
from storeplan.workflows.options import Options
from storeplan.workflows.pull_edits import pull_edits
from storeplan.workflows.rewriting import Drafter
from storeplan.workflows.undo import Deriving, Lasting, undo
from storeplan_cli.terminal import Terminal, show, show_json

_NO_EDITS = "The stores have no edit to pull. `storeplan pull --add` adds what the manifest does not declare."


def run_pull(options: Options, choice: Choice, drafter: Drafter, as_json: bool) -> NoReturn:
    with Terminal() as terminal:
        done, plan = pull_edits(options, terminal, choice, drafter)
    endpoints, problems = [each.endpoint for each in plan.targets], plan.problems
    if as_json:
        show_json({**rewrite_json(done), "endpoints": endpoints, "problems": list(map(asdict, problems))})
    else:
        show([*endpoint_lines(endpoints, terminal.ink), *rewrite_lines(done, terminal.ink, "Not pulled")])
        if problems:
            show([*problem_lines(problems, terminal.ink), "Nothing was written, because a store could not be read."])
        elif done.taken:
            show(written_lines(done, choice.dry_run))
        else:
            show(["Nothing was written." if done.skipped else _NO_EDITS])
    sys.exit(exit_for(each.status for each in problems) or (Exit.DIFFERENCES if done.skipped else Exit.DONE))


def run_undo(
    options: Options, run: str, dry_run: bool, drafter: Drafter, lasting: Lasting, deriving: Deriving, as_json: bool
) -> NoReturn:
    with Terminal() as terminal:
        done = undo(options, terminal, run, dry_run, drafter, lasting, deriving)
    if as_json:
        show_json({"run": run, "sandbox": options.sandbox, **rewrite_json(done)})
    else:
        show(endpoint_lines(["sandbox"] * options.sandbox, terminal.ink))
        show(rewrite_lines(done, terminal.ink, "Cannot be undone"))
        if done.taken:
            show(written_lines(done, dry_run))
            show([] if dry_run else ["Nothing was sent. `storeplan plan` shows what an apply would restore."])
        else:
            show(["Nothing was written." if done.skipped else f"The manifest holds nothing of run {run} to take back."])
    sys.exit(Exit.DIFFERENCES if done.skipped else Exit.DONE)
