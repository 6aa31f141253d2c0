"""A manifest for commands that carry its values elsewhere."""

from pathlib import Path

from storeplan.api import BadInput, Manifest, Target
from storeplan.manifest.load import load
from storeplan.plugins import declare

# With these faults the value can still be read, and exporting it may be the way to mend it.
_ONLY_UNFIT = frozenset(
    {"too-long", "too-short", "forbidden-character", "has-alpha", "wrong-size", "wrong-length", "too-many-files"}
)


def exportable(folder: Path) -> tuple[Manifest, list[Target]]:
    """Raises `BadInput` for the faults that may hide a value."""
    manifest = load(folder)
    targets = declare(manifest)
    if errors := [each for each in manifest.found if each.severity == "error" and each.code not in _ONLY_UNFIT]:
        raise BadInput(*errors)
    return manifest, targets
