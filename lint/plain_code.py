"""Lists the source that is hard to read in a way that a program can tell, and exits 1 if there is any.

PATHS choose the findings to show. All source is read either way.
"""

import ast
import os
import sys
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import click
from mypy import build, nodes, types
from mypy.options import Options
from mypy.server.subexpr import get_subexpressions
from radon.complexity import add_inner_blocks, cc_visit
from radon.visitors import Function

ROOT = Path(__file__).resolve().parent.parent
MOST_COMPLEX = 20
# One idea, of which the shared model and several services each have their own version.
ONE_FOR_EACH_SERVICE = {
    *("CreatePost", "MirrorMessage", "SendMessage"),
    *("Listing", "Offer", "Price", "Product", "Promoted"),
    *("Entitlement", "Offering", "Package"),
}


@dataclass(frozen=True)
class Source:
    path: str
    """From the repository's root, such as `cli/storeplan_cli/main.py`."""
    text: str

    @property
    def module(self) -> str:
        _folder, *parts = Path(self.path).with_suffix("").parts
        return ".".join(parts).removesuffix(".__init__")


@dataclass(frozen=True, order=True)
class Finding:
    path: str
    line: int
    message: str


def read_sources() -> list[Source]:
    """The Python files of the packages that we ship."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    files = sorted(file for package in packages for file in (ROOT / package).rglob("*.py"))
    return [Source(file.relative_to(ROOT).as_posix(), file.read_text("utf-8")) for file in files]


def complex_functions(sources: list[Source]) -> Iterator[Finding]:
    for source in sources:
        for block in add_inner_blocks(cc_visit(source.text)):
            if isinstance(block, Function) and block.complexity > MOST_COMPLEX:
                message = f"`{block.name}` has a complexity of {block.complexity}, above {MOST_COMPLEX}. Split it."
                yield Finding(source.path, block.lineno, message)


def boolean_tricks(sources: list[Source]) -> Iterator[Finding]:
    """Expressions such as `"s" * plural`, `("no", "yes")[agreed]` and `rows[:wanted]`, by mypy's types."""
    options = Options()
    options.export_types = options.preserve_asts = options.check_untyped_defs = True
    options.cache_dir = os.devnull  # A cached module has no expressions to look at.
    options.python_executable = None  # Leaves installed libraries unread, which saves most of the time.
    checked = build.build([build.BuildSource(each.path, each.module, each.text) for each in sources], options)

    for source in sources:
        for expression in get_subexpressions(checked.files[source.module]):
            if verb := _trick(expression, checked.types):
                yield Finding(source.path, expression.line, f"This {verb} by a boolean. Write an `if`.")


def _trick(expression: nodes.Expression, inferred: dict[nodes.Expression, types.Type]) -> str | None:
    """What the expression does by a boolean, if anything."""
    match expression:
        case nodes.OpExpr(op="*"):
            verb, operands = "multiplies", [expression.left, expression.right]
        case nodes.IndexExpr():
            verb, operands = "indexes", [expression.index]
        case nodes.SliceExpr():
            verb, operands = "slices", [each for each in (expression.begin_index, expression.end_index) if each]
        case _:
            return None
    for operand in operands:
        # A comparison is named apart, because with a value of unknown type it has no known type itself.
        if isinstance(operand, nodes.ComparisonExpr) or _may_be_boolean(inferred.get(operand)):
            return verb
    return None


def _may_be_boolean(inferred: types.Type | None) -> bool:
    match types.get_proper_type(inferred):
        case types.UnionType(items=items):
            return any(_may_be_boolean(item) for item in items)
        case types.LiteralType(fallback=instance) | (types.Instance() as instance):
            return instance.type.fullname == "builtins.bool"
    return False


def shared_class_names(sources: list[Source]) -> Iterator[Finding]:
    """The sandbox and the product cannot import each other, so a name in one is never mistaken for the other's."""
    yield from _shared_among([source for source in sources if source.path.startswith("sandbox/")])
    yield from _shared_among([source for source in sources if not source.path.startswith("sandbox/")])


def _shared_among(sources: list[Source]) -> Iterator[Finding]:
    places: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for source in sources:
        for statement in ast.parse(source.text).body:
            if isinstance(statement, ast.ClassDef) and not statement.name.startswith("_"):
                places[statement.name].append((source.path, statement.lineno))
    for name, defined in places.items():
        paths = [path for path, _ in defined]
        if len(paths) == 1:
            continue
        if name in ONE_FOR_EACH_SERVICE and all(path.startswith("providers/") for path in paths):
            continue
        for path, line in defined:
            others = ", ".join(other for other in paths if other != path)
            yield Finding(path, line, f"`{name}` is also a class in {others}. Rename one.")


CHECKS = {"complexity": complex_functions, "booleans": boolean_tricks, "names": shared_class_names}


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(list(CHECKS)), multiple=True, help="Run just this check. May be repeated.")
@click.argument("paths", nargs=-1, type=click.Path(exists=True, resolve_path=True, path_type=Path))
def main(only: tuple[str, ...], paths: tuple[Path, ...]) -> None:
    sources = read_sources()
    findings = [finding for name in only or CHECKS for finding in sorted(set(CHECKS[name](sources)))]
    if paths:
        findings = [each for each in findings if any((ROOT / each.path).is_relative_to(path) for path in paths)]
    for finding in findings:
        click.echo(f"{finding.path}:{finding.line}: {finding.message}")
    sys.exit(1 if findings else 0)


if __name__ == "__main__":
    main()
