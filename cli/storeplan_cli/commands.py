"""What the generic commands take. Each imports its work when it runs, which keeps `--help` and completion quick."""

from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

import click

from storeplan_cli import ci_commands, options, rule_commands


@click.command()
@options.manifest
@options.formats("markdown")
@click.option("--sandbox", is_flag=True, hidden=True, expose_value=False)
def validate(location: Path | None, output: str) -> None:
    """Check the manifest and its files, offline."""
    from storeplan_cli.validate import run_validate

    run_validate(options.to_options(location), output)


@click.command()
@options.planning
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Save the plan for `apply --plan`.")
@click.option("--check", is_flag=True, help="Exit 3 if anything differs.")
def plan(output: str, full: bool, out: Path | None, check: bool, **given: Any) -> None:
    """Show what differs from the stores. Publishes nothing."""
    from storeplan_cli.plan import run_plan

    options.not_yaml(out)
    run_plan(options.to_options(**given), output, full, out, check)


@click.command()
@options.planning
@click.option(
    "--plan", "saved", type=click.Path(dir_okay=False, path_type=Path), help="Send no more than this saved plan."
)
@click.option("--yes", "-y", is_flag=True, help="Approve ordinary changes without asking.")
@click.option(
    "--allow", multiple=True, metavar="CLASS[:PATTERN],…", help="Approve a class, such as overwrite or delete."
)
@options.wait
def apply(
    output: str, full: bool, saved: Path | None, yes: bool, allow: tuple[str, ...], wait: float, **given: Any
) -> None:
    """Show the plan, ask, and send the differences."""
    from storeplan_cli.apply import run_apply

    run_apply(given, output, full, saved, yes, allow, wait)


@click.command()
@options.planning
def drift(output: str, full: bool, **given: Any) -> None:
    """Show what changed in the stores, in git, or in both."""
    from storeplan_cli.drift import run_drift

    run_drift(options.to_options(**given), output, full)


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
        from storeplan_cli.deep_doctor import run_deep

        options.not_yaml(out)
        run_deep(options.to_options(**given), out, output == "json")
    if out:
        raise click.UsageError("`--out` names the report of `--deep`. Add that, or leave it out.")

    from storeplan_cli.doctor import run_doctor

    run_doctor(options.to_options(**given), output == "json")


@click.command()
@options.manifest
@options.sandbox
@options.formats("markdown")
@options.only
@options.skip
def status(output: str, **given: Any) -> None:
    """Show where each app's release stands."""
    from storeplan_cli.status import run_status

    run_status(options.to_options(**given), output)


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
    from storeplan_cli.runs import show_runs

    show_runs(run, by=by, since=since, **given)


@click.command()
@click.argument("service")
@click.argument(
    "method", metavar="METHOD", type=click.Choice(["GET", "POST", "PUT", "PATCH", "DELETE"], case_sensitive=False)
)
@click.argument("path")
@click.option("--body", type=click.File("rb"), metavar="FILE", help="A file of JSON to send, or - for standard input.")
@click.option("--yes", is_flag=True, help="Send a write without asking.")
@click.option("--app", default="", metavar="NAME", help="Use the account of this app of the manifest.")
@click.option("--account", metavar="NAME", help="Use the credentials with this name. No manifest is read.")
@click.option("--one-page", is_flag=True, help="Do not follow a list to its further pages.")
@options.sandbox
@options.force_unlock
def api(
    service: str,
    method: str,
    path: str,
    body: BinaryIO | None,
    yes: bool,
    app: str,
    account: str | None,
    one_page: bool,
    sandbox: bool,
    force_unlock: bool,
) -> None:
    """Send one signed request to a service, and print its answer.

    SERVICE is apple, play, revenuecat, ads or a plugin's. A list comes whole. A write asks first, and is sent again
    only where twice is the same as once.

    \b
    For example:
      storeplan api apple GET '/v1/apps?fields[apps]=bundleId'
    """
    if app and account is not None:
        raise click.UsageError("Give `--app` or `--account`, not both.")
    if body and method == "GET":
        raise click.BadParameter("A GET has no body.", param_hint="--body")
    from storeplan.workflows.raw import Raw
    from storeplan_cli.raw import read_body, run_raw

    raw = Raw(service, method, path, read_body(body) if body else None, app, account, one_page)
    run_raw(raw, options.to_options(None, sandbox=sandbox, force_unlock=force_unlock), yes)


@click.command()
@click.argument("name", type=click.Choice(["manifest", "plan", "result", "drift"]), default="manifest")
def schema(name: str) -> None:
    """Print a JSON Schema, for editors and other tools."""
    import storeplan_schemas

    click.echo(storeplan_schemas.text(name).encode(), nl=False)


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the shell's completion script.

    For example, add this line to ~/.bashrc: eval "$(storeplan completion bash)"
    """
    from click.shell_completion import shell_complete

    shell_complete(context.find_root().command, {}, "storeplan", "_STOREPLAN_COMPLETE", f"{shell}_source")


ALL = (validate, plan, apply, drift, status, doctor, runs, *rule_commands.ALL, api, ci_commands.ci, schema, completion)
