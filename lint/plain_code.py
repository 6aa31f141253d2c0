"""Lists the source that is hard to read in a way that a program can tell, and exits 1 if there is any.

PATHS choose the findings to show. All source is read either way.
"""

import ast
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
    options.cache_dir = str(ROOT / ".mypy_cache" / "plain_code")
    # The cache keeps no expressions. mypy skips it for a module whose text it is given, but not for libraries.
    checked = build.build([build.BuildSource(each.path, each.module, each.text) for each in sources], options)

    def is_boolean(expression: nodes.Expression | None) -> bool:
        if expression is None:
            return False
        inferred = types.get_proper_type(checked.types.get(expression))
        if isinstance(inferred, types.LiteralType):
            inferred = inferred.fallback
        if isinstance(inferred, types.Instance):
            return inferred.type.fullname == "builtins.bool"
        # A comparison with a value of unknown type has no known type itself.
        return isinstance(expression, nodes.ComparisonExpr)

    for source in sources:
        for expression in get_subexpressions(checked.files[source.module]):
            match expression:
                case nodes.OpExpr(op="*", left=left, right=right) if is_boolean(left) or is_boolean(right):
                    yield Finding(source.path, expression.line, "This multiplies by a boolean. Write an `if`.")
                case nodes.IndexExpr(index=index) if is_boolean(index):
                    yield Finding(source.path, expression.line, "This indexes by a boolean. Write an `if`.")
                case nodes.SliceExpr(begin_index=begin, end_index=end) if is_boolean(begin) or is_boolean(end):
                    yield Finding(source.path, expression.line, "This slices by a boolean. Write an `if`.")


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
