"""Values that YAML has probably misread, such as text cut short by a `#`.

Such a value is only a warning while the store has it already. A plan that would send it stops with an error.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from storeplan.core.change import Change
from storeplan.core.diagnostic import Diagnostic, Origin
from storeplan.core.kind import Observed
from storeplan.core.want import Declared
from storeplan.manifest.tree import Map


def doubts_sent(
    found: Iterable[Diagnostic], changes: Iterable[Change], observed: Iterable[Observed]
) -> list[Diagnostic]:
    """As errors, the warnings about values that these changes would send."""
    doubts = [each for each in found if each.doubts]
    if not doubts:
        return []
    wants = {each.want.address: each.want for each in observed}
    sent: set[tuple[str, int, int]] = set()
    for change in changes:
        for field in change.sendable:
            if declared := wants[change.address].fields.get(field.name):
                sent.update(_position(origin) for origin in _origins(declared))
    return [replace(each, severity="error") for each in doubts if each.doubts and _position(each.doubts) in sent]


def _origins(declared: Declared) -> Iterator[Origin]:
    yield declared.origin
    if isinstance(declared.value, Map):
        yield from declared.value.at.values()


def _position(origin: Origin) -> tuple[str, int, int]:
    return origin.file, origin.line, origin.column
