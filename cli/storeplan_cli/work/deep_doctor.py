"""The terminal's side of `doctor --deep`."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NoReturn

from storeplan.core.outcome import Exit
from storeplan.core.text import counted
from storeplan.manifest.files import shown
from storeplan.reports.ink import Ink, plain
from storeplan.reports.plan import endpoint_lines
from storeplan.state.database import state_folder
from storeplan.workflows.deep import report
from storeplan.workflows.deep.examine import Area, Examined, examine
from storeplan.workflows.options import Options
from storeplan_cli.terminal import Terminal, show, show_json

_COLOURS = {"ok": "green", "odd": "yellow", "denied": "yellow", "later": "yellow", "failed": "red"}


def run_deep(options: Options, out: Path | None, as_json: bool) -> NoReturn:
    if out:
        report.check_place(out)
    with Terminal() as terminal:
        folder, examined = examine(options, terminal)
    document = report.report_json(examined)
    if as_json:
        show_json(document)
    else:
        show(endpoint_lines((each.endpoint for each in examined), terminal.ink))
        show(line for each in examined for line in _lines(each, terminal.ink))
    report.save(document, out := out or state_folder(folder, options.sandbox) / "doctor.json")
    used = counted(sum(each["requests"] for each in document["stores"]), "request")
    show([f"Used {used} and published nothing. {shown(out)} is safe to attach to a bug report."], err=True)
    sys.exit(_exit(examined))


def _lines(examined: Examined, ink: Ink) -> Iterator[str]:
    def line(verdict: str, text: str) -> str:
        return f"  {ink(verdict.ljust(6), _COLOURS.get(verdict))} {plain(text)}"

    def names(areas: Sequence[Area]) -> str:
        return ", ".join(each.name.removeprefix(f"{examined.target.store}.").replace("_", " ") for each in areas)

    heard, areas = examined.listener, examined.areas
    yield ink(f"{examined.target.address}: {counted(heard.requests if heard else 0, 'request')}", bold=True)
    if heard and (good := [each for each in areas if each.verdict == "ok"]):
        fields, values = sum(map(len, heard.shapes.read.values())), heard.shapes.checked.total()
        yield line("ok", f"{counted(len(good), 'area')}, {counted(fields, 'field')}, {counted(values, 'listed value')}")
    if empty := [each for each in areas if each.verdict == "empty" and not each.sampled]:
        yield line("none", f"Nothing to read in {counted(len(empty), 'area')}")
    if sampled := [each for each in areas if each.sampled]:
        yield line("part", f"Too long to read whole: {names(sampled)}")
    troubles: dict[tuple[str, str], list[Area]] = {}
    for area in areas:
        for message in area.messages:
            troubles.setdefault((area.verdict, message), []).append(area)
    yield from (line(verdict, f"{names(own)}: {message}") for (verdict, message), own in troubles.items())
    for each in examined.oddities:
        place = f" at {each.place}" if each.place else ""
        yield line("odd", f"{each.check}{place}: {each.detail}")
    yield ""


def _exit(examined: Sequence[Examined]) -> Exit:
    verdicts = {area.verdict for each in examined for area in each.areas}
    if any(each.listener is None for each in examined):
        return Exit.BAD_INPUT
    if "failed" in verdicts:
        return Exit.FAILED
    if "later" in verdicts:
        return Exit.LATER
    if any(each.oddities for each in examined):
        return Exit.DIFFERENCES
    return Exit.DONE
