"""`storeplan undo`."""

import click

from storeplan_providers.commands import options


@click.command("undo")
@click.argument("run")
@click.option("--only", multiple=True, metavar="PATTERN", help="Only addresses that match, such as 'tide/play/*'.")
@options.skip
@options.dry_run
@click.option("--sandbox", is_flag=True, help="The run is one of the sandbox's.")
@options.output_format
def command(run: str, only: tuple[str, ...], skip: tuple[str, ...], dry_run: bool, sandbox: bool, output: str) -> None:
    """Put the values from before a run back into the manifest. Sends nothing."""
    from storeplan.api import Options, Selection, run_undo
    from storeplan_providers.commands.write_back.drafting import draft
    from storeplan_providers.commands.write_back.lasting import lasting
    from storeplan_providers.commands.write_back.restoring import Restoring

    run_undo(
        Options(selection=Selection(only, skip), sandbox=sandbox),
        run,
        dry_run,
        draft,
        lasting,
        Restoring(),
        output == "json",
    )
