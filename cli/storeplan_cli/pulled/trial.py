"""Tries out pulled values in a scratch manifest."""

from pathlib import Path
from tempfile import TemporaryDirectory

from storeplan.api import Diagnostic, Map, PulledApp, Target, Values
from storeplan.manifest.load import load
from storeplan.manifest.pull_trial import PullTrial
from storeplan.plugins import declare, kinds
from storeplan_cli.writing import write_app
from storeplan_providers.model.stores import STORES


def try_out(app: str, values: Values) -> PullTrial:
    with TemporaryDirectory() as scratch:
        write_app(Path(scratch), app, values)
        manifest = load(Path(scratch))
        return PullTrial(manifest, declare(manifest))


def passing(target: Target, fragment: Values) -> list[Diagnostic]:
    """For the modules beside this one, until they have become arrangers."""
    app = PulledApp(target.app, [target], [], None, Map(target.origin), kinds, try_out)
    app.basics[target.store] = {target.store: {STORES[target.store].id_key: target.identifier}}
    app.drop_refused(target, fragment)
    return app.found
