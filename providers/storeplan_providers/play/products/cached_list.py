"""One of Play's four lists (subscriptions, one-time products, and the offers of each), and the writes to it.

A write replaces whole lists inside a resource, and Play has no ETag. So each write reads the resource again first.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Collection, Mapping
from contextlib import asynccontextmanager
from typing import NamedTuple
from urllib.parse import urlencode

from storeplan.api import SET, Batch, Block, Forbidden, Json, Once, Reader, Refused, Request, Step, Steps
from storeplan_providers.play.products.conversion import Converter
from storeplan_providers.play.products.wire import compact

ResourceKey = tuple[str, ...]

# Play takes 100 and 1,000. With 173 prices to a product, answers of that size would be most of a run's memory.
_BATCH = 50
_PAGE = 100
_FRESH_SECONDS = 30
_NO_BILLING = Block(
    "Google Play makes no product until a bundle with the billing permission is on a track.",
    "Release a bundle that includes the Play Billing Library, if only to the `internal` track, and apply again. "
    "If there is one, check that the account has a payments profile.",
)


class ListNames(NamedTuple):
    """What the API calls one of the lists."""

    item: str  # One resource in a request, such as `subscription`.
    ids: ResourceKey  # The fields that identify one.
    path: str
    switch_path: str  # Where it is activated and deactivated.
    switched: str  # What is activated: the `BasePlan` of `activateBasePlanRequest`.


class ResourceEdit(NamedTuple):
    """`change` gets Play's resource, or only its ids if it is new, and returns a changed copy."""

    key: ResourceKey
    mask: Collection[str]
    change: Callable[[Json], Json]


class CachedList:
    """Only one batch is sent at a time, and a batch merges its edits of one resource. So no edit undoes another."""

    def __init__(self, reader: Reader, package: str, names: ListNames, converter: Converter) -> None:
        self._reader = reader
        self._package = package
        self._names = names
        self._converter = converter
        self._held: dict[ResourceKey, Json] = {}
        self._listed = Once(self._list)
        self._trusted_until = 0.0  # Until then, a resource that the list lacked is created without listing again.
        self._lock = asyncio.Lock()
        self._version, self._size = "", 0  # The regions version and the size of the batch that is being sent.
        self.made: set[ResourceKey] = set()  # What this run has created.

    async def all(self) -> Mapping[ResourceKey, Json]:
        await self._listed.get()
        return self._held

    async def write(self, steps: Steps, edit: ResourceEdit) -> Json:
        """Returns the resource as Play then has it."""
        await steps.batched(Batch(self._names.path, _BATCH, self._update, self._keep, self._read_first), edit)
        return self._held[edit.key]

    async def switch(self, steps: Steps, ids: Mapping[str, str], active: bool) -> Json:
        batch = Batch(f"{self._names.switch_path}:batchUpdateStates", _BATCH, self._switches, self._keep, self._turn)
        name = f"{'activate' if active else 'deactivate'}{self._names.switched}Request"
        key = self._key(ids)
        try:
            await steps.batched(batch, {name: {"packageName": self._package, **ids}})
        except Refused as refusal:
            # After a lost answer Play gets the same switch twice, and may refuse the second. Look at the state.
            if refusal.status not in (400, 409):
                raise
            async with self._lock:
                self._held |= self._entries(await self._reader.read(self._batch_get([key])))
            if _state(self._held[key], ids) != ("ACTIVE" if active else "INACTIVE"):
                raise
        return self._held[key]

    def _switches(self, items: list[Json]) -> Step:
        keys = [self._key(request) for item in items for request in item.values()]
        return _post(f"{_with_parents(self._names.switch_path, keys)}:batchUpdateStates", items)

    def _key(self, resource: Json) -> ResourceKey:
        return tuple(resource[name] for name in self._names.ids)

    def _ids(self, key: ResourceKey) -> dict[str, str]:
        return {"packageName": self._package, **dict(zip(self._names.ids, key, strict=True))}

    def _entries(self, answer: Json) -> dict[ResourceKey, Json]:
        # Nothing to list is `{}` or no body at all.
        return {self._key(each): compact(each) for each in (answer or {}).get(f"{self._names.item}s", ())}

    def _keep(self, answer: Json) -> list[Json]:
        """Stores an answer. It returns no results: merged edits share one entry, which each reads from the cache."""
        entries = self._entries(answer)
        self.made |= entries.keys() - self._held.keys()
        self._held |= entries
        return [None] * self._size

    async def _list(self) -> None:
        held: dict[ResourceKey, Json] = {}
        async for page in self._reader.pages(Request("GET", self._names.path, {"pageSize": _PAGE})):
            held |= self._entries(page)
        self._held, self._trusted_until = held, time.monotonic() + _FRESH_SECONDS

    @asynccontextmanager
    async def _turn(self, items: list[Json]) -> AsyncIterator[None]:
        async with self._lock:
            self._size = len(items)
            yield

    @asynccontextmanager
    async def _read_first(self, edits: list[ResourceEdit]) -> AsyncIterator[None]:
        async with self._turn(edits):
            self._version = (await self._converter.regions()).version
            keys = {edit.key for edit in edits}
            # One missing id fails a whole batchGet.
            if keys - self._held.keys() and time.monotonic() > self._trusted_until:
                await self._list()
            elif known := sorted(keys & self._held.keys()):
                self._held |= self._entries(await self._reader.read(self._batch_get(known)))
            try:
                yield
            except Exception as error:
                self._trusted_until = 0  # A batch that failed may have made some of its items.
                all_new = keys.isdisjoint(self._held)
                if all_new and isinstance(error, Refused) and "request billing permission" in str(error):
                    raise Forbidden(_NO_BILLING) from None
                raise

    def _batch_get(self, keys: list[ResourceKey]) -> Request:
        path = f"{_with_parents(self._names.path, keys)}:batchGet"
        if len(self._names.ids) == 1:
            return Request("GET", f"{path}?{urlencode([('productIds', key[0]) for key in keys])}")
        return Request("POST", path, json={"requests": [self._ids(key) for key in keys]})

    def _update(self, edits: list[ResourceEdit]) -> Step:
        merged: dict[ResourceKey, Json] = {}
        masks: dict[ResourceKey, set[str]] = {}
        for key, mask, change in edits:
            merged[key] = change(merged.get(key) or self._held.get(key) or self._ids(key))
            masks.setdefault(key, set()).update(mask)
        requests = [
            {
                self._names.item: self._ids(key) | {name: new[name] for name in sorted(masks[key] & new.keys())},
                "updateMask": ",".join(sorted(masks[key])),
                "allowMissing": key not in self._held,
                "regionsVersion": {"version": self._version},
            }
            for key, new in merged.items()
        ]
        return _post(f"{_with_parents(self._names.path, merged)}:batchUpdate", requests)


def _with_parents(path: str, keys: Collection[ResourceKey]) -> str:
    """A `-` in the path stands for several parents. Where all of a batch have the same, Play wants its id."""
    for depth in range(path.count("/-/")):
        parents = {key[: depth + 1] for key in keys}
        if len(parents) > 1:
            break
        path = path.replace("/-/", f"/{parents.pop()[depth]}/", 1)
    return path


def _state(resource: Json, ids: Mapping[str, str]) -> Json:
    """The state of what `ids` names: an offer, or one of a product's base plans or purchase options."""
    parts = (resource, *resource.get("basePlans", ()), *resource.get("purchaseOptions", ()))
    return next((each.get("state") for each in parts if ids.items() <= (resource | each).items()), None)


def _post(path: str, requests: list[Json]) -> Step:
    return Step(Request("POST", path, json={"requests": requests}), SET)
