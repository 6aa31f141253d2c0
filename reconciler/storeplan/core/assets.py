"""Ordered sets of media files, compared by checksum.

A wanted file is `{"path", "size", "checksum", "mime"}`, with `"pulled"` (the store's own checksum) if it was
downloaded from a store that re-encodes. A live one is `{"name", "checksum"}`, or `{"name", "leftover": true}`.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from storeplan.core.change import Approval, FieldShape
from storeplan.core.field import Field
from storeplan.core.want import Json

_LEFTOVER = "leftover"


@dataclass(frozen=True, slots=True)
class Asset:
    """One file in a store. A `leftover` never finished its upload, or failed in processing for the reason given."""

    id: str
    name: str
    checksums: tuple[str, ...]  # All that could identify its content, best first.
    state: Literal["ready", "processing", "leftover"] = "ready"
    problem: str = ""


def identity(file: Json) -> str:
    return _LEFTOVER if file.get("leftover") else str(file.get("pulled") or file["checksum"])


def describe(assets: Iterable[Asset], wanted: Sequence[Json]) -> list[Json]:
    """The live value of a set, in the terms of the wanted files. Unwanted second copies count as leftovers."""
    known = {checksum: identity(file) for file in wanted for checksum in (file["checksum"], identity(file))}
    allowed, seen = Counter(map(identity, wanted)), Counter[str]()
    described: list[Json] = []
    for asset in assets:
        if asset.state != "leftover":
            checksum = next((known[each] for each in asset.checksums if each in known), asset.checksums[0])
            seen[checksum] += 1
            if seen[checksum] <= max(1, allowed[checksum]):
                described.append({"name": asset.name, "checksum": checksum})
                continue
        described.append({"name": asset.name, "leftover": True})
    return described


class Matching(NamedTuple):
    kept: list[int | None]  # For each wanted file, the position of the live one that serves, if any.
    leftovers: list[int]
    replaced: list[int]

    @property
    def uploads(self) -> int:
        return self.kept.count(None)

    @property
    def reorders(self) -> bool:
        """Uploads append, so only a kept file that is out of turn or behind a new one has to move."""
        positions = [position if position is not None else float("inf") for position in self.kept]
        return positions != sorted(positions)


def match(live: Sequence[Json], wanted: Sequence[Json], can_reorder: bool) -> Matching:
    """Which live files can stay. If the store cannot reorder, only a matching start of the wanted list can."""
    places: dict[str, deque[int]] = defaultdict(deque)
    for position, file in enumerate(live):
        places[identity(file)].append(position)
    kept: list[int | None] = []
    for file in wanted:
        free = places[identity(file)]
        in_turn = not kept or (kept[-1] is not None and free and free[0] > kept[-1])
        kept.append(free.popleft() if free and (can_reorder or in_turn) else None)
    leftovers = list(places[_LEFTOVER])
    return Matching(kept, leftovers, [at for at in range(len(live)) if at not in kept and at not in leftovers])


class AssetList(Field):
    shape = FieldShape.ASSETS

    asks = (Approval.DELETE,)

    def canon(self, value: Json) -> Json:
        return [identity(file) for file in value or ()]

    def alike(self, live: Json, known: Json) -> bool:
        return _distinct(live) == _distinct(known)

    def fills(self, live: Json, wanted: Json) -> bool:
        return _is_subsequence(_distinct(live), _distinct(wanted))

    def between(self, before: Json, live: Json, after: Json) -> bool:
        """On the way, old files go, those that stay keep their order, and new ones are appended."""
        before, live, after = _distinct(before), _distinct(live), _distinct(after)
        old = [each for each in live if each in before]
        stay = [each for each in before if each in after]
        return (
            live[: len(old)] == old
            and _is_subsequence(stay, old)
            and _is_subsequence(old, before)
            and set(live) <= {*before, *after}
        )

    def approvals(self, live: Json, wanted: Json) -> set[Approval]:
        return {Approval.DELETE} if len(wanted) < len(live) - live.count(_LEFTOVER) else set()

    def excused(self, start: Json, live: Json, wanted: Json) -> set[Approval]:
        """New files go up before the old ones go, so in mid-replacement a set is larger than it will be."""
        return {Approval.DELETE} - self.approvals(start, wanted) if self.between(start, live, wanted) else set()


def _distinct(identities: Iterable[str]) -> list[str]:
    return [each for each in dict.fromkeys(identities) if each != _LEFTOVER]


def _is_subsequence(part: Iterable[str], whole: Iterable[str]) -> bool:
    rest = iter(whole)
    return all(each in rest for each in part)
