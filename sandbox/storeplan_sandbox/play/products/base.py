"""Google's standard methods, once for every kind: get, list, create, masked update, batches and states."""

import base64
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from storeplan_sandbox.play import errors, messages
from storeplan_sandbox.play.errors import invalid
from storeplan_sandbox.play.products import checks, money
from storeplan_sandbox.play.products.catalogue import Catalogue
from storeplan_sandbox.play.store import PlayStore
from storeplan_sandbox.settings import Settings
from storeplan_sandbox.wire import Call, Json

BATCH_MAX = 100
PAGE_SIZE, PAGE_MAX = 50, 1000
_READ_ONLY = ("packageName", "state", "archived", "regionsVersion")

Key = tuple[str, ...]


@dataclass(frozen=True)
class Handler:
    """Made for one request. Its public methods have Google's names for the calls, in snake case."""

    store: PlayStore
    call: Call
    path: dict[str, str]
    body: Json

    # The fields that name one of these, outermost first.
    ids: ClassVar[Key] = ()
    noun: ClassVar[str]
    # What a list of results is called in an answer.
    plural: ClassVar[str]

    @property
    def catalogue(self) -> Catalogue:
        return self.store.catalogues[self.path["packageName"]]

    @property
    def settings(self) -> Settings:
        return self.store.conditions.settings

    def _version(self, name: str) -> money.Version:
        return money.check_version(name, self.store.regions)

    def _key(self, named: Json, in_batch: bool = False) -> Key:
        """The ids of the resource that a request names, which must agree with those in the URL.

        A single request may leave its ids to the URL. An item of a batch has to give them all, and "-" in the URL then
        matches any id.
        """
        known = named if in_batch else self.path | named
        for name in ("packageName", *self.ids):
            if name not in known:
                raise invalid(f"{name} must be specified.")
            if (wanted := self.path.get(name, known[name])) != known[name] and not (in_batch and wanted == "-"):
                raise invalid(f"The {name} in the request body does not match the one in the URL.")
        return tuple(known[name] for name in self.ids)

    def _batch(self, items: Sequence[Json], named: Callable[[Json], Json], act: Callable[[Key, Json], Json]) -> Json:
        keys = [self._key(named(item), in_batch=True) for item in items]
        if not 0 < len(keys) <= BATCH_MAX:
            raise invalid(f"A batch must have between 1 and {BATCH_MAX} requests.")
        if len(set(keys)) < len(keys):
            raise invalid(f"Every request in a batch must name a different {self.noun}.")
        self._check_parents(keys)
        before = self.catalogue.snapshot()
        try:
            return {self.plural: [act(key, item) for key, item in zip(keys, items, strict=True)]}
        except Exception:
            if self.settings.play_atomic_batches:
                self.catalogue.restore(before)
            raise

    def _check_parents(self, keys: Sequence[Key]) -> None:
        """By the spec, "-" in the URL is only for a batch whose items have different parents."""
        if self.settings.play_batch_takes_any_dash:
            return
        for depth, name in enumerate(self.ids, start=1):
            if self.path.get(name) == "-" and len({key[:depth] for key in keys}) == 1:
                raise invalid(f"The {name} in the URL must be set when all requests have the same one.")

    def _missing(self, key: Key) -> Exception:
        return errors.refusal(404, f"The {self.noun} {'/'.join(key)} was not found.")


class Switched(Handler, ABC):
    """Something that goes from DRAFT to ACTIVE, and then between that and INACTIVE."""

    # As in `activateBasePlanRequest`.
    request_name: ClassVar[str]

    @abstractmethod
    def _find(self, key: Key) -> Json: ...

    @abstractmethod
    def _replace(self, key: Key, changed: Json) -> Json:
        """Returns what the call answers with."""

    def activate(self) -> Json:
        return self._switch(self._key(self.body), "ACTIVE")

    def deactivate(self) -> Json:
        return self._switch(self._key(self.body), "INACTIVE")

    def batch_update_states(self) -> Json:
        on, off = (f"{verb}{self.request_name}Request" for verb in ("activate", "deactivate"))
        return self._batch(
            self.body.get("requests", ()),
            lambda item: item[checks.one_of(item, on, off)],
            lambda key, item: self._switch(key, "ACTIVE" if on in item else "INACTIVE"),
        )

    def _switch(self, key: Key, state: str) -> Json:
        found = self._find(key)
        if (found["state"], state) == ("DRAFT", "INACTIVE"):
            raise errors.precondition(f"A draft {self.noun} cannot be deactivated.")
        if found["state"] == state and self.store.conditions.settings.play_second_activation == "refuse":
            raise errors.precondition(f"The {self.noun} is already {state.lower()}.")
        return self._replace(key, found | {"state": state})

    def _check_draft(self, key: Key) -> None:
        if self._find(key)["state"] != "DRAFT":
            raise errors.precondition(f"Only a draft {self.noun} can be deleted.")


class Resources(Handler, ABC):
    """A kind that is read and written whole."""

    message: ClassVar[str]
    id_pattern: ClassVar[str]

    @property
    @abstractmethod
    def _held(self) -> dict[str, Json]: ...

    @abstractmethod
    def _settled(self, new: Json, old: Json, mask: Sequence[str], version: money.Version) -> Json:
        """Checks a write, and returns what Play keeps of it. `old` is empty on create."""

    def _find(self, key: Key) -> Json:
        if "/".join(key) not in self._held:
            raise self._missing(key)
        return self._held["/".join(key)]

    def _replace(self, key: Key, changed: Json) -> Json:
        self._held["/".join(key)] = changed
        return changed

    def get(self) -> Json:
        return self._find(self._key({}))

    def batch_get(self) -> Json:
        in_query = [self.path | {"productId": product} for product in self.call.values("productIds")]
        return self._batch(self.body.get("requests", in_query), dict, lambda key, _: self._find(key))

    def list(self) -> Json:
        size = self.call.query.get("pageSize", "0")
        if not (size.isascii() and size.isdecimal() and len(size) < 10):
            raise invalid(f"Invalid value at 'page_size' (TYPE_INT32), \"{size}\"")
        limit = min(int(size) or PAGE_SIZE, PAGE_MAX, self.settings.page_size or PAGE_MAX)
        try:
            after = base64.b16decode(self.call.query.get("pageToken", "")).decode()
        except ValueError as error:
            raise invalid("Invalid page token.") from error
        parents = "".join(f"{self.path[name]}/" for name in self.ids[:-1] if self.path[name] != "-")
        names = sorted(name for name in self._held if name.startswith(parents) and name > after)
        page = checks.with_list({}, self.plural, [self._held[name] for name in names[:limit]])
        if names[limit:]:
            page["nextPageToken"] = base64.b16encode(names[limit - 1].encode()).decode()
        return page

    def create(self) -> Json:
        own = self.ids[-1]
        self.path[own] = self.call.query.get(own, "")
        key, version = self._key(self.body), self._version(self.call.query.get("regionsVersion.version", ""))
        if "/".join(key) in self._held and (reading := self.settings.play_duplicate_create) != "overwrite":
            message = f"The {self.noun} {'/'.join(key)} already exists."
            if reading == "400":
                raise invalid(message)
            raise errors.refusal(409, message, status="ALREADY_EXISTS", reason="alreadyExists")
        return self._write(key, self.body, self._writable(), version)

    def patch(self) -> Json:
        query = self.call.query
        request = {
            "allowMissing": query.get("allowMissing") == "true",
            "updateMask": query.get("updateMask", ""),
            "regionsVersion": {"version": query.get("regionsVersion.version", "")},
        }
        return self._update(self._key(self.body), self.body, request)

    def batch_update(self) -> Json:
        name = self.plural.removesuffix("s")
        return self._batch(
            self.body.get("requests", ()),
            lambda item: item.get(name, {}),
            lambda key, item: self._update(key, item[name], item),
        )

    def _writable(self) -> Key:
        return tuple(name for name in messages.MESSAGES[self.message] if name not in (*self.ids, *_READ_ONLY))

    def _update(self, key: Key, sent: Json, request: Json) -> Json:
        version = self._version(request.get("regionsVersion", {}).get("version", ""))
        if not request.get("updateMask"):
            raise invalid("update_mask must contain at least one path.")
        mask = request["updateMask"].split(",")
        if unknown := set(mask) - set(self._writable()):
            raise invalid(f"Invalid update_mask: '{min(unknown)}' is not a top-level field that can be updated.")
        if "/".join(key) in self._held:
            return self._write(key, sent, mask, version)
        if not request.get("allowMissing"):
            raise self._missing(key)
        return self._write(key, sent, self._writable(), version)

    def _write(self, key: Key, sent: Json, mask: Sequence[str], version: money.Version) -> Json:
        checks.check_id(key[-1], self.id_pattern, self.noun)
        old = self._held.get("/".join(key), {})
        new = {"packageName": self.path["packageName"], **dict(zip(self.ids, key, strict=True))}
        new |= {name: value for name, value in old.items() if name not in mask}
        new |= {name: sent[name] for name in mask if name in sent}
        checks.check_tags(new)
        return self._replace(key, self._settled(new, old, mask, version))


class Pricing(Handler):
    def convert_region_prices(self) -> Json:
        price = self.body.get("price", {})
        if self.settings.play_low_ceiling == "told":
            money.check_ceiling(price, price.get("currencyCode", "")[:2])
        return money.convert(price, self.store.rate_shift, self.store.regions)
