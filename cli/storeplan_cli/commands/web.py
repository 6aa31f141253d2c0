"""`storeplan web`."""

import sys
from pathlib import Path

import click

from storeplan_cli import options


def _patterns(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str]:
    classes = [each.strip().partition(":") for text in given for each in text.split(",")]
    if any(name != "overwrite" or (colon and not pattern) for name, colon, pattern in classes):
        raise click.BadParameter("Write `overwrite`, or `overwrite:PATTERN` with a path inside the site.")
    return [pattern or "*" for _, _, pattern in classes]


@click.group("web")
def command() -> None:
    """Make the app's site: landing, support, privacy and account deletion."""


@command.command()
@click.argument("location", default=".", metavar="[MANIFEST]", type=click.Path(path_type=Path))
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The site's folder. The default is `site` beside the manifest, or `site/APP` where it has several apps.",
)
@click.option("--app", metavar="NAME", help="This app only.")
@click.option(
    "--allow", "replace", multiple=True, metavar="overwrite[:PATTERN]", callback=_patterns, help="Replace edited files."
)
@click.option("--check", is_flag=True, help="Write nothing, and exit 3 if anything would change.")
@options.output_format
def init(location: Path, out: Path | None, app: str | None, replace: list[str], check: bool, output: str) -> None:
    """Write the site from the manifest, or bring it up to date. It works offline.

    Unchanged files are not written, and a file that a person edited is kept.
    """
    from storeplan_cli.web.making import make_sites

    sys.exit(make_sites(location, out, app, replace, check, output == "json"))
