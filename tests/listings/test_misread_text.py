"""Text that is probably not what its author meant reaches no store."""

import pytest

from listings import shop

HEAD = (
    "format: 1\napps:\n  tide:\n    version: 1.1\n    apple: {bundle_id: com.example.tide}\n    values: {brand: Tide}\n"
)
LISTING = "    listing:\n      locales:\n        en-US:\n          subtitle: ${brand}\n          description:%s\n"


@pytest.mark.parametrize(
    ("written", "read_as", "code"),
    [
        (" The #1 tide app", "The", "cut-by-comment"),
        ("\n            The #1 tide app", "The", "cut-by-comment"),
        (" Try {{ brand }}", None, "bad-placeholder"),
    ],
)
def test_it_warns_offline_and_stops_the_write(world, written, read_as, code):
    manifest = world.folder / "storeplan.yaml"
    manifest.write_text(HEAD + LISTING % written)
    assert f"warning[{code}]" in world.run("validate").expect(0).text
    assert f"error[{code}]" in world.apply().expect(2).text
    assert world.sent() == []
    if read_as:
        # A manifest whose text the store has already goes on working.
        manifest.write_text(HEAD + LISTING % f" {read_as}")
        world.apply().expect(0)
        manifest.write_text(HEAD + LISTING % written)
        world.assert_settled()
        assert shop.text(world)["description"] == read_as
