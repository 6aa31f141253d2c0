"""An app that has never had a price or an availability, for which Apple shows placeholders."""

import pytest

from products.apple_shelf import ALLOW, amounts, truth, write
from support.world import APP


@pytest.mark.parametrize("availability", ["absent", "placeholder"])
def test_a_never_priced_app_is_pulled_planned_and_priced(world, availability):
    world.reset(new=True)
    world.store.configure(unset_app_availability=availability)
    other = world.beside()
    other.run("pull", "--bundle-id", APP).expect(0)
    assert other.plan()["changes"] == []
    write(world, apple={"price": "2.99 USD", "territories": ["US", "DE"]})
    assert [each["action"] for each in world.plan()["changes"]] == ["create", "create"]
    world.store.fault("lose_before", method="POST", path="appAvailabilities")
    world.apply(*ALLOW).expect(0)
    assert {place: str(amount) for place, amount in amounts(truth(world)["priceSchedule"]["prices"]).items()} == {
        "USA": "2.99"
    }
    assert truth(world)["availability"]["territories"] == ["DEU", "USA"]
    world.assert_settled()


def test_another_404_is_not_taken_for_an_app_with_no_price(world):
    write(world, apple={"price": "2.99 USD"})
    world.store.fault("status", path="manualPrices$", status=404, times=None)
    world.apply(*ALLOW).expect(1)
    assert world.store.writes() == []
