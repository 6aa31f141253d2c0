"""The blocks of a manifest that describe one thing on one store.

For a product on the App Store, those are the product's own block and the `apple:` block inside it. Where both have a
key, the later, more specific block wins.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from storeplan.api import Declared, Diagnostic, Diagnostics, Manifest, Map, Origin
from storeplan_providers.model.periods import period
from storeplan_providers.model.selling.policies import Policy
from storeplan_providers.model.stores import Store
from storeplan_providers.model.text import Texts


def is_day(written: str, origin: Origin, found: Diagnostics) -> bool:
    try:
        if date.fromisoformat(written).isoformat() == written:
            return True
    except ValueError:
        pass
    found.error("bad-date", f"`{written}` is not a day.", origin, "Write year, month and day: 2027-03-01.")
    return False


@dataclass(frozen=True, slots=True)
class Layers:
    """`stack` has the blocks from the weakest to the strongest, each with the other stores that read it too.

    `what` names the thing in messages.
    """

    manifest: Manifest
    store: Store
    texts: Texts
    what: str
    origin: Origin
    stack: Sequence[tuple[Map, tuple[Store, ...]]]
    policies: dict[str, Policy | None] = field(default_factory=dict)  # Those read so far, shared by all layers.

    @property
    def found(self) -> Diagnostics:
        return self.manifest.found

    @property
    def blocks(self) -> list[Map]:
        return [block for block, _ in self.stack]

    def __contains__(self, key: str) -> bool:
        return any(key in block for block, _ in self.stack)

    def get(self, key: str) -> Declared | None:
        """The key's value in the strongest block that has it."""
        return next((Declared(block[key], block.at[key]) for block, _ in reversed(self.stack) if key in block), None)

    def values(self, *keys: str) -> dict[str, Declared]:
        return {key: declared for key in keys if (declared := self.get(key))}

    def word(self, key: str) -> Declared | None:
        """A name or id, which YAML may have read as a number."""
        return (said := self.get(key)) and Declared(str(said.value), said.origin)

    def under(self, key: str, what: str = "") -> "Layers | None":
        """The layers of the mapping under `key`. None if there is none, or a stronger block has `false` or `null`."""
        stack: list[tuple[Map, tuple[Store, ...]]] = []
        origins = []
        for block, others in self.stack:
            if key not in block:
                continue
            origins.append(block.at[key])
            value = block[key]
            if not isinstance(value, Map) or not isinstance(value.get(self.store.key, value), Map):
                stack = []
                continue
            stack.append((value, tuple(other for other in others if isinstance(value.get(other.key, value), Map))))
            if self.store.key in value:
                stack.append((value[self.store.key], ()))
        return replace(self, what=what or self.what, origin=origins[0], stack=stack) if stack else None

    def named(self, key: str, noun: str = "") -> Iterator[tuple[str, "Layers"]]:
        """The entries of a mapping whose keys the user chooses."""
        entries = replace(self, stack=[(block[key], others) for block, others in self.stack if key in block])
        for name in dict.fromkeys(name for block in entries.blocks for name in block):
            if entry := entries.under(name, f"{noun} `{name}`".strip()):
                yield name, entry

    def require(self, key: str, example: str) -> None:
        if key not in self:
            self.found.error("missing-key", f"{self.what} has no `{key}`.", self.origin, f"Add `{key}: {example}`.")

    def refuse(self, keys: Iterable[str], reason: str) -> None:
        """Reports each of these keys that is present as an error."""
        for key, (_, origin) in self.values(*keys).items():
            self.found.error("misplaced-key", f"`{key}` {reason}.", origin, "Remove it.")

    def warn_of(self, fault: Diagnostic | None) -> None:
        """Only a warning, since the store may have that value already. A plan that would send it fails."""
        if fault:
            self.found.warn(fault.code, fault.message, fault.origin, fault.remedy)

    def period(self, key: str, allowed: Sequence[str] = ()) -> Declared | None:
        if not (said := self.get(key)):
            return None
        if not (length := period(said.value)):
            remedy = "Write it like P3D, P1W, P1M or P1Y: three days, a week, a month, a year."
            self.found.error("bad-period", f"`{said.value}` is not a period.", said.origin, remedy)
            return None
        if allowed and length not in allowed:
            message = f"`{key}` cannot be {said.value} on {self.store.title}."
            remedy = f"Use one of {', '.join(allowed)}, if need be in a nested `{self.store.key}:` block."
            self.found.error("bad-period", message, said.origin, remedy)
        return Declared(length, said.origin)

    def day(self, key: str) -> Declared | None:
        return said if (said := self.get(key)) and self.is_day(*said) else None

    def is_day(self, written: str, origin: Origin) -> bool:
        return is_day(written, origin, self.found)

    def check_id(self, said: Declared, noun: str, form: "IdForm", remedy: str) -> None:
        if not form.fits(said.value):
            message = f"`{said.value}` cannot be {noun} on {self.store.title}, which takes {form.name}."
            self.found.error("bad-id", message, said.origin, remedy)


@dataclass(frozen=True, slots=True)
class IdForm:
    pattern: str
    name: str

    def fits(self, written: str) -> bool:
        return bool(re.fullmatch(self.pattern, written))


APPLE_ID = IdForm(r"[A-Za-z0-9._-]{1,100}", "up to 100 letters, digits, `.` and `_`")
PLAY_ID = IdForm(r"(?!android\.test)[a-z0-9][a-z0-9._]*", "small letters and digits, and `.` and `_` after the first")
PLAY_SUBSCRIPTION_ID = IdForm(rf"(?=.{{1,40}}$){PLAY_ID.pattern}", f"up to 40 {PLAY_ID.name}")
PLAY_PART_ID = IdForm(r"[a-z0-9][a-z0-9-]{0,62}", "up to 63 small letters and digits, and `-` after the first")
