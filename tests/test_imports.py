"""The rules between the packages that `lint-imports` cannot say; the others are in pyproject.toml."""

import ast
import re
from pathlib import Path

import click

import storeplan
import storeplan_providers
from storeplan import api
from storeplan.plugins import kinds, providers
from storeplan_cli.main import cli

ROOT = Path(__file__).parents[1]
ENGINE = Path(storeplan.__file__).parent
PROVIDERS = Path(storeplan_providers.__file__).parent
# Ours never spell these out, but a plugin that annotates `Arg.escape`, `Action.yields` or `Call.stores` needs them.
TYPES_FOR_PLUGINS = {"Escape", "Fields", "Stores"}


def nodes(*places):
    """Every syntax node of these files and folders, with its file."""
    for place in places:
        for path in sorted(place.rglob("*.py")) if place.is_dir() else [place]:
            for node in ast.walk(ast.parse(path.read_bytes())):
                yield path, node


def strings(*places):
    """Each string in the code, with its place. Docstrings are left out: they may give examples."""
    docstrings = set()
    for path, node in nodes(*places):
        if isinstance(node, ast.Expr):
            docstrings.add(node.value)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
            yield f"{path.name}:{node.lineno}", node.value


def compared_with(node):
    """The constants that a comparison or a `case` tests against, also those in a tuple after `in`."""
    if isinstance(node, ast.Compare):
        operands = [node.left, *node.comparators]
    elif isinstance(node, ast.MatchValue):
        operands = [node.value]
    else:
        return set()
    parts = [part for operand in operands for part in getattr(operand, "elts", [operand])]
    return {part.value for part in parts if isinstance(part, ast.Constant)}


def test_providers_import_the_engine_through_its_api_alone():
    imported = set()
    for _, node in nodes(PROVIDERS):
        if isinstance(node, ast.ImportFrom):
            imported.add(node.module or "")
        elif isinstance(node, ast.Import):
            imported.update(alias.name for alias in node.names)
    assert {name for name in imported if name.partition(".")[0] == "storeplan"} == {"storeplan.api"}


def test_providers_read_options_only_through_their_types():
    """mypy refuses `want.options["key"]`, but lets `want.options.get("key")` through."""
    untyped = [
        f"{path.name}:{node.lineno}"
        for path, node in nodes(PROVIDERS)
        if isinstance(node, ast.Attribute) and node.attr == "get" and getattr(node.value, "attr", "") == "options"
    ]
    assert untyped == []


def test_the_api_exports_only_what_providers_and_plugins_use():
    used = set(TYPES_FOR_PLUGINS)
    for _, node in nodes(PROVIDERS, *ROOT.glob("examples/*/*.py")):
        if isinstance(node, ast.ImportFrom) and node.module == "storeplan.api":
            used.update(alias.name for alias in node.names)
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) == "api":
            used.add(node.attr)
    assert set(api.__all__) - used == set()


def test_the_engine_names_no_store_and_no_kind():
    stores = "|".join(providers())
    all_kinds = "|".join(re.escape(name) for store in providers() for name in kinds(store))
    # "play" is also a verb, so a store's key counts only on its own or as a part of an address or a kind's name.
    naming = re.compile(
        rf"^({stores})$|\b({stores})[./]\w|/({stores})\b|{all_kinds}"
        r"|App Store|\bPlay\b|Apple|[Gg]oogle|RevenueCat|TestFlight"
    )
    assert [(place, text) for place, text in strings(ENGINE) if naming.search(text)] == []


def test_planning_and_applying_do_not_ask_which_command_runs():
    """A workflow labels its own run and locks with its name. What it needs of the planner, it says in a `Purpose`."""
    shared = [ENGINE / name for name in ("planning", "applying", "plugins.py", "workflows/planner.py")]
    commands = set(cli.list_commands(click.Context(cli)))
    compared = [
        (path.name, node.lineno, value) for path, node in nodes(*shared) for value in compared_with(node) & commands
    ]
    assert {"plan", "apply", "drift", "pull"} <= commands
    assert compared == []
