"""What pages, tests and events share: each is found by its name, has parts below it, and goes through review."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from storeplan.api import Block, Contract, Gate, Kind, Landing, Seen, Skip, Want, together
from storeplan_providers.apple.jsonapi import INCLUDED, Row
from storeplan_providers.apple.media import MediaKind
from storeplan_providers.apple.records import Home, Place
from storeplan_providers.apple.release.status import words
from storeplan_providers.apple.states import IN_DRAFT_SUBMISSION, MARKETING_EDITABLE
from storeplan_providers.apple.view import AppleView


def including(*names: str) -> dict[str, str | int]:
    return {"include": ",".join(names), **{f"limit[{name}]": INCLUDED for name in names}}


def review_gate(what: str, state: str, waiting_helps: bool) -> Landing | Block:
    """Whether something that is not approved yet can be changed in this state.

    Pass `waiting_helps` if the change could still be made after an approval.
    """
    if state in MARKETING_EDITABLE:
        return Landing.DRAFT
    reason = f"The {what} is {words(state)}, and cannot be changed."
    if state == IN_DRAFT_SUBMISSION:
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
    """Finds a part of a page, test or event. If the owner is yet to be created at `address`, the part depends on that.

    `listed` has the name and the parameters of the owner's list of such parts. `relationship` leads from a part back to
    its owner.
    """
    if owner is None:
        return Place(None, gate, depends_on=(address,))
    home = Home(view.children(owner, *listed), relationship, owner, key, contract)
    return Place(await home.find(), gate, home)


async def surveyed(
    kind: str, owners: Sequence[Want], rows_of: Callable[[Want], Awaitable[Iterable[Row]]], key: str = "locale"
) -> list[Want]:
    """A want for each part that the store has of each owner, such as `page/Surf/de-DE` or `test/Icons/treatment/A`."""
    wants = []
    for owner, rows in zip(owners, await together(map(rows_of, owners)), strict=True):
        for row in rows:
            name = row["locale"] if key == "locale" else row["name"]
            path = name if key == "locale" else f"{key}/{name}"
            wants.append(replace(owner, kind=kind, address=f"{owner.address}/{path}", key={**owner.key, key: name}))
    return wants


def parts_of(view: AppleView, sort: str, name: str) -> Iterator[Want]:
    """All that the manifest declares for one page, test or event, itself included."""
    return (want for want in view.target.wants if want.key.get(sort) == name)


def locale_of(media: Want) -> str:
    """The address of a set's locale: `page/Surf/de-DE` for `page/Surf/de-DE/screenshots/iphone-6.9`."""
    return media.address.rsplit("/", 2)[0]


class Finishable(Kind[AppleView]):
    """A base for a test, an event and their parts. Its `locate` gives a `Skip` gate once the test or event is over.

    From then on the resource counts as being as declared, so that it is neither changed nor created again.
    """

    notes_the_end = False  # Set on the test or event itself, so that its parts do not each repeat the note.

    async def observe(self, view: AppleView, want: Want) -> Seen:
        seen = await super().observe(view, want)  # type: ignore[safe-super]
        return ended(want, seen.gate, self.notes_the_end) if isinstance(seen.gate, Skip) else seen


def ended(want: Want, why: Skip, notes_the_end: bool = False) -> Seen:
    return Seen(want.values, Landing.DRAFT, notes=(why.reason,) if notes_the_end else ())


class LocaleSets(MediaKind):
    """Screenshots or previews below the address of a locale."""

    folder: str

    def locale_address(self, view: AppleView, want: Want) -> str:
        return locale_of(want)

    def address(self, view: AppleView, locale: Want, slot: str) -> str:
        return f"{locale.address}/{self.folder}/{slot}"

    async def undeclared(
        self, view: AppleView, locale: Row, parts: Sequence[Want], platform: str = "ios"
    ) -> AsyncIterator[tuple[str, list[Row]]]:
        """Each slot of a locale that holds files and that none of `parts` declares, with those files."""
        own = [each for each in parts if each.kind == self.name and each.key["locale"] == locale["locale"]]
        declared = {each.key["slot"] for each in own}
        for slot in await self.slots(view, locale, platform):
            if slot not in declared and (rows := await self.held(view, locale, slot)):
                yield slot, rows
