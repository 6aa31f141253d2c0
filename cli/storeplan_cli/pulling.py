"""The work of `storeplan pull`: settle which app is meant, read it, and write it."""

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from storeplan.api import Diagnostic, Json, Manifest, Map, Origin, Target, bad_input, counted, did_you_mean, shown
from storeplan.core.change import Problem
from storeplan.core.outcome import exit_for
from storeplan.core.want import Pulled
from storeplan.editing.result import Placed
from storeplan.manifest.arranging import PulledApp, Values, arrange
from storeplan.manifest.load import FILE_NAME, load
from storeplan.manifest.pull_trial import PullTrial
from storeplan.plugins import declare, kinds, providers
from storeplan.reports.diagnostics import diagnostics_json
from storeplan.reports.plan import endpoint_lines, problem_lines
from storeplan.workflows.options import Options
from storeplan.workflows.pull import pull
from storeplan.workflows.pull_app import WholeApp
from storeplan_cli.naming import app_name, check_app_name, given_identifiers, identifiers_of
from storeplan_cli.terminal import Terminal, print_diagnostics, show, show_json
from storeplan_cli.writing import AppFiles, app_files, write_app
from storeplan_providers.model.stores import STORES
from storeplan_providers.revenuecat.declared import known_as


def run(
    options: Options,
    app: str | None,
    ids: Mapping[str, str | None],
    revenuecat: bool,
    ads: bool,
    account: str,
    media: bool,
    as_json: bool,
) -> None:
    root = options.location if options.location.is_file() else options.location / FILE_NAME
    manifest = load(root) if root.is_file() else None
    apps = manifest.tree.child("apps") if manifest else Map(Origin(shown(root)))
    name, identifiers = _which(app, given_identifiers(ids["apple"], ids["play"]), apps, root.parent.resolve())
    declared, origin = apps.child(name), Origin(shown(root))
    stores = _stores(name, identifiers, declared, origin, account)
    targets = [
        *stores,
        *_revenuecat_targets(stores, declared, revenuecat, account),
        *_ads_targets(stores, declared, ads, account),
        *(_plugin_targets(manifest, name) if manifest else ()),
    ]
    written: list[AppFiles] = []
    left_out: list[Diagnostic] = []

    def to_files(pulled: list[Pulled]) -> Placed:
        arranged = PulledApp(name, targets, pulled, manifest, declared, kinds, _try_out)
        for store in stores:
            arranged.basics[store.store] = {store.store: _naming(store)}
            arranged.values[store.store] = _naming(store)
        for plugin, block in declared.child("plugins").items():
            arranged.basics[plugin] = {"plugins": {plugin: block}}
        arrange(arranged)
        left_out.extend(arranged.found)
        files = app_files(options.location, name, arranged.values, arranged.footer)
        written.append(files)
        return Placed(files.contents, lossless=[files.manifest])

    source = WholeApp(targets, to_files, media)
    with Terminal() as terminal:
        result = pull(source, options, terminal)
    found = [*left_out, *(written[0].conflicts if written else ()), *(source.manifest.found if source.manifest else ())]
    print_diagnostics(found)
    if as_json:
        show_json(_as_json(result.endpoints, written, result.problems, found))
    else:
        show([*endpoint_lines(result.endpoints, terminal.ink), *problem_lines(result.problems, terminal.ink)])
        show([_closing(name, written[0]) if written else "Nothing was written, because a store could not be read."])
    sys.exit(exit_for(problem.status for problem in result.problems))


def _stores(name: str, identifiers: Mapping[str, str], declared: Map, origin: Origin, account: str) -> list[Target]:
    if account and not re.fullmatch("[A-Z0-9_]+", account):
        raise bad_input("bad-value", f"`{account}` cannot name an account.", remedy="Use capitals, digits and `_`.")
    return [
        Target(name, store, identifier, origin, (), account or declared.child(store).get("account", ""))
        for store, identifier in identifiers.items()
    ]


def _revenuecat_targets(stores: Sequence[Target], app: Map, asked: bool, account: str) -> list[Target]:
    """One target if RevenueCat is to be read, and otherwise none."""
    if not asked and "revenuecat" not in app:
        return []
    block = app.child("revenuecat")
    identifier = known_as(identifiers_of(app) | {each.store: each.identifier for each in stores})
    account = account or block.get("account", "")
    return [Target(stores[0].app, "revenuecat", identifier, stores[0].origin, (), account, block.get("project", ""))]


def _plugin_targets(manifest: Manifest, app: str) -> list[Target]:
    """Those of the plugins that the app names, if any of their kinds says where it stands in a manifest."""
    targets = []
    for plugin in manifest.tree.child("apps").child(app).child("plugins"):
        if plugin in providers() and any(kind.layout.blocks for kind in kinds(plugin).values()):
            targets += [replace(each, wants=()) for each in providers()[plugin].identify(manifest) if each.app == app]
    return targets


def _ads_targets(stores: Sequence[Target], app: Map, asked: bool, account: str) -> list[Target]:
    """One target if Apple Ads is to be read, and otherwise none."""
    apple = [each for each in stores if each.store == "apple"]
    if asked and not apple:
        raise bad_input("which-app", "Apple Ads promotes apps on the App Store.", remedy="Give `--bundle-id ID` too.")
    account = account or app.child("ads").get("account", "")
    return [replace(each, store="ads", account=account) for each in apple if asked or "ads" in app]


def _naming(target: Target) -> Values:
    """What a store's block says to name the app."""
    block = {STORES[target.store].id_key: target.identifier}
    return block | {"account": target.account} if target.account else block


def _try_out(app: str, values: Values) -> PullTrial:
    with TemporaryDirectory() as scratch:
        write_app(Path(scratch), app, values)
        manifest = load(Path(scratch))
        return PullTrial(manifest, declare(manifest))


def _as_json(
    endpoints: Sequence[str], written: list[AppFiles], problems: Sequence[Problem], found: list[Diagnostic]
) -> Json:
    return {
        "endpoints": endpoints,
        "created": [shown(path) for each in written for path in each.created],
        "problems": [asdict(problem) for problem in problems],
        "diagnostics": diagnostics_json(found),
    }


def declares_values(location: Path, app: str | None) -> bool:
    """A manifest that only names its app has nothing that could have been edited, and is there to be filled."""
    root = location if location.is_file() else location / FILE_NAME
    targets = declare(load(root)) if root.is_file() else []
    return any(want.fields for each in targets if app in (None, each.app) for want in each.wants)


def _which(app: str | None, given: dict[str, str], apps: Map, folder: Path) -> tuple[str, dict[str, str]]:
    if app:
        check_app_name(app)
    name = app or (app_name(given, folder, apps) if given or apps else "")
    declared = identifiers_of(apps.child(name))
    for store in given.keys() & declared.keys():
        if given[store] != declared[store]:
            message = f"`{name}` is {declared[store]} in the manifest, not {given[store]}."
            raise bad_input("which-app", message, apps.at[name], "Give this app another name with `--app NAME`.")
    if app and apps and app not in apps and not given:
        remedy = did_you_mean(app, apps, "To add it, give `--bundle-id ID`, `--package ID` or both.")
        raise bad_input("which-app", f"The manifest has no app `{app}`.", remedy=remedy)
    if not (given or declared):
        raise bad_input("which-app", "No app is named.", remedy="Give `--bundle-id ID`, `--package ID` or both.")
    return name, given or declared


def _closing(name: str, written: AppFiles) -> str:
    if written.values_file is None:
        return f"The stores have nothing for `{name}` that the manifest lacks."
    return (
        f"Wrote `{name}` to {shown(written.values_file)}, with {counted(len(written.created) - 1, 'other file')}. "
        "Commit them all, then run `storeplan plan`."
    )
