"""Transparency in Google Play's screenshots."""

from support.media import png
from support.world import APP


def test_a_phone_screenshot_with_alpha_is_sent(world):
    png(world.folder / "a.png", (400, 800), alpha=True)
    world.write({"play": {"package": APP}, "listing": {"locales": {"en-US": {"screenshots": {"phone": "a.png"}}}}})
    world.apply("--allow", "overwrite,delete").expect(0)
    assert len(world.store.play(APP)["images"]["en-US"]["phoneScreenshots"]) == 1
    world.assert_settled()
