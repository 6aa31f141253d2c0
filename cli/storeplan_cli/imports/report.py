"""What `import` prints."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

from storeplan.api import Diagnostic, Json, counted, shown
from storeplan_cli.imports.converting import Imported
from storeplan_providers.model.source import Status


def as_json(imported: Imported, diagnostics: Sequence[Diagnostic]) -> Json:
    return {
        "app": imported.app,
        "manifest": shown(imported.written.manifest),
        "created": [shown(path) for path in imported.written.created],
        "sources": [
            {"path": shown(source.path), "tool": source.tool, "store": source.store.key} for source in imported.sources
        ],
        "counts": _counts(imported),
        "files": [
            {"path": shown(path), "status": entry.status, "detail": entry.detail}
            for path, entry in imported.files.items()
        ],
        "diagnostics": [
            {
                "severity": each.severity,
                "code": each.code,
                "message": each.message,
                "remedy": each.remedy,
                **(each.origin._asdict() if each.origin else {}),
            }
            for each in diagnostics
        ],
    }


def as_text(imported: Imported, diagnostics: Sequence[Diagnostic]) -> Iterator[str]:
    for source in imported.sources:
        yield f"Read {shown(source.path)} ({source.tool})."
    groups: dict[str, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path, entry in imported.files.items():
        groups[entry.status][path.name if entry.status == "blank" else entry.detail].append(path)
    if groups["renamed"]:
        yield "\nImported under the store's own locale code:"
        yield from (f"  {detail} ({counted(len(paths), 'file')})" for detail, paths in groups["renamed"].items())
    if groups["blank"]:
        yield "\nBlank, so the store's value is left alone:"
        for name, paths in groups["blank"].items():
            yield f"  {_short(imported, paths[0])}" if len(paths) == 1 else f"  {name} in {len(paths)} folders"
    if groups["skipped"]:
        yield "\nSkipped:"
        for reason, paths in groups["skipped"].items():
            yield f"  {reason}"
            yield from (f"    {_short(imported, path)}" for path in paths)
    counts = ", ".join(f"{number:,} {status}" for status, number in _counts(imported).items())
    yield f"\n{counted(len(imported.files), 'file')}: {counts}."
    written = imported.written
    if written.values_file is None:
        yield f"Nothing is new for `{imported.app}`, so {shown(written.manifest)} is unchanged."
    else:
        beside = f", with {counted(len(written.created) - 1, 'file')} beside it" if written.created[1:] else ""
        yield f"Wrote `{imported.app}` to {shown(written.values_file)}{beside}."
        if written.values_file != written.manifest:
            yield f"Added it to `include` in {shown(written.manifest)}."
    where = "" if shown(written.manifest.parent) == "." else f" {shlex.quote(shown(written.manifest.parent))}"
    if errors := sum(each.severity == "error" for each in diagnostics):
        yield f"Next: correct the {counted(errors, 'error')} shown, then run `storeplan validate{where}`."
    else:
        yield f"Next: `storeplan plan{where}` shows what would change in the stores."


def _counts(imported: Imported) -> dict[str, int]:
    counts = Counter(entry.status for entry in imported.files.values())
    return {status: counts[status] for status in get_args(Status)}


def _short(imported: Imported, path: Path) -> str:
    """From the source's own folder on, which the report has named."""
    source = next((each.path for each in imported.sources if path.is_relative_to(each.path)), None)
    return path.relative_to(source.parent).as_posix() if source else shown(path)
