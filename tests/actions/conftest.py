import pytest

from actions.desk import Desk, Receiver
from support import wordpress


@pytest.fixture(scope="session")
def shared_wordpress():
    with wordpress.running() as site:
        yield site


@pytest.fixture
def desk(world):
    desk = Desk(world)
    yield desk
    desk.check_secrets()


@pytest.fixture
def site(shared_wordpress, desk):
    """The real WordPress, with no posts."""
    shared_wordpress.reset()
    desk.world.extra_env |= shared_wordpress.env()
    return shared_wordpress


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server
