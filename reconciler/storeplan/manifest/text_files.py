"""Reads the text that a manifest keeps in a file and names with `{file: PATH}`."""

from pathlib import Path

from storeplan.core.diagnostic import Origin
from storeplan.core.text import tidy
from storeplan.core.want import Declared
from storeplan.manifest.files import Files, shown
from storeplan.manifest.load import Manifest
from storeplan.manifest.tree import Map


def read_text(files: Files, path: Path, origin: Origin) -> Declared:
    """A file's tidied text, placed at its first line that is not blank."""
    raw = files.text(path, origin)
    blank_lines = raw[: len(raw) - len(raw.lstrip())].count("\n")
    return Declared(tidy(raw), Origin(shown(path), blank_lines + 1))


class TextFiles:
    """A file that many locales or apps name is read once."""

    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._read: dict[tuple[str, str], Declared] = {}

    def text(self, entry: Map, origin: Origin) -> Declared | None:
        """The text of a `{file: PATH}` entry, or None if the file is blank. Raises `BadInput` if it cannot be read."""
        files, templates, name = self._manifest.files, self._manifest.templates, entry["file"]
        if (origin.file, name) not in self._read:
            self._read[origin.file, name] = read_text(files, files.locate(name, origin), origin)
        declared = self._read[origin.file, name]
        if origin.app:  # The app is made from a template, so the text may have placeholders.
            text = tidy(str(templates.fill(*declared, origin)))
            template = templates.owner(entry.at["file"])
            declared = Declared(text, declared.origin._replace(app=origin.app, template=template))
        if declared.value:
            return declared
        remedy = "Fill it in, or write `null` here to clear the field in the store."
        message = f"`{declared.origin.file}` is blank, so it sets nothing."
        self._manifest.found.warn("blank-file", message, origin, remedy)
        return None
