"""Reads prices from the stores, outside a plan."""

import sys
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from storeplan.api import Manifest, Target, View, Want
from storeplan.core.outcome import exit_for
from storeplan.plugins import kind_of
from storeplan.reports.plan import endpoint_lines, problem_lines
from storeplan.workflows.look import look
from storeplan.workflows.options import Options
from storeplan_cli.terminal import Terminal, show
from storeplan_providers.model.paying.source import PriceSource

T = TypeVar("T")


def source_of(want: Want) -> PriceSource | None:
    """None unless the want is the price of a product or an app."""
    kind = kind_of(want)
    return kind if isinstance(kind, PriceSource) else None


def read_all(
    manifest: Manifest, targets: Sequence[Target], options: Options, read: Callable[[View], Awaitable[T]]
) -> list[T]:
    """Exits unless every store could be read, because part of a price list passes for the whole."""
    with Terminal() as terminal:
        seen = look(manifest.files.folder, targets, options, terminal, read)
    show(endpoint_lines(seen.endpoints, terminal.ink), err=True)
    if seen.problems:
        ending = "Nothing was written, because a store could not be read."
        show([*problem_lines(seen.problems, terminal.ink), ending], err=True)
        sys.exit(exit_for(each.status for each in seen.problems))
    return seen.results
