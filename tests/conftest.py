import gc
import os
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import pytest

from storeplan.transport import redaction
from storeplan_sandbox.tape import VARIABLE
from support import clock, postgres, readings
from support.sandbox import Sandbox
from support.world import World

pytest_plugins = ("support.tape",)

_SERVICES = ("ASC_", "APPLE_ADS_", "GOOGLE_", "REVENUECAT_", "TELEGRAM_", "SLACK_", "X_", "WORDPRESS_")
_RUNNER = ("PG", "GITHUB_", "GITLAB_", "CIRCLE_", "BUILDKITE_", "CI_JOB_")
_SETTINGS = (*_SERVICES, "STOREPLAN_", "NO_COLOR", "FORCE_COLOR", *_RUNNER)
_KEPT = ("STOREPLAN_REQUIRE_", VARIABLE, clock.VARIABLE, clock.START_VARIABLE)


def pytest_addoption(parser):
    parser.addoption("--every-write", action="store_true", help="inject each fault at every sort of write")
    parser.addoption("--every-value", action="store_true", help="make each state and enum value unknown in turn")
    parser.addoption("--model-examples", type=int, default=4, help="how many histories the model test tries")
    parser.addoption("--model-seed", type=int, default=0, help="which ones")
    parser.addoption("--crash-points", type=int, default=16, help="how many crash points to try; 0 is all")
    parser.addoption("--runner-crash-points", type=int, default=2, help="the same for the sweep with old state and lag")
    parser.addoption("--crash-part", default="1/1", help="which share of that sweep, such as 2/3")
    parser.addoption("--crash-seed", type=int, default=0, help="which ones, and which of them lose the state")
    parser.addoption("--crash-match", default="", help="only those whose name matches this regular expression")
    parser.addoption("--postgres", action="store_true", help="keep the state of every `world` in PostgreSQL")
    parser.addoption("--readings", type=readings.named, default={}, help=readings.HELP)
    parser.addoption("--today", type=datetime.fromisoformat, help="run the tests as if at this day or time, in UTC")


def pytest_configure(config):
    folder = tempfile.TemporaryDirectory()
    config.add_cleanup(folder.cleanup)
    start = config.getoption("today")
    clock.begin(Path(folder.name) / "clock", start and start.replace(tzinfo=UTC))
    # Python's default of 700 has the collector walk all tests and API descriptions again and again. The real
    # command raises it too, in `main`, which a command that runs in this process skips.
    gc.set_threshold(100_000, 5, 5)


def pytest_collection_finish():
    gc.freeze()  # What exists by now lasts for the whole run, so the collector need never look at it.


@pytest.fixture(scope="session")
def shared_sandbox(tmp_path_factory):
    with Sandbox.start(tmp_path_factory.mktemp("sandbox")) as sandbox:
        yield sandbox


@pytest.fixture(scope="session")
def postgres_server():
    with postgres.running() as server:
        yield server


@pytest.fixture(autouse=True)
def no_real_credentials(monkeypatch):
    """Whatever the developer's shell holds, a test reaches only the sandbox that it was given."""
    for name in list(os.environ):
        if name.startswith(_SETTINGS) and not name.startswith(_KEPT):
            monkeypatch.delenv(name)
    # A store that keeps failing gets as many tries as by default, with pauses that are so much shorter.
    monkeypatch.setenv("STOREPLAN_PATIENCE", "0.3")


@pytest.fixture(autouse=True)
def no_earlier_secrets(monkeypatch):
    """Tests share a process, so one's password `old` would be cut out of the next one's `told`."""
    monkeypatch.setattr(redaction, "_secrets", set())


@pytest.fixture
def world(shared_sandbox, tmp_path, request, monkeypatch):
    """A checkout, and a sandbox on which `com.example.tide` is live."""
    shared_sandbox.readings = readings.of(request.node)
    monkeypatch.setenv(clock.VARIABLE, shared_sandbox.env[clock.VARIABLE])
    world = World(shared_sandbox, tmp_path / "checkout")
    if request.config.getoption("postgres") or request.node.get_closest_marker("postgres"):
        world.database = request.getfixturevalue("postgres_server")
    world.reset()
    return world
