"""One project as a run knows it: four lists, and what the run has written since. All of its apps share this."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple
from urllib.parse import quote

from storeplan.api import CREATE_REMOVABLE, SET, Create, Json, Once, Reader, Request, Step, Steps
from storeplan_providers.revenuecat.service import page_after

# For each store, the type of its apps and the field that identifies one.
APP_TYPES = {"apple": ("app_store", "bundle_id"), "play": ("play_store", "package_name")}
_EXPANDED = {"app": "", "product": "", "entitlement": "items.product", "offering": "items.package.product"}


class ObjectKey(NamedTuple):
    sort: str  # `app`, `product`, `entitlement`, `offering` or `package`.
    name: str
    parent: str = ""  # For an app, its type. For a product, its app's id. For a package, its offering's id.

    @property
    def listed_with(self) -> str:
        return "offering" if self.sort == "package" else self.sort


@dataclass(eq=False)
class RevenueCatObject:
    key: ObjectKey
    body: Json
    links: dict[str, Json] = field(default_factory=dict)  # Each attached product by id, with its `criteria`.

    @property
    def id(self) -> str:
        return str(self.body["id"])


class RevenueCatProject:
    def __init__(self, reader: Reader, id: str) -> None:
        self._reader = reader
        self._root = f"/v2/projects/{quote(id, safe='')}"
        self._lists = {sort: Once(partial(self._list, sort)) for sort in _EXPANDED}
        self._written: dict[ObjectKey, RevenueCatObject] = {}  # Lists lag behind writes, so these win over them.
        self.listed_ids: set[str] = set()
        self.apps_without_exact_types: set[str] = set()  # Their one-time products are all made as `one_time`.
        # Two apps can want the same entitlement, or a place in the same offering, at the same moment.
        self.locks: defaultdict[object, asyncio.Lock] = defaultdict(asyncio.Lock)

    def forget(self) -> None:
        for once in self._lists.values():
            once.forget()

    async def get(self, key: ObjectKey) -> RevenueCatObject | None:
        listed = await self._lists[key.listed_with].get()
        return self._written.get(key) or listed.get(key)

    async def all(self, sort: str, parent: str | None = None) -> list[RevenueCatObject]:
        things = await self._lists[ObjectKey(sort, "").listed_with].get() | self._written
        return [thing for key, thing in things.items() if key.sort == sort and parent in (None, key.parent)]

    async def ensure(self, steps: Steps, key: ObjectKey, body: Json) -> RevenueCatObject:
        """The thing under this key, made from `body` if there is none."""

        async def find() -> RevenueCatObject | None:
            return (await self._lists[key.listed_with].fresh()).get(key)

        async with self.locks[key]:
            if thing := await self.get(key):
                return thing
            under = f"/offerings/{quote(key.parent, safe='')}" if key.sort == "package" else ""
            request = Request("POST", f"{self._root}{under}/{key.sort}s", json=body)
            # RevenueCat does not say which keys it keeps unique, so no create is ever sent twice on trust.
            step = Create(request, CREATE_REMOVABLE, "/".join(key), partial(RevenueCatObject, key), find, looked=True)
            return self.wrote((await steps.create(step)).thing)

    async def update(self, steps: Steps, thing: RevenueCatObject, body: Json) -> None:
        """Updates are POSTs, but only set values, so they may be repeated."""
        self.wrote(thing).body = await steps.send(Step(Request("POST", self._path(thing), json=body), SET))

    def linking(self, thing: RevenueCatObject, action: str, body: Json) -> Step:
        return Step(Request("POST", f"{self._path(thing)}/actions/{action}_products", json=body), SET)

    async def linked_now(self, thing: RevenueCatObject) -> set[str]:
        pages = self._reader.pages(Request("GET", f"{self._path(thing)}/products", {"limit": 100}))
        return {item.get("product", item)["id"] async for page in pages for item in page["items"]}

    async def read_again(self, thing: RevenueCatObject) -> None:
        self.wrote(thing).body = await self._reader.read(Request("GET", self._path(thing)))

    def wrote(self, thing: RevenueCatObject) -> RevenueCatObject:
        return self._written.setdefault(thing.key, thing)

    def _path(self, thing: RevenueCatObject) -> str:
        return f"{self._root}/{thing.key.sort}s/{quote(thing.id, safe='')}"

    async def _list(self, sort: str) -> dict[ObjectKey, RevenueCatObject]:
        params: dict[str, str | int] = {"limit": 100, "expand": _EXPANDED[sort]} if _EXPANDED[sort] else {"limit": 100}
        things: dict[ObjectKey, RevenueCatObject] = {}
        async for page in self._reader.pages(Request("GET", f"{self._root}/{sort}s", params)):
            for body in page["items"]:
                for thing in await self._things(sort, body):
                    things.setdefault(thing.key, thing)
                    self.listed_ids.add(thing.id)
        return things

    async def _things(self, sort: str, body: Json) -> list[RevenueCatObject]:
        if sort == "app":
            name = dict(APP_TYPES.values()).get(body["type"])
            return [
                RevenueCatObject(ObjectKey(sort, (body.get(body["type"]) or {}).get(name) or "", body["type"]), body)
            ]
        if sort == "product":
            return [RevenueCatObject(ObjectKey(sort, body["store_identifier"], body["app_id"]), body)]
        things = [RevenueCatObject(ObjectKey(sort, body["lookup_key"]), body, await self._links(body))]
        async for package in self._children(body, "packages", expand="items.product"):
            things.append(
                RevenueCatObject(
                    ObjectKey("package", package["lookup_key"], body["id"]), package, await self._links(package)
                )
            )
        return things

    async def _links(self, holder: Json) -> dict[str, Json]:
        links = {}
        async for item in self._children(holder, "products"):
            product = item.get("product", item)
            links[product["id"]] = product | {"criteria": item.get("eligibility_criteria")}
        return links

    async def _children(self, parent: Json, name: str, **params: str) -> AsyncIterator[Json]:
        """An expanded list holds only its first page."""
        listing = parent.pop(name, None) or {"items": []}
        for item in listing["items"]:
            yield item
        if request := page_after(listing, params):
            async for page in self._reader.pages(request):
                for item in page["items"]:
                    yield item
