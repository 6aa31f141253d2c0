"""Providers register through entry points, ours and third parties' alike."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import entry_points
from types import MappingProxyType
from typing import Any

from storeplan.core.assumptions import Assumptions
from storeplan.core.decision import Proposal
from storeplan.core.kind import Kind, Reader, View
from storeplan.core.release import Alarm, Build
from storeplan.core.service import Service
from storeplan.core.want import Json, Target, Want
from storeplan.manifest.load import Manifest


class Provider(ABC):
    """One store. `validate` calls only `declare`, so the other methods import what they need themselves."""

    lists_apps = True  # Its targets' identifiers name apps, which the sandbox is to have.
    # By topic of `status`: each value of the fact `state`, and what events call it.
    states: Mapping[str, Mapping[str, str]] = MappingProxyType({})
    channels: Mapping[str, str] = MappingProxyType({})  # Each value of the fact `channel`, and its name for people.

    @abstractmethod
    def declare(self, manifest: Manifest) -> list[Target]:
        """What the manifest asks of this store. Every fault that can be found offline goes into `manifest.found`."""

    def identify(self, manifest: Manifest) -> list[Target]:
        """The targets, for commands that need no wants and must work with a faulty manifest."""
        return self.declare(manifest)

    def watch(self, manifest: Manifest) -> Mapping[str, Sequence[Want]]:
        """By app, the releases that a schedule looks after, such as those with a ladder. It reports no fault."""
        return {}

    def ships(self, want: Want) -> bool:
        """Whether applying the want can bring a build to people. If so, `build` tells which."""
        return False

    async def build(self, view: View, want: Want) -> Build | None:
        return None

    async def halt(self, view: View, alarm: Alarm) -> Sequence[Proposal]:
        """Halts the release that an alarm names, and no other. The alarm may come from another store."""
        return ()

    def for_status(self, manifest: Manifest, target: Target) -> Target:
        """One of `identify`'s targets, with the wants that its kinds' `status` needs. The manifest may be faulty."""
        return target

    def app_in(self, path: str) -> str:
        """The identifier of the app that a raw request's path is about, where the store's paths show it."""
        return ""

    def unpublished(self, target: Target) -> bool:
        """Whether the manifest shows that the app is not out yet. The sandbox otherwise has it live."""
        return False

    def rehearsal(self, target: Target) -> list[tuple[str, Json]]:
        """Commands of the sandbox's control API, which give `--sandbox` what the target names and no apply makes."""
        return []

    def assumptions(self) -> Assumptions:
        """The tables that `doctor --deep` holds answers against. Without any it still reads through every kind."""
        return Assumptions()

    @abstractmethod
    def kinds(self) -> Iterable[Kind[Any]]:
        """Taken only as far as a run needs, so a generator can put off importing the later ones."""

    @abstractmethod
    def service(self, target: Target, environ: Mapping[str, str], writing: bool) -> Service:
        """Raises `BadInput` for credentials that are missing or malformed. Sends nothing."""

    @abstractmethod
    def view(self, target: Target, reader: Reader) -> View: ...


@cache
def providers() -> dict[str, Provider]:
    points = sorted(entry_points(group="storeplan.providers"), key=lambda point: point.name)
    return {point.name: point.load() for point in points}


class _Kinds(Mapping[str, Kind[Any]]):
    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        self._known: dict[str, Kind[Any]] = {}

    def __getitem__(self, name: str) -> Kind[Any]:
        if name not in self._known:
            for kind in self._provider.kinds():
                if self._known.setdefault(kind.name, kind).name == name:
                    break
        return self._known[name]

    def __iter__(self) -> Iterator[str]:
        return (self._known.setdefault(kind.name, kind).name for kind in self._provider.kinds())

    def __len__(self) -> int:
        return sum(1 for _ in self)


@cache
def kinds(store: str) -> Mapping[str, Kind[Any]]:
    return _Kinds(providers()[store])


def declare(manifest: Manifest) -> list[Target]:
    """Every app on every store, in the manifest's order."""
    apps = manifest.tree.child("apps")
    for block in (apps.child(app).child("plugins") for app in apps):
        for name in (each for each in block if each not in providers()):
            remedy = "Install the plugin that provides it, or correct the name."
            manifest.found.error("unknown-provider", f"No provider `{name}` is installed.", block.at[name], remedy)
    targets = [target for provider in providers().values() for target in provider.declare(manifest)]
    manifest.templates.report_unused()
    return _in_order(manifest, targets)


def check_blocks(manifest: Manifest, targets: Sequence[Target]) -> None:
    """Blocks that no store reads are checked by their commands' code, which loads only for an app that has one."""
    for app, tree in manifest.tree.child("apps").items():
        for block in (each for each in ("console", "web") if each in tree):
            _checker(block)(manifest, app, targets)


@cache
def _checker(block: str) -> Any:
    return entry_points(group="storeplan.checks")[block].load()


def identify(manifest: Manifest) -> list[Target]:
    return _in_order(manifest, [target for provider in providers().values() for target in provider.identify(manifest)])


def watched(manifest: Manifest) -> list[Target]:
    """The targets for a look at the stores, with no wants but those that a schedule looks after."""
    wants = {store: provider.watch(manifest) for store, provider in providers().items()}
    return [replace(each, wants=tuple(wants[each.store].get(each.app, ()))) for each in identify(manifest)]


def has_watched(manifest: Manifest) -> bool:
    return any(wants for provider in providers().values() for wants in provider.watch(manifest).values())


def _in_order(manifest: Manifest, targets: list[Target]) -> list[Target]:
    order = {name: index for index, name in enumerate(manifest.tree.child("apps"))}
    return sorted(targets, key=lambda target: order[target.app])
