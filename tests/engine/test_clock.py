"""Plans, flows and events go by the sandbox's clock while one is in use."""

from datetime import UTC, datetime

import pytest

from storeplan.api import BadInput
from storeplan.workflows.check import check
from storeplan.workflows.options import Options, Watcher
from storeplan.workflows.project import Project
from support import clock
from support.world import APP

DAY = 86400
ELSEWHERE = {"STOREPLAN_CLOCK": None}


def release_in(world, days):
    when = f"{clock.today(days)}T12:00Z"
    world.write({"apple": {"bundle_id": APP}, "version": "2.0", "releases": {"2.0": {"apple": {"release": when}}}})


def test_a_plan_follows_a_served_sandbox(world):
    release_in(world, 5)
    assert "has passed" not in world.run("plan").expect(0).out
    world.store.advance(7 * DAY)
    assert "has passed" in world.run("plan").expect(0).out


def test_a_plan_follows_the_sandbox_of_its_folder_and_no_other(world):
    release_in(world, 5)
    world.store.advance(7 * DAY)
    assert "has passed" not in world.run("plan", "--sandbox").expect(0).out
    world.run("sandbox", "advance", 7 * DAY).expect(0)
    assert "has passed" in world.run("plan", "--sandbox", env=ELSEWHERE).expect(0).out


def test_a_new_sandbox_can_start_on_another_day(world):
    release_in(world, 5)
    ran = world.run("plan", "--sandbox", env={"STOREPLAN_SANDBOX_START": str(clock.today(7))})
    assert "has passed" in ran.expect(0).out


def test_a_start_that_is_no_time_is_named(world):
    release_in(world, 5)
    ran = world.run("plan", "--sandbox", env={"STOREPLAN_SANDBOX_START": "1.2.2027"})
    assert "cannot start at '1.2.2027'" in ran.expect(2).err


def test_a_moved_clock_is_never_used_with_a_real_store(world):
    release_in(world, 5)
    world.store.advance(DAY)
    options = Options(world.folder)
    _, targets = check(options, Watcher())
    project = Project(world.folder, targets, options, Watcher(), world.env | {"STOREPLAN_APPLE_URL": ""})
    with pytest.raises(BadInput) as refusal:
        project.service(targets[0], writing=False)  # This sends nothing.
    assert "the real App Store" in refusal.value.diagnostics[0].message


def test_a_clock_that_is_gone_is_named(world):
    release_in(world, 5)
    ran = world.run("plan", env={"STOREPLAN_CLOCK": str(world.folder / "gone")})
    assert "clock cannot be read" in ran.expect(2).err


@pytest.mark.parametrize(
    ("asked", "begins"),
    [("01-05T12:00", "01-05T12:00"), ("01-05T23:30", "01-06T00:30"), ("01-05T07:59", "01-05T08:59")],
)
def test_tests_do_not_begin_just_before_a_stores_midnight(asked, begins):
    def at(text):
        return datetime.fromisoformat(f"2027-{text}").replace(tzinfo=UTC)

    assert clock.clear_of_midnight(at(asked)) == at(begins)
