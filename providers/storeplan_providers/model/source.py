"""What another tool's files say, in the manifest's own shape."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from storeplan.api import Diagnostic, Map, Origin, did_you_mean, shown
from storeplan_providers.model.locales import closest
from storeplan_providers.model.stores import Store

Status = Literal["imported", "renamed", "blank", "skipped"]


class Unreadable(NamedTuple):
    """Takes the place of a value whose file is faulty. The faults are reported only if the value is used."""

    diagnostics: tuple[Diagnostic, ...]


class FileOutcome(NamedTuple):
    """What became of one file. `locale` is the name under which the source has it."""

    status: Status
    detail: str = ""
    locale: str = ""


class Remark(NamedTuple):
    """A diagnostic about the files. It is dropped if its `topic` is unmanaged or its `locale` is left out."""

    diagnostic: Diagnostic
    topic: str = ""
    locale: str = ""


@dataclass(slots=True)
class Source:
    """One `from` folder or file, as one store reads it.

    `app` has the shape of an app's store block. `defaults` and each of `locales` have the shape of a locale's block,
    with a `Path` for each media file. `ledger` says what became of each file. An entry for a folder covers all in it.
    """

    store: Store
    tool: str
    path: Path
    app: Map
    defaults: Map
    locales: dict[str, Map] = field(default_factory=dict)
    remarks: list[Remark] = field(default_factory=list)
    ledger: dict[Path, FileOutcome] = field(default_factory=dict)

    @classmethod
    def empty(cls, store: Store, tool: str, path: Path) -> "Source":
        origin = Origin(shown(path))
        return cls(store, tool, path, Map(origin), Map(origin))

    def assign(self, chosen: dict[str, str | None]) -> tuple[dict[str, str], dict[str, Diagnostic]]:
        """Returns which of the source's locales serves each of the store's codes, and why the others are not used.

        `chosen` has the manifest's decisions: a code for a name, or None to leave it out.
        """
        rivals: dict[str, list[str]] = {}
        refused = {}
        for name, block in self.locales.items():
            if code := chosen.get(name, self.store.locales.resolve(name)):
                rivals.setdefault(code, []).append(name)
            elif name not in chosen:
                refused[name] = self._unknown(name, block.origin)
        used = {code: closest(names, code) for code, names in rivals.items()}
        for code, names in rivals.items():
            for name in names:
                if _listing_of(self.locales[name]) != _listing_of(self.locales[used[code]]):
                    refused[name] = collision(self.store, code, name, used[code], self.locales[name].origin)
        return used, refused

    def _unknown(self, name: str, origin: Origin) -> Diagnostic:
        key = self.store.key
        remedy = (
            f"{suggestion(self.store, name)} Under `listing.locales`, `{name}: {{{key}: {{locale: CODE}}}}` names its"
            f" code and `{name}: {{{key}: false}}` leaves it out for good."
        )
        message = f"`{name}` is not a locale of {self.store.title}, so it is left out."
        return Diagnostic("unknown-locale", message, origin, remedy.strip(), "warning")


def _listing_of(locale: Map) -> dict[str, object]:
    """Two folders for one locale do not collide over the changelogs of old builds."""
    return {key: value for key, value in locale.items() if key != "changelogs"}


def suggestion(store: Store, written: str) -> str:
    if variants := store.locales.variants(written):
        return f"For this language {store.title} has {', '.join(variants)}."
    # Among codes of two or three letters, a near one is another language.
    return did_you_mean(written, sorted(store.locales.codes)) if len(written) > 3 else ""


def collision(store: Store, code: str, name: str, other: str, origin: Origin) -> Diagnostic:
    message = f"`{name}` and `{other}` both mean {code} on {store.title}, and they differ."
    remedy = f"Remove one, or leave it out with `{name}: {{{store.key}: false}}` under `listing.locales`."
    return Diagnostic("locale-collision", message, origin, remedy)
