"""A project folder for tests of everything that happens before the first request."""

import json
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from click.testing import CliRunner, Result

from storeplan.api import Diagnostic, Target, Want
from storeplan.manifest.load import load
from storeplan.plugins import declare
from storeplan_cli.main import cli

IDS = ("--app", "tide", "--bundle-id", "com.example.tide", "--package", "com.example.tide")
BOTH = "apple: {bundle_id: com.example.tide}\nplay: {package: com.example.tide}\n"
APPLE = "apple: {bundle_id: com.example.tide}\n"
PLAY = "play: {package: com.example.tide}\n"


@dataclass
class Declared:
    """Addresses are given without the app's name."""

    targets: list[Target]
    found: list[Diagnostic]

    @property
    def wants(self) -> dict[str, Want]:
        return {want.address.partition("/")[2]: want for target in self.targets for want in target.wants}

    def __getitem__(self, address: str) -> dict[str, Any]:
        return self.wants[address].values

    def under(self, prefix: str) -> list[str]:
        return sorted(address.removeprefix(f"{prefix}/") for address in self.wants if address.startswith(f"{prefix}/"))

    def names(self, address: str) -> list[str]:
        return [Path(file["path"]).name for file in self[address]["files"]]

    def codes(self, severity: str = "error") -> list[str]:
        return sorted(each.code for each in self.found if each.severity == severity)

    def all(self, code: str) -> list[Diagnostic]:
        return [each for each in self.found if each.code == code]

    def one(self, code: str) -> Diagnostic:
        (only,) = self.all(code)
        return only


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def write(self, files: dict[str, str | bytes | dict[str, Any]], under: str = ".") -> None:
        for name, content in files.items():
            path = self.folder / under / name
            path.parent.mkdir(parents=True, exist_ok=True)
            text = json.dumps(content, indent=2) if isinstance(content, dict) else content
            path.write_bytes(text.encode() if isinstance(text, str) else text)

    def app(self, body: str, stores: str = BOTH) -> Declared:
        """Writes the manifest of the app `tide`. With both stores, the body's first line is line 6."""
        block = textwrap.indent(stores + textwrap.dedent(body).lstrip("\n"), "    ")
        self.write({"storeplan.yaml": f"format: 1\napps:\n  tide:\n{block}\n"})
        return self.declared()

    def locale(self, block: str, stores: str = BOTH) -> Declared:
        return self.app(f"listing: {{locales: {{en-US: {{{block}}}}}}}", stores)

    def declared(self, root: Path | None = None) -> Declared:
        manifest = load(self.folder, root)
        return Declared(declare(manifest), list(manifest.found))

    def run(self, *arguments: str | Path) -> Result:
        return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)

    def imported(self, source: str | Path, *options: str) -> dict[str, Any]:
        result = self.run("import", "--from", source, "--format", "json", *options)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)


def snapshot(folder: Path) -> dict[Path, bytes | None]:
    return {path: path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}


def fate(report: dict[str, Any], ending: str) -> tuple[str, str]:
    (entry,) = (each for each in report["files"] if f"/{each['path']}".endswith(f"/{ending}"))
    return entry["status"], entry["detail"]
