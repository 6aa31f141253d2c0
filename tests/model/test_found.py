"""Short histories that once broke a guarantee."""

import pytest

from engine.test_locks import hanging
from listings.shop import APPLE, PLAY, on_play
from model.facts import Key, Truth
from products.apple_shelf import ALLOW, amounts, applied, subscription, write
from products.play_shop import TEXT
from releases.play_desk import on_track, rolling_out
from support import apple_release
from support.world import APP

KEEP = {"existing_subscribers": "keep"}


def priced(world, amount):
    write(world, {**KEEP, "price": f"{amount} USD"})


def killed(world, method, path, skip=0, effect="hang_before", flags=ALLOW):
    world.store.fault(effect, method=method, path=path, skip=skip, times=None)
    world.killed_at_fault("apply", "--yes", *flags)
    world.store.clear_requests()  # The kill can cut one off in mid-body.


def coming(world):
    return amounts(each for each in subscription(world)["prices"] if each["startDate"])


@pytest.mark.slow
@pytest.mark.parametrize("knowing", ["state", "git"])
def test_a_third_price_after_a_killed_repricing_needs_no_overwrite(world, knowing):
    applied(world, KEEP, state="APPROVED")
    base = world.commit()
    priced(world, 44.99)
    world.commit()
    killed(world, "POST", "subscriptionPrices", 9)
    priced(world, 49.99)
    world.commit()
    runner, flags = (world, ()) if knowing == "state" else (world.git_clone(), ("--base", base))
    runner.apply(*ALLOW, *flags).expect(0)
    assert (len(coming(world)), str(coming(world)["USA"]), str(coming(world)["ECU"])) == (175, "49.99", "49.99")


@pytest.mark.slow
@pytest.mark.parametrize(("amount", "saved"), [("49.99", False), ("54.99", False), ("44.99", False), ("49.99", True)])
def test_a_kill_between_taking_a_price_back_and_scheduling_the_next_needs_no_overwrite(world, amount, saved):
    applied(world, KEEP, state="APPROVED")
    applied(world, {**KEEP, "price": "44.99 USD"})
    priced(world, 49.99)
    world.run("plan", "--out", file := world.folder / "plan.json").expect(0)
    killed(world, "POST", "subscriptionPrices", 9)
    assert len(coming(world)) < 175
    priced(world, amount)
    (world.clone().apply(*ALLOW, "--plan", file) if saved else world.apply(*ALLOW)).expect(0)
    assert (len(coming(world)), str(coming(world)["USA"]), str(coming(world)["ECU"])) == (175, amount, amount)


@pytest.mark.slow
@pytest.mark.parametrize("knowing", ["state", "git", "nothing"])
def test_a_price_that_is_restored_after_a_killed_revert_is_scheduled_everywhere(world, knowing):
    applied(world, KEEP, state="APPROVED")
    applied(world, {**KEEP, "price": "44.99 USD"})
    whole, base = coming(world), world.commit()
    priced(world, 39.99)
    world.commit()
    killed(world, "DELETE", "subscriptionPrices", 9)
    assert 0 < len(coming(world)) < 175
    priced(world, 44.99)
    world.commit()
    runner = world if knowing == "state" else world.git_clone()
    said = runner.apply(*ALLOW, *(("--base", base) if knowing == "git" else ())).expect(0).out
    if knowing == "nothing":
        assert "has not followed the base price" in said and world.store.writes() == []
        runner.apply("--allow", "price,overwrite", "--reconvert").expect(0)
    assert coming(world) == whole
    world.assert_settled()


@pytest.mark.slow
@pytest.mark.parametrize("store", ["apple", "play"])
def test_a_price_set_by_hand_stays_someone_elses_however_many_applies_carry_it_along(world, store):
    def declare(checkout, **prices):
        product = {"type": "subscription", "group": "Pro", "period": "P1Y", "locales": TEXT, **KEEP, **prices}
        checkout.write({store: APPLE if store == "apple" else PLAY, "products": {"pro": product}})

    def german():
        return Truth(world.store).get(Key(f"{store}/product/pro/price", "prices", "DE"))

    declare(world, price="4.99 USD")
    world.apply(*ALLOW).expect(0)
    declare(colleague := world.beside(), prices={"DE": "5 EUR"})
    colleague.apply("--allow", "price,overwrite").expect(0)
    for own in ({}, {"prices": {"CA": "6.99 CAD"}}, {}):
        declare(world, price="4.99 USD", **own)
        world.apply(*ALLOW).expect(0)
    declare(world, price="5.99 USD")
    assert "overwrite" in world.apply(*ALLOW).expect(3).out
    assert german() == 5
    world.apply("--allow", "price,overwrite").expect(0)
    assert german() != 5
    # A base price that another checkout applied brings its conversions with it.
    declare(colleague, price="6.99 USD")
    colleague.apply("--allow", "price,overwrite").expect(0)
    for amount in ("6.99", "7.99"):
        declare(world, price=f"{amount} USD")
        world.apply(*ALLOW).expect(0)


@pytest.mark.slow
def test_an_upload_that_a_killed_run_reserved_behind_lagging_lists_is_not_left_over(world):
    apple_release.ipa(world)
    apple_release.write(world, {"2.0": {"ipa": "build/app.ipa"}})
    world.store.configure(list_lag=1.5)
    killed(world, "POST", "buildUploads$", effect="hang_after", flags=("--only", "*/build/*"))
    # The upload outlasts the lag, as one of a real size does.
    world.store.fault("status", method="PATCH", path="buildUploadFiles", status=429, retry_after=2)
    world.clone().apply("--only", "*/build/*").expect(0)
    assert [each["state"] for each in apple_release.truth(world)["uploads"]] == ["COMPLETE"]


@pytest.mark.parametrize(
    "rest", ["include: [more.yaml]", "include: [gone.yaml]", "  surf: {play: {pakage: a.b}}", "  surf: 3"]
)
def test_a_decision_does_not_guess_while_an_error_may_hide_another_app(world, rest):
    rolling_out(world, 0.2)
    (world.folder / "storeplan.yaml").write_text(f"format: 1\napps:\n  tide:\n    play: {{package: {APP}}}\n{rest}\n")
    (world.folder / "more.yaml").write_text("apps: {surf: {play: {package: com.example.surf}")
    assert "`--only tide`" in world.run("halt", "--yes").expect(2).err
    assert world.store.requests() == []
    world.run("halt", "--yes", "--only", "tide/play").expect(0)
    assert on_track(world)["411"] == "halted 0.2"


def test_a_locked_store_is_told_once(world):
    on_play(world, description="Tides")
    with hanging(world, method="PUT"):
        assert world.clone().apply().expect(5).text.count("is locked by") == 1
