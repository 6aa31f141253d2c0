"""Brings an ordered set of files to its wanted content, keeping what matches."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence

from storeplan.core.assets import Asset, describe, identity, match
from storeplan.core.change import Change, FieldShape
from storeplan.core.faults import Fault, Later, UnitLost, Unsettled
from storeplan.core.kind import Steps
from storeplan.core.shared import together
from storeplan.core.want import Json

PROCESSING_SECONDS = 600
_MOST_MISSING = 2  # While a full set is replaced, at most this many old files are gone ahead of their successors.


class AssetSet(ABC):
    """A store's side of one set. Each method sends steps; the order and the checks are here."""

    capacity: int
    can_reorder: bool

    def __init__(self, steps: Steps) -> None:
        self.steps = steps

    @abstractmethod
    async def read(self) -> list[Asset]:
        """Fresh, and in the store's order."""

    @abstractmethod
    async def remove(self, asset: Asset) -> None: ...

    @abstractmethod
    async def append(self, file: Json, taken: set[str]) -> Asset:
        """Take the last place in the set for a file. If the answer is lost, it is none of the `taken` ids."""

    async def fill(self, asset: Asset, file: Json) -> None:  # noqa: B027
        """Send the bytes, where `append` only reserves a place."""

    async def reorder(self, ids: Sequence[str]) -> None:
        raise NotImplementedError

    async def sync(self, live: Sequence[Asset], wanted: Sequence[Json], approved: Sequence[Json] | None) -> list[Asset]:
        """Makes the set hold `wanted`, and returns it as it was read back.

        Old files are removed as late as possible, so that a run which is stopped never leaves the set empty.
        `approved` is the old set as the plan showed it. Only those files, debris and second copies are ever deleted.
        """
        known = {identity(file) for file in (*wanted, *(approved or ()))} | {file["checksum"] for file in wanted}
        _refuse_strangers(live, known)
        matching = match(describe(live, wanted), wanted, self.can_reorder)
        ours = [None if position is None else live[position] for position in matching.kept]
        old = [live[position] for position in matching.replaced]
        await together(self.remove(live[position]) for position in matching.leftovers)
        if not self.can_reorder:
            # Such a set is staged, so nobody sees it between the steps.
            await together(map(self.remove, old))
            old.clear()
        ids = await self._upload(wanted, ours, old, {asset.id for asset in live})
        return await self._tidy_up(await self._processed(ids, wanted), ids, known)

    async def _tidy_up(self, current: list[Asset], ids: list[str], known: set[str]) -> list[Asset]:
        """Once all new files are processed: removes the old ones that are left, and puts `ids` in order."""
        surplus = [asset for asset in current if asset.id not in ids]
        if surplus:
            _refuse_strangers(surplus, known)
            await together(map(self.remove, surplus))
        misordered = [asset.id for asset in current if asset.id in ids] != ids
        if misordered and self.can_reorder:
            await self.reorder(ids)
        if not surplus and not misordered:
            return current
        async for _ in self.steps.polling(self.steps.list_lag):
            current = await self.read()
            if [asset.id for asset in current] == ids:
                return current
        raise Fault("The store does not show the files in the order that was sent.")

    async def _upload(
        self, wanted: Sequence[Json], ours: list[Asset | None], old: list[Asset], taken: set[str]
    ) -> list[str]:
        """Places are taken one after another, which fixes their order. The bytes follow in parallel."""
        filling: list[asyncio.Task[None]] = []
        faults: list[tuple[str, Fault]] = []

        async def fill(asset: Asset, file: Json) -> None:
            try:
                await self.fill(asset, file)
            except Fault as fault:
                faults.append((file["path"], fault))

        for index, file in enumerate(wanted):
            if ours[index]:
                continue
            try:
                is_full = len(old) + len([asset for asset in ours if asset]) >= self.capacity
                if is_full:
                    # An old file has to make room. First let the uploads finish, all but the newest.
                    await together(filling[: -_MOST_MISSING + 1])
                    if faults:
                        break
                    await self.remove(old.pop(0))
                ours[index] = asset = await self.append(file, taken)
                taken.add(asset.id)
                filling.append(asyncio.create_task(fill(asset, file)))
            except Fault as fault:
                faults.append((file["path"], fault))
                if not self.can_reorder or _stops_all(fault):
                    break
        await together(filling)
        if faults:
            raise _combined(faults)
        return [asset.id for asset in ours if asset]

    async def _processed(self, ids: list[str], wanted: Sequence[Json]) -> list[Asset]:
        """An accepted upload can still fail. Each is followed by its id, since its checksum may show only later."""
        listed_by = time.monotonic() + self.steps.list_lag
        async for _ in self.steps.polling(PROCESSING_SECONDS):
            overdue = time.monotonic() > listed_by
            current = await self.read()
            by_id = {asset.id: asset for asset in current}
            states = [(by_id.get(each), file) for each, file in zip(ids, wanted, strict=True)]
            if failed := [f"{file['path']}: {asset.problem}" for asset, file in states if asset and asset.problem]:
                raise Fault(f"The store could not process {' '.join(failed)}")
            if all(asset and asset.state == "ready" for asset, _ in states):
                return current
            if overdue and not all(asset for asset, _ in states):
                raise Later("The store does not list all the files that it took. Run this again.")
        raise Later("The store is still processing the files. Run this again later.")


def _refuse_strangers(assets: Sequence[Asset], known: set[str]) -> None:
    for asset in assets:
        if asset.state != "leftover" and known.isdisjoint(asset.checksums):
            raise Later(f"The set holds a file that the plan did not show ({asset.name or asset.id}). Plan again.")


def _stops_all(fault: Fault) -> bool:
    """A stop, a spent quota or a lost lock is not about one file."""
    return isinstance(fault, Later) and not isinstance(fault, Unsettled)


def _combined(faults: list[tuple[str, Fault]]) -> Fault:
    own = [(path, fault) for path, fault in faults if not _stops_all(fault)]
    if not own:
        return faults[0][1]
    sort = next((each for each in (Unsettled, UnitLost) if all(isinstance(fault, each) for _, fault in own)), Fault)
    return sort(" ".join(f"{path}: {fault}" for path, fault in own))


def asset_requests(change: Change, per_upload: int, can_reorder: bool) -> int:
    """The requests that `AssetSet.sync` needs for a change, if processing takes no time."""
    files = next((each for each in change.fields if each.shape == FieldShape.ASSETS), None)
    if not files:
        return 1
    matching = match(files.before or (), files.after, can_reorder)
    removals = len(matching.leftovers) + len(matching.replaced)
    requests = matching.uploads * per_upload + removals + 1  # The last one reads the set back.
    if can_reorder and matching.reorders:
        requests += 1
    if can_reorder and (matching.replaced or matching.reorders):
        requests += 1  # It is read back once more after tidying up.
    return requests
