"""Commands that only report: `status`, `doctor` and `runs`."""

from datetime import datetime
from pathlib import Path
from typing import Any

import click

from storeplan_cli import options


@click.command()
@options.manifest
@options.sandbox
@options.formats("markdown")
@options.only
@options.skip
def status(output: str, **given: Any) -> None:
    """Show where each app's release stands."""
    from storeplan_cli.work.status import run_status

    run_status(options.to_options(**given), output)


@click.command()
@options.manifest
@options.sandbox
@options.output_format
@options.only
@options.skip
@options.force_unlock
@click.option("--deep", is_flag=True, help="Read a sample of everything, and check it against what storeplan assumes.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Where --deep writes its redacted report.")
def doctor(output: str, deep: bool, out: Path | None, **given: Any) -> None:
    """Check that the credentials reach each app. Publishes nothing."""
    if deep:
        from storeplan_cli.work.deep_doctor import run_deep

        options.not_yaml(out)
        run_deep(options.to_options(**given), out, output == "json")
    if out:
        raise click.UsageError("`--out` names the report of `--deep`. Add that, or leave it out.")

    from storeplan_cli.work.doctor import run_doctor

    run_doctor(options.to_options(**given), output == "json")


@click.command()
@click.argument("run", required=False)
@options.sandbox
@options.formats("markdown")
@click.option(
    "--limit", type=click.IntRange(1, 1_000_000), default=20, show_default=True, help="How many runs to list."
)
@click.option("--only", multiple=True, metavar="PATTERN", help="Runs that changed these addresses, with the values.")
@click.option("--by", default="", metavar="TEXT", help="Runs whose actor, commit author or host contains TEXT.")
@click.option("--since", type=click.DateTime(["%Y-%m-%d", "%Y-%m-%dT%H:%M"]), metavar="DATE", help="From then on, UTC.")
@click.option("--full", is_flag=True, help="Show long values whole.")
def runs(run: str | None, by: str, since: datetime | None, **given: Any) -> None:
    """Show who changed what, when and from which commit: all runs, or one."""
    if run and (by or since):
        raise click.UsageError("`--by` and `--since` choose among runs. Leave them out, or name no run.")
    from storeplan_cli.work.runs import show_runs

    show_runs(run, by=by, since=since, **given)
