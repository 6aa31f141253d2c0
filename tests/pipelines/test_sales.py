"""A sale is merged once. Whatever the App Store cannot schedule at that time, `finish` sends when it can."""

import pytest

from products.apple_shelf import applied, write
from products.test_apple_sales import DAY, PRO, TRIAL, half, offered

pytestmark = pytest.mark.slow


def test_finish_schedules_each_offer_in_its_turn_where_apple_takes_one_at_a_time(hosted):
    world = hosted.world
    world.store.configure(future_intro_offers="one")
    applied(world, PRO | TRIAL, state="APPROVED")
    hosted.start()
    hosted.job("apply").expect(0)
    write(world, PRO | TRIAL | {"sales": half(30, 34)["sales"] | half(40, 44, name="summer")["sales"]})
    hosted.merge(hosted.reviewed("price"))
    assert "Left for the finish job" in hosted.job("apply").expect(0).text
    world.check_traffic()
    hosted.job("finish").expect(0)
    assert world.store.writes() == []
    # On each of these days one offer begins, which makes room for the next.
    for days, today, days_left, following in ((30, 14.99, 4, "trial"), (4, "trial", 6, 14.99), (6, 14.99, 4, "trial")):
        world.store.advance(days * DAY)
        assert offered(world, "USA", 0, days_left) == [today, None]
        hosted.job("finish").expect(0)
        assert offered(world, "USA", 0, days_left) == [today, following]
    assert "Nothing is waiting" in hosted.job("finish").expect(0).text
