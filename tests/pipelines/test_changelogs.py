"""A pull request cannot know which changelog a build gets. The job that has the binary must still send it."""

import pytest

from releases import play_desk
from releases.test_release_notes import SUPPLY, changelogs, entry, on_play
from support.world import APP

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("code", "sent"), [(5, "Of 5"), (7, "Fixes")])
def test_the_changelog_is_chosen_in_the_job_that_has_the_binary(hosted, code, sent):
    world = hosted.world
    world.write({"play": {"package": APP}})
    hosted.start()
    changelogs(world, code5="Of 5", code6="Secret", default="Fixes")
    world.write({**SUPPLY, "releases": {"2.0": {"play": entry("app.aab")}}})
    hosted.build = lambda machine: play_desk.build(machine, code, "2.0")
    hosted.merge(hosted.reviewed("publish"))
    hosted.job("apply").expect(0)
    assert on_play(world) == {"2.0": {"en-US": sent}}
