"""Finds an app's bundle id and package name in a project's own files, where they stand there plainly."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from storeplan.api import BadInput, Files
from storeplan_providers.formats.layouts import SourceLayout
from storeplan_providers.formats.reading import place
from storeplan_providers.model.stores import STORES


def _call(name: str) -> re.Pattern[str]:
    """`name "value"`, `name("value")` or `name = "value"`, alone on its line but for a comment."""
    return re.compile(rf"""(?m)^[ \t]*{name}[ \t=(]+["']([^"'\n]*)["'][ \t);]*(?:#.*|//.*)?$""")


def _member(name: str) -> re.Pattern[str]:
    return re.compile(rf'"{name}"\s*:\s*"([^"\n]*)"')


_PATTERNS = {
    "Appfile": {"apple": _call("app_identifier"), "play": _call("package_name")},
    "app.json": {"apple": _member("bundleIdentifier"), "play": _member("package")},
    "build.gradle": {"play": _call("applicationId")},
    "build.gradle.kts": {"play": _call("applicationId")},
}
_FOLDERS = ("fastlane", "ios/fastlane", "android/fastlane", ".", "app", "android/app")


def project_of(path: Path) -> Path:
    """The folder of the project (or Gradle module) that a listing's folder or file belongs to."""
    for folder in (path, *path.parents[:2]):
        if folder.name == "fastlane":
            return folder.parent
    if path.match("src/*/play"):
        return path.parents[2]
    if path.match("src/*/play/*"):
        return path.parents[3]
    return path.parent if path.is_file() or path.name == "metadata" else path


def identifiers(files: Files, named: Path, found: Iterable[SourceLayout]) -> dict[str, str]:
    """The bundle id and package name, by store. A file that names several, for flavours or lanes, is ignored."""
    known: dict[str, str] = {}
    for project in dict.fromkeys([*(project_of(layout.path) for layout in found), project_of(named)]):
        for store, values in _mentions(files, project):
            if len(values) == 1 and STORES[store].id_form.fullmatch(value := values.pop()):
                known.setdefault(store, value)
    return known


def _mentions(files: Files, project: Path) -> Iterator[tuple[str, set[str]]]:
    for path in (project / folder / name for folder in _FOLDERS for name in _PATTERNS):
        try:
            text = files.text(path, place(path))
        except BadInput:
            continue
        for store, pattern in _PATTERNS[path.name].items():
            yield store, set(pattern.findall(text))
