"""`halt_if`: over a limit it halts and says why, and in any doubt it waits."""

import pytest

from releases.ladder_desk import DAY, LIMITS, PUBLISH, after, app_with, ladder, rates, reach, started
from releases.play_desk import build, newest
from rules.rulebook import act, append, rule, written
from support import apple_release
from support.sandbox_messages import texts
from support.sandbox_releases import apple_review
from support.world import APP

TELL = {"rules": [rule(act("slack.send_message", text="{{ event.attrs.text }}"), on="release.halted")]}


def vitals(world):
    (report,) = world.run("status", "--format", "json").expect(0).json["status"]
    return next(each["facts"] for each in report["standings"] if each["topic"] == "vitals")


def test_a_healthy_build_climbs_and_another_builds_rates_do_not_count(world):
    world.store.configure(page_size=2)
    started(world, halt_if=LIMITS, retain=[1])
    rates(world, crash_rate=0.01, anr_rate=0.004)
    rates(world, 1, crash_rate=0.5)
    after(world, DAY)
    assert reach(world, "1,412") == "inProgress 0.2"
    facts = vitals(world)
    assert [facts[name] for name in ("state", "crash_rate", "anr_rate", "users")] == ["healthy", 1, 0.4, 5000]


@pytest.mark.parametrize(
    ("figures", "said"), [({"crash_rate": 0.023}, "crash rate was 2.3%"), ({"anr_rate": 0.005}, "ANR rate was 0.5%")]
)
def test_over_a_limit_it_halts_without_waiting_for_the_rung_and_says_why_once(world, figures, said):
    started(world, TELL, halt_if=LIMITS)
    rates(world, **figures)
    assert (vitals(world)["state"], reach(world)) == ("over_limit", "inProgress 0.05")
    assert said in world.apply().expect(3).out
    assert after(world, 2 * DAY, code=3) == "halted 0.05"
    (message,) = texts(world.store, "slack")
    assert said in message and "5,000 users" in message


def test_doctor_tries_the_reporting_api_for_an_app_with_limits(world):
    world.store.configure(play_reporting_enabled=False)
    ladder(world)
    assert "Reporting API" not in world.run("doctor").expect(0).out
    ladder(world, halt_if=LIMITS)
    assert "is enabled apart" in world.run("doctor").expect(1).out
    world.store.configure(play_reporting_enabled=True)
    assert "ok     tide/play, Reporting API" in world.run("doctor").expect(0).out


def test_the_event_has_the_figures(world):
    said = append("{{ event.attrs.version }} {{ event.attrs.crash_rate }} {{ event.attrs.users }}")
    started(world, {"rules": [rule(said, on="release.halted")]}, halt_if=LIMITS)
    rates(world, crash_rate=0.023, users=1200)
    after(world, 0, code=3)
    assert written(world) == ["2.10 2.3 1200"]


@pytest.mark.usual_readings("play_vitals_by_hour")
def test_the_last_hours_halt_before_a_whole_day_is_in(world):
    started(world, halt_if=LIMITS)
    rates(world)
    rates(world, crash_rate=0.2, hours=6)
    assert after(world, 0, code=3) == "halted 0.05"


def test_days_alone_will_do_where_hours_are_refused(world):
    world.store.configure(play_vitals_by_hour=False, play_vitals_code_field="stringValue")
    started(world, halt_if=LIMITS)
    rates(world)
    assert after(world, DAY) == "inProgress 0.2"
    rates(world, crash_rate=0.02)
    assert after(world, 0, code=3) == "halted 0.2"


@pytest.mark.parametrize(
    ("state", "figures", "settings"),
    [
        ("no_data", None, {}),
        ("too_few_users", {"users": 40}, {}),
        ("too_few_users", {"users": 40, "crash_rate": 0.05}, {}),
        ("stale", {}, {"play_vitals_stall_seconds": 5 * DAY}),
        ("stale", {"crash_rate": 0.05}, {"play_vitals_stall_seconds": 5 * DAY}),
        ("unreadable", {}, {"play_reporting_enabled": False}),
    ],
)
def test_in_doubt_it_neither_widens_nor_halts(world, state, figures, settings):
    started(world, halt_if=LIMITS)
    if figures is not None:
        rates(world, **figures)
    world.store.configure(**settings)
    assert after(world, 2 * DAY, *PUBLISH) == "inProgress 0.05"
    assert "`halt_if` keeps 2.10 from widening" in world.run("plan").expect(0).out
    assert vitals(world)["state"] == state
    world.store.configure(play_vitals_stall_seconds=0, play_reporting_enabled=True)
    rates(world)
    assert after(world, 0) == "inProgress 0.2"


@pytest.mark.parametrize("fault", [{"status": 500, "path": ":query"}, {"status": 403, "path": "anrRateMetricSet"}])
def test_one_failed_read_of_the_rates_holds_the_rung(world, fault):
    started(world, halt_if=LIMITS)
    rates(world)
    world.store.fault("status", times=None, **fault)
    assert after(world, DAY) == "inProgress 0.05"


def test_it_guards_a_share_that_is_widened_by_hand(world):
    started(world, rollout="10%", soak=None, halt_if=LIMITS)
    ladder(world, rollout="100%", soak=None, halt_if=LIMITS)
    assert after(world, 0, *PUBLISH, code=3) == "inProgress 0.1"
    rates(world)
    assert after(world, 0, *PUBLISH) == "completed"


def test_it_halts_though_the_apply_lacks_an_approval_and_the_file_is_another_build(world):
    started(world, halt_if=LIMITS)
    rates(world, crash_rate=0.05)
    build(world, 413)
    world.apply().expect(3, 4)
    assert reach(world) == "halted 0.05"


def test_a_halt_that_a_review_keeps_out_fails_and_is_tried_again(world):
    started(world, TELL, halt_if=LIMITS)
    rates(world, crash_rate=0.05)
    world.store.set_play_review(APP, "in_review")
    assert "could not be halted" in world.apply().expect(1).out
    assert (reach(world), texts(world.store, "slack")) == ("inProgress 0.05", [])
    world.store.set_play_review(APP, "none")
    assert after(world, 0, code=3) == "halted 0.05"
    assert world.store.play(APP)["reviews_cancelled"] == 0


def test_a_kill_after_the_halt_loses_no_event(world):
    started(world, TELL, halt_if=LIMITS)
    rates(world, crash_rate=0.05)
    world.store.fault("hang_after", path=":commit")
    world.killed_at_fault("apply", "--yes")
    assert after(world, 0, code=3) == after(world, 0, code=3) == "halted 0.05"
    assert ["crash rate was 5%" in each for each in texts(world.store, "slack")] == [True]


@pytest.mark.parametrize(
    ("version", "pause", "state"), [("2.0", True, "PAUSED"), ("2.1", True, "ACTIVE"), ("2.0", False, "ACTIVE")]
)
def test_it_can_pause_the_same_version_on_the_app_store(world, version, pause, state):
    def phase():
        return apple_release.version(world)["phasedRelease"]["phasedReleaseState"]

    apple_release.submitted(world, phased=True)
    apple_review(world.store, APP, "approve")
    build(world, version=version)
    world.write(app_with(version, halt_if=LIMITS | {"pause_app_store": pause}) | {"apple": {"bundle_id": APP}})
    world.apply(*PUBLISH).expect(0)
    rates(world, crash_rate=0.05)
    assert (after(world, 0, "--only", "tide/play", code=3), phase()) == ("halted 0.05", state)
    world.run("resume", "--yes", "--only", "tide/apple").expect(0)
    assert (after(world, 0, code=3), phase()) == ("halted 0.05", "ACTIVE")


def test_without_limits_the_reporting_api_is_never_asked(world):
    started(world)
    after(world, DAY)
    world.run("status").expect(0)
    assert [each for each in world.store.requests() if each["service"] == "reporting"] == []


@pytest.mark.parametrize("countries", [None, ["NZ", "DE"]])
def test_more_countries_wait_for_the_figures_as_a_rung_does(world, countries):
    def write(countries):
        app = app_with(halt_if=LIMITS)
        app["releases"]["2.10"]["play"]["countries"] = countries
        world.write(app)

    started(world, halt_if=LIMITS, countries=["NZ", "IE"])
    write(["NZ"])
    world.apply(*PUBLISH).expect(0)
    write(countries)
    assert "no figures for it yet" in world.apply(*PUBLISH).expect(3).out
    assert newest(world)["countryTargeting"] == {"countries": ["NZ"]}
    rates(world)
    world.apply(*PUBLISH).expect(0)
    assert newest(world).get("countryTargeting") == (countries and {"countries": sorted(countries)})
