"""`--only` and `--skip`: globs on addresses."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from storeplan.core.change import Selection
from storeplan.core.diagnostic import Diagnostics, did_you_mean
from storeplan.core.want import Target


def matches(address: str, patterns: Iterable[str]) -> bool:
    """`*` crosses slashes, and a pattern also covers everything below what it names."""
    return any(fnmatchcase(address, each) or fnmatchcase(address, f"{each.rstrip('/')}/*") for each in patterns)


def selects(selection: Selection, address: str) -> bool:
    return (not selection.only or matches(address, selection.only)) and not matches(address, selection.skip)


def spares(selection: Selection, app: str) -> bool:
    """Whether no address of the app can be selected, whatever it declares."""
    if matches(app, selection.skip) or matches(f"{app}/", (each for each in selection.skip if each.endswith("*"))):
        return True
    return bool(selection.only) and not any(_may_reach(each, app) for each in selection.only)


def _may_reach(pattern: str, app: str) -> bool:
    start, *wild = re.split(r"[*?\[]", pattern.partition("/")[0], maxsplit=1)
    return app.startswith(start) if wild else app == start


def check(selection: Selection, targets: Sequence[Target], found: Diagnostics) -> None:
    """Reports the patterns that match nothing.

    That is an error, because a misspelt `--only` would pass as "nothing to do". For `--skip` it is a warning, since
    a CI job may keep one after the thing that it names is gone.
    """
    addresses = [want.address for target in targets for want in target.wants]
    for option, patterns in (("--only", selection.only), ("--skip", selection.skip), ("--resend", selection.resend)):
        for pattern in patterns:
            if not any(matches(address, [pattern]) for address in addresses):
                example = f"Addresses look like `{addresses[0]}`." if addresses else ""
                report = found.warn if option == "--skip" else found.error
                message = f"`{option} {pattern}` matches nothing in the manifest."
                report("no-match", message, remedy=did_you_mean(pattern, addresses, example))
