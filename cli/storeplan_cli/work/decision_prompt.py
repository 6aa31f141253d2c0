"""The terminal's side of a one-time decision."""

import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NoReturn

import click

from storeplan.core.decision import Decision
from storeplan.core.want import Target
from storeplan.reports.ink import Ink, plain
from storeplan.reports.plan import endpoint_lines
from storeplan.reports.result import STATUSES
from storeplan.workflows.decide import Decided, decide
from storeplan.workflows.options import Options
from storeplan_cli.terminal import Terminal, ink_for, show, show_json


def run_decision(
    folder: Path, targets: Sequence[Target], decision: Decision, options: Options, yes: bool, as_json: bool
) -> NoReturn:
    asked = False

    def ask(preview: Decided) -> bool:
        nonlocal asked
        asked = True
        show(_lines(preview, ink_for(sys.stderr)), err=True)
        return click.confirm(f"{decision.name.capitalize()}?", err=True)

    with Terminal() as terminal:
        decided = decide(folder, targets, decision, options, terminal, yes, ask if sys.stdin.isatty() else None)
    unapproved = any(each.status == "unapproved" for each in decided.verdicts)
    if as_json:
        show_json({**asdict(decided), "exit": int(decided.exit)})
    elif not (asked and unapproved):
        show(_lines(decided, terminal.ink))
    if unapproved:
        show([f"Nothing was sent.{'' if asked else ' Approve it with `--yes`.'}"], err=True)
    sys.exit(decided.exit)


def _lines(decided: Decided, ink: Ink) -> list[str]:
    lines = endpoint_lines(decided.endpoints, ink)
    for each in decided.verdicts:
        word, colour = STATUSES[each.status]
        if each.status == "unapproved":
            word, colour = "to approve", "yellow"
        elif each.status == "done" and not each.acted:
            word = "nothing to do"
        lines.append(f"{ink(word, colour)} {each.address}: {plain(each.message)}")
    return lines
