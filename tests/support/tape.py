"""A pytest plugin that holds all traffic of every test to the stores' specs, whichever sandbox it went to.

Sandboxes find the tape through the environment, so a test has nothing to ask for and no reset loses a request.
PYTEST_DONT_REWRITE
"""

import json
import os
import tempfile
from pathlib import Path

import pytest

from storeplan_sandbox.tape import VARIABLE
from support import spec, specs
from support.specs.play import PARTIAL

MARKERS = {
    "bad_requests": "sends what the specs forbid, on purpose. The sandbox must refuse it",
    "newer_store": "has the sandbox add the given words to a store's vocabulary, so no spec can know them",
    "other_clients": "runs other people's clients, whose requests are not ours to hold to the specs",
}
_OURS = ("python-httpx/", "storeplan", "console")
_marks = set()  # Those of the test that is running.
_added = []  # The words of its `newer_store`.
_passed = set()  # Hashes of lines: most tests begin with the same reads.


def pytest_configure(config):
    for name, meaning in MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")
    if spec.available():
        folder = tempfile.TemporaryDirectory(prefix="tape-")
        config.add_cleanup(folder.cleanup)
        os.environ[VARIABLE] = f"{folder.name}/tape"
        Path(os.environ[VARIABLE]).touch()


def pytest_runtest_setup(item):
    _marks.clear()
    _marks.update(name for name in MARKERS if item.get_closest_marker(name))
    _added[:] = [word for marker in item.iter_markers("newer_store") for word in marker.args]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown():
    """After every fixture has ended, so that their traffic counts too."""
    result = yield
    check()
    return result


def env():
    """For a process that is given none of our environment."""
    return {VARIABLE: os.environ[VARIABLE]} if VARIABLE in os.environ else {}


def take():
    """The lines since the last time."""
    if not spec.available():
        return []
    with Path(os.environ[VARIABLE]).open("r+b") as file:
        lines = file.readlines()
        file.truncate(0)
    return lines


def check():
    found = [problem for line in take() if hash(line) not in _passed for problem in _violations(line)]
    if found:
        pytest.fail("\n".join(["Traffic breaks the stores' specs:", *list(dict.fromkeys(found))[:20]]), pytrace=False)


def _violations(line):
    exchange = json.loads(line)
    request, answer = specs.request_violations(exchange), specs.answer_violations(exchange)
    if not request and not answer:
        _passed.add(hash(line))
    if request and "other_clients" in _marks and not exchange["agent"].startswith(_OURS):
        request = []
    if request and ("bad_requests" in _marks or exchange["agent"] == "console"):
        request = specs.request_violations(exchange, specs.ALL | {PARTIAL}) if 0 < exchange["status"] < 400 else []
    return [problem for problem in request + answer if not any(word in problem for word in _added)]
