"""`pipeline-requirements.txt`, which is all that a job installs beside storeplan. `make lock` renews it."""

import re
import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from support.runners import ROOT

LOCK = (ROOT / "pipeline-requirements.txt").read_text()
ENTRIES = [
    each for each in LOCK.replace("\\\n", " ").splitlines() if each.strip() and not each.lstrip().startswith("#")
]


def test_every_entry_is_one_version_with_hashes_and_names_no_host():
    assert ENTRIES and "://" not in LOCK
    assert [each for each in ENTRIES if not re.fullmatch(r"[\w.-]+==\S+.*?( +--hash=sha256:\w{64})+", each)] == []


def test_it_has_all_that_pyproject_asks_for_and_nothing_that_was_dropped():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    asked = [*project["project"]["dependencies"], *project["project"]["optional-dependencies"]["postgres"]]
    asked = [Requirement(each) for each in (*asked, *project["build-system"]["requires"])]
    versions = {}
    for name, version in (re.match(r"([\w.-]+)==(\S+)", each).groups() for each in ENTRIES):
        versions.setdefault(name, []).append(version)
    for each in asked:
        locked = versions.get(canonicalize_name(each.name), [])
        assert locked and all(version in each.specifier for version in locked), f"{each}: run `make lock`"
    # Each entry ends with a comment on what brought it in.
    direct = {re.match(r"[\w.-]+", each)[0] for each in re.split(r"\n(?=\w)", LOCK) if "(pyproject.toml)" in each}
    assert direct - {"hatchling"} == {canonicalize_name(each.name) for each in asked} - {"hatchling"}
