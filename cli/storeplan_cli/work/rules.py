"""The terminal's side of `emit`, `replay`, `retry` and `settle`."""

import sys
from collections.abc import Callable
from typing import NoReturn

from storeplan.reports.firings import firing_lines, retry_hint
from storeplan.reports.plan import sandbox_lines
from storeplan.workflows.automation import Fired
from storeplan.workflows.options import Options, Watcher
from storeplan_cli.terminal import Terminal, show, show_json


def run_rules(workflow: Callable[[Options, Watcher], Fired], sandbox: bool, output: str) -> NoReturn:
    with Terminal(output == "json") as terminal:
        fired = workflow(Options(sandbox=sandbox), terminal)
    if output == "json":
        ending = {"run": fired.run or None, "exit": int(fired.exit), "sandbox": sandbox}
        show_json({**ending, "remark": fired.remark, "rules": fired.firings})
    else:
        show([*sandbox_lines(sandbox, terminal.ink), *firing_lines(fired.firings, terminal.ink, fired.run)])
        show(_closing_lines(fired))
    sys.exit(fired.exit)


def _closing_lines(fired: Fired) -> list[str]:
    lines = [fired.remark] if fired.remark else []
    hint = retry_hint(fired.firings, fired.run)
    if fired.run and fired.interrupted:
        lines.append(f"Run {fired.run} was interrupted.")
    elif fired.run and not hint:  # A hint names the run already.
        lines.append(f"Run {fired.run}.")
    return [*lines, *hint]
