"""The terminal's side of `runs`."""

from datetime import UTC, datetime

from storeplan.reports.plan import sandbox_lines
from storeplan.reports.runs import run_lines, runs_lines
from storeplan.state.runs import RunSearch
from storeplan.workflows.audit import audit
from storeplan.workflows.options import Options
from storeplan_cli.documents import Reporter
from storeplan_cli.terminal import show_json


def show_runs(
    run: str | None,
    sandbox: bool,
    output: str,
    limit: int,
    only: tuple[str, ...],
    by: str,
    since: datetime | None,
    full: bool,
) -> None:
    found = audit(sandbox, run, only, RunSearch(by, since.replace(tzinfo=UTC).timestamp() if since else 0), limit)
    if output == "json":
        if run and found[0]["rules"]:
            from storeplan.workflows.repeating import add_replay_blockers

            add_replay_blockers(Options(sandbox=sandbox), found[0])
        show_json({"sandbox": sandbox, "runs": found})
        return
    terminal = Reporter(output)
    ink = terminal.ink
    lines = run_lines(found[0], ink, full) if run else runs_lines(found, ink, bool(only or by or since), full)
    terminal.columns("Runs", [*sandbox_lines(sandbox, ink), *lines])
