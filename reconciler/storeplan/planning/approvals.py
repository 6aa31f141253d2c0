"""`--allow CLASS[:PATTERN]`, and what follows when a class is missing."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from storeplan.core.change import Approval, Block, Change, Doubt, FieldChange
from storeplan.core.diagnostic import bad_input, did_you_mean
from storeplan.planning.graph import spread_blocks
from storeplan.planning.selection import matches

# Why a value is held back without `overwrite`, by the change's doubt.
NOT_OURS: dict[Doubt | None, Block] = {
    None: Block(
        "The store's value is not known to be ours: someone may have set it in the console.",
        "Keep it with `storeplan pull`, or replace it with `--allow overwrite`.",
    ),
    Doubt.NEWER_COMMIT: Block(
        "storeplan wrote the store's value from a newer commit than the one that is checked out.",
        "Apply the newest commit. To go back on purpose, commit a revert and apply that.",
    ),
    Doubt.OTHER_HISTORY: Block(
        "storeplan wrote the store's value from a commit that is not in this history, such as one on another branch.",
        "Fetch and merge that commit. If it was dropped on purpose, replace the value with `--allow overwrite`.",
    ),
    Doubt.SHALLOW_CLONE: Block(
        "storeplan wrote the store's value from another commit, and a shallow clone cannot tell which is newer.",
        "Fetch the history with `git fetch --unshallow`, or check out with `fetch-depth: 0`.",
    ),
    Doubt.UNREADABLE: Block(
        "The store does not show what it has, and nothing shows that this was ever sent.",
        "Send it with `--allow overwrite`. If an earlier commit's apply sent it, name that commit with `--base REF`.",
    ),
}


class Grant(NamedTuple):
    approval: Approval
    pattern: str = "*"


def parse_grants(options: Iterable[str], sandbox: bool) -> list[Grant]:
    grants = []
    for item in (part.strip() for option in options for part in option.split(",")):
        name, colon, pattern = item.partition(":")
        if colon and not pattern:
            raise bad_input(
                "bad-approval", f"`--allow {item}` has an empty pattern.", remedy="Name addresses, or drop the colon."
            )
        if name == "all" and not sandbox:
            raise bad_input("bad-approval", "`--allow all` works with `--sandbox` only.", remedy="Name each class.")
        if name != "all" and name not in list(Approval):
            remedy = did_you_mean(name, Approval, f"The classes are {', '.join(Approval)}.")
            raise bad_input("bad-approval", f"`{name}` is not an approval class.", remedy=remedy)
        grants += [Grant(each, pattern or "*") for each in Approval if name in ("all", each)]
    return grants


def ungranted(change: Change, grants: Sequence[Grant]) -> list[Approval]:
    return [
        approval
        for approval in change.needs
        if not matches(change.address, (grant.pattern for grant in grants if grant.approval == approval))
    ]


def hold_back_overwrites(changes: Iterable[Change], grants: Sequence[Grant]) -> list[Change]:
    """Without `overwrite` only that field is blocked. Any other missing class is for the caller to refuse."""

    def held(each: FieldChange) -> FieldChange:
        return replace(each, blocked=each.blocked or NOT_OURS[each.doubt]) if Approval.OVERWRITE in each.needs else each

    return spread_blocks(
        replace(change, fields=tuple(map(held, change.fields)))
        if Approval.OVERWRITE in ungranted(change, grants)
        else change
        for change in changes
    )
