"""Which of a store's kinds hold text that people translate. The translators' sheet goes by this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from storeplan.api import Map, Want
from storeplan_providers.model.text import Rule


class TextKind(NamedTuple):
    name: str
    rules: Mapping[str, Rule]  # By field.
    platform: str | None = None


@dataclass(frozen=True)
class TextKinds:
    listing: Callable[[Map, Sequence[Want]], list[TextKind]]  # Given an app's block and its wants.
    notes: TextKind  # For the release notes that stand outside the listing.
    product: TextKind
    group: TextKind | None = None
    # A kind and its field that repeat the release notes of every locale.
    repeats_notes: tuple[str, str] | None = None
