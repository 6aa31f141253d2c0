"""What pages, tests and events share: each is found by its name, has parts below it, and goes through review."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from storeplan.api import Block, Contract, Gate, Kind, Landing, Seen, Skip, Want, together
from storeplan_providers.apple.jsonapi import INCLUDED, Row
from storeplan_providers.apple.media import MediaKind
from storeplan_providers.apple.records import Home, Place
from storeplan_providers.apple.release.status import words
from storeplan_providers.apple.view import AppleView

EDITABLE = ("PREPARE_FOR_SUBMISSION", "DRAFT", "REJECTED")
APPROVED = "APPROVED"


def including(*names: str) -> dict[str, str | int]:
    return {"include": ",".join(names), **{f"limit[{name}]": INCLUDED for name in names}}


def review_gate(what: str, state: str, waiting_helps: bool) -> Landing | Block:
    """For what is not approved yet. Waiting helps if the change can still be made after an approval."""
    if state in EDITABLE:
        return Landing.DRAFT
    reason = f"The {what} is {words(state)}, and cannot be changed."
    if state == "READY_FOR_REVIEW":
        return Block(reason, "Take it out of that submission in App Store Connect.")
    if waiting_helps:
        return Block(reason, "Wait for the review to end, or take it back with `storeplan withdraw`.", True)
    return Block(reason, "Take it back with `storeplan withdraw`.")


async def below(
    view: AppleView,
    owner: Row | None,
    gate: Gate,
    address: str,
    listed: tuple[str, Mapping[str, str | int]],
    relationship: str,
    key: Mapping[str, str],
    contract: Contract = Home.contract,
) -> Place:
    """The place of a part whose owner stands at `address`. `listed` is the owner's list of such parts."""
    if owner is None:
        return Place(None, gate, depends_on=(address,))
    home = Home(view.children(owner, *listed), relationship, owner, key, contract)
    return Place(await home.find(), gate, home)


async def surveyed(
    kind: str, owners: Sequence[Want], rows_of: Callable[[Want], Awaitable[Iterable[Row]]], key: str = "locale"
) -> list[Want]:
    """A want for each part of each owner. A locale stands right below its owner, and a named part below `key`."""
    attribute, folder = ("locale", "") if key == "locale" else ("name", f"{key}/")
    return [
        replace(owner, kind=kind, address=f"{owner.address}/{folder}{name}", key={**owner.key, key: name})
        for owner, rows in zip(owners, await together(map(rows_of, owners)), strict=True)
        for name in (row[attribute] for row in rows)
    ]


def parts_of(view: AppleView, sort: str, name: str) -> Iterator[Want]:
    """All that the manifest declares for one page, test or event, itself included."""
    return (want for want in view.target.wants if want.key.get(sort) == name and want.kind.startswith(f"apple.{sort}"))


def locale_of(media: Want) -> str:
    """Media stand below their locale, at `SORT/SLOT`."""
    return media.address.rsplit("/", 2)[0]


class Ending(Kind[AppleView]):
    """A `Skip` gate says that its test or event is over. That is history: nothing in it differs, or is made again."""

    tells = False  # One note serves for all the parts.

    async def observe(self, view: AppleView, want: Want) -> Seen:
        seen = await super().observe(view, want)  # type: ignore[safe-super]
        return ended(want, seen.gate, self.tells) if isinstance(seen.gate, Skip) else seen


def ended(want: Want, why: Skip, tells: bool = False) -> Seen:
    return Seen(want.values, Landing.DRAFT, notes=(why.reason,) if tells else ())


class Sets(MediaKind):
    """Screenshots or previews below the address of a locale."""

    folder: str

    def locale_address(self, view: AppleView, want: Want) -> str:
        return locale_of(want)

    def address(self, view: AppleView, locale: Want, slot: str) -> str:
        return f"{locale.address}/{self.folder}/{slot}"
