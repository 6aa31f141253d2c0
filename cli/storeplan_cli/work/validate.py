"""The terminal's side of `validate`."""

from storeplan.core.text import counted
from storeplan.reports.diagnostics import diagnostics_json, tally
from storeplan.reports.outline import diagnostics_outline
from storeplan.workflows.check import check
from storeplan.workflows.options import Options
from storeplan_cli.documents import Reporter
from storeplan_cli.terminal import show, show_json


def run_validate(options: Options, output: str) -> None:
    terminal = Reporter(output)
    manifest, targets = check(options, terminal)
    if output == "json":
        show_json({"diagnostics": diagnostics_json(manifest.found)})
        return
    apps, resources = len({target.app for target in targets}), sum(len(target.wants) for target in targets)
    facts = filter(None, (counted(apps, "app"), counted(resources, "resource"), tally(manifest.found)))
    verdict = f"The manifest is valid: {', '.join(facts)}."
    if output == "markdown":
        terminal.document(diagnostics_outline(verdict, manifest.found))
    else:
        show([verdict])
