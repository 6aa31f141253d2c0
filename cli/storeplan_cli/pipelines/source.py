"""Where a pipeline gets storeplan. It is on no package index, so only an exact commit of a known repository will do."""

import json
import re
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

from storeplan.api import Diagnostics, bad_input

_GITHUB = "https://github.com/"
_WRITTEN = re.compile(r"(?:git\+)?(https://[\w.:-]+/)?([\w.-]+(?:/[\w.-]+?)+?)(?:\.git)?@([0-9a-f]{40})", re.ASCII)
# Where a workflow that `init` wrote names its source: in GitHub's `uses`, or in GitLab's install step.
_IN_WORKFLOW = {
    "github": re.compile(r"uses: (\S+)@([0-9a-f]{40})\s+with:\s+command: "),
    "gitlab": re.compile(r"(https://\S+\.git)[ @]([0-9a-f]{40})"),
}
_REMEDY = "Write it as OWNER/REPO@COMMIT for GitHub, or as https://HOST/PATH@COMMIT, with all 40 digits of the commit."


class InstallSource(NamedTuple):
    host: str
    path: str
    commit: str

    @property
    def url(self) -> str:
        return f"{self.host}{self.path}.git"

    @property
    def action(self) -> str:
        return f"{self.path}@{self.commit}"


# Whoever owns that name, no repository can hold this commit.
_NOWHERE = InstallSource("https://git.invalid/", "OWNER/storeplan", "0" * 40)


def source_of(given: str | None, forge: str) -> InstallSource | None:
    """What `--source` says, or else where this storeplan was installed from. None if neither will do."""
    if given:
        if source := _parsed(given):
            return source
        raise bad_input("bad-source", "`--source` is not a repository and a commit.", remedy=_REMEDY)
    installed = json.loads(distribution("storeplan").read_text("direct_url.json") or "{}")
    source = _parsed(f"{installed.get('url')}@{installed.get('vcs_info', {}).get('commit_id')}")
    # An action is looked up by its path alone, which on another host may be a stranger's.
    if source and (forge != "github" or source.host == _GITHUB):
        return source
    return None


def source_to_keep(workflow: Path, forge: str, found: Diagnostics) -> InstallSource:
    """For when no source is known. Workflows that work must not be replaced by ones that name no repository."""
    remedy = "Run this again with `--source OWNER/REPO@COMMIT` or `--source https://HOST/PATH@COMMIT`."
    text = workflow.read_text(encoding="utf-8", errors="replace") if workflow.is_file() else ""
    named = _IN_WORKFLOW[forge].search(text)
    source = _parsed(f"{named[1]}@{named[2]}") if named else None
    if source and source.commit != _NOWHERE.commit:
        message = f"The jobs still install {source.action}. They may fail if that is older than this storeplan."
        found.warn("kept-source", message, remedy=remedy)
        return source
    message = "storeplan was not installed from a repository that the jobs can use, so they cannot run yet."
    found.warn("placeholder", message, remedy=remedy)
    return _NOWHERE


def _parsed(text: str) -> InstallSource | None:
    parts = _WRITTEN.fullmatch(text)
    return InstallSource(parts[1] or _GITHUB, parts[2], parts[3]) if parts else None
