"""The commands for rules and flows. Like the others, each imports its workflow when it runs."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, NoReturn

import click

from storeplan_cli import options

if TYPE_CHECKING:
    from storeplan.workflows.automation import Fired


@click.command()
@click.argument("event")
@click.argument("file", type=click.File("rb"), default="-")
@options.sandbox
@options.output_format
def emit(event: str, file: IO[bytes], sandbox: bool, output: str) -> None:
    """Bring in an outside event, as JSON from a file or standard input."""
    from storeplan.workflows import emit as workflow
    from storeplan_cli.terminal import Terminal

    with Terminal(output == "json") as terminal:
        payload = file.read(workflow.MAX_PAYLOAD + 1)
        fired = workflow.emit(options.to_options(Path(), sandbox=sandbox), terminal, event, payload)
    _end(fired, sandbox, output)


@click.command()
@click.argument("run")
@click.option("--dry-run", is_flag=True, help="Only say what would run, and what blocks the rest.")
@options.sandbox
@options.output_format
def replay(run: str, dry_run: bool, sandbox: bool, output: str) -> None:
    """Run a run's actions again, where the evidence proves it safe."""
    from storeplan.workflows.repeating import rehearse_replay, repeat

    _go_back(rehearse_replay if dry_run else partial(repeat, replay=True), run, sandbox, output)


@click.command()
@click.argument("run")
@options.sandbox
@options.output_format
def retry(run: str, sandbox: bool, output: str) -> None:
    """Run those of a run's actions that had no effect."""
    from storeplan.workflows.repeating import repeat

    _go_back(partial(repeat, replay=False), run, sandbox, output)


@click.command()
@click.argument("run")
@click.argument("outcome", type=click.Choice(["done", "not-done"]))
@click.option("--action", metavar="RULE:POSITION", help="Which action, if several of the run's are in doubt.")
@options.sandbox
@options.output_format
def settle(run: str, outcome: str, action: str | None, sandbox: bool, output: str) -> None:
    """Say whether an action with an unknown outcome had its effect."""
    from storeplan.workflows import repeating

    _go_back(partial(repeating.settle, chosen=action, done=outcome == "done"), run, sandbox, output)


def _go_back(workflow: Callable[..., "Fired"], run: str, sandbox: bool, output: str) -> NoReturn:
    from storeplan_cli.terminal import Terminal

    with Terminal(output == "json") as terminal:
        fired = workflow(options.to_options(Path(), sandbox=sandbox), terminal, run)
    _end(fired, sandbox, output)


def _end(fired: "Fired", sandbox: bool, output: str) -> NoReturn:
    from storeplan.reports.firings import firing_lines, retry_hint
    from storeplan.reports.plan import endpoint_lines
    from storeplan_cli.terminal import ink_for, show, show_json

    if output == "json":
        ending = {"run": fired.run or None, "exit": int(fired.exit), "sandbox": sandbox}
        show_json({**ending, "remark": fired.remark, "rules": fired.firings})
    else:
        ink = ink_for(sys.stdout)
        show([*endpoint_lines(["sandbox"] * sandbox, ink), *firing_lines(fired.firings, ink, fired.run)])
        ended = fired.run and f"Run {fired.run}{' was interrupted' * fired.interrupted}."
        hint = retry_hint(fired.firings, fired.run)
        show(filter(None, [fired.remark, ended if fired.interrupted or not hint else "", *hint]))
    sys.exit(fired.exit)


@click.group()
def flow() -> None:
    """Run the manifest's flows."""


@flow.command("run")
@click.argument("name")
@click.option("--apply", is_flag=True, help="Run the steps. Without it they are only shown.")
@click.option("--resume", is_flag=True, help="Skip the steps that are finished.")
@click.option("--yes", "-y", is_flag=True, help="Answer yes to every question of the flow.")
@click.option("--pass", "passed", multiple=True, metavar="STEP", help="Count this step as finished when it is reached.")
@click.option(
    "--repeat", "repeated", multiple=True, metavar="STEP", help="Run this step, though it may have run before."
)
@options.wait
@options.sandbox
@options.output_format
def run_flow(
    name: str,
    apply: bool,
    resume: bool,
    yes: bool,
    passed: tuple[str, ...],
    repeated: tuple[str, ...],
    wait: float,
    sandbox: bool,
    output: str,
) -> None:
    """Show a flow's steps, or with --apply run them."""
    from dataclasses import asdict

    from storeplan.reports.firings import firing_lines
    from storeplan.reports.ink import plain
    from storeplan.reports.plan import endpoint_lines, note_lines, problem_lines
    from storeplan.reports.schedule import flow_lines
    from storeplan.workflows import flow as workflow
    from storeplan_cli.terminal import Terminal, show, show_json

    with Terminal(output == "json") as terminal:

        def confirm(question: str) -> bool:
            return terminal.attended and click.confirm(plain(question), err=True)

        orders = workflow.Orders(apply, resume, passed, repeated, wait, lambda each: yes or confirm(each), confirm)
        result = workflow.run_flow(options.to_options(Path(), sandbox=sandbox), terminal, name, orders)
    if output == "json":
        steps = [asdict(each) for each in result.steps]
        ending = {"run": result.run or None, "exit": int(result.exit), "sandbox": sandbox}
        guarded = {"notes": list(map(asdict, result.halts)), "problems": list(map(asdict, result.failed_halts))}
        show_json({"flow": name, **ending, "steps": steps, "rules": result.firings, **guarded})
        sys.exit(result.exit)
    ink = terminal.ink
    show([*endpoint_lines(["sandbox"] * sandbox, ink), *firing_lines(result.firings, ink, result.run)])
    show([*flow_lines(result, ink), *note_lines(result.halts, ink), *problem_lines(result.failed_halts, ink)])
    if not apply:
        show(["Nothing was run. Run it with `--apply`."])
    elif result.run and any(each.status != "done" for each in result.steps):
        show([f"Run {result.run}. Go on with `storeplan flow run {name} --apply --resume{' --sandbox' * sandbox}`."])
    sys.exit(result.exit)


ALL = (emit, replay, retry, settle, flow)
