"""What `export --to storekit` does."""

from pathlib import Path

import click

from storeplan.api import bad_input, counted, shown
from storeplan.manifest.load import load
from storeplan_cli.naming import chosen_apps
from storeplan_cli.options import not_yaml
from storeplan_cli.saving import save
from storeplan_cli.terminal import print_diagnostics
from storeplan_providers.formats.storekit_export import configuration
from storeplan_providers.model.products import catalogue
from storeplan_providers.model.stores import APPLE


def export_storekit(folder: Path, out: Path | None, app: str | None, territory: str | None) -> None:
    not_yaml(out)
    manifest = load(folder)
    catalogues = {name: catalogue(manifest, name, APPLE) for name in chosen_apps(manifest, app)}
    manifest.found.raise_errors()
    selling = {name: each for name, each in catalogues.items() if each and each.products}
    if not selling:
        raise bad_input(
            "no-products", "There is no App Store product to export.", remedy="Declare one under `products`."
        )
    if len(selling) > 1:
        raise bad_input("which-app", f"{', '.join(selling)} all have products.", remedy="Name one with `--app NAME`.")
    ((name, sold),) = selling.items()
    content = configuration(name, sold, territory, manifest.found)
    manifest.found.raise_errors()
    print_diagnostics(manifest.found)
    if str(out := out or Path(f"{name}.storekit")) == "-":
        click.echo(content, nl=False)
    else:
        save(folder, {out: content})
        click.echo(f"Wrote {counted(len(sold.products), 'product')} to {shown(out)}.")
