"""The same events for the App Store, TestFlight and Google Play, each of them once."""

import json
import shutil

import pytest
import yaml

from releases import play_desk, test_testflight
from releases.ladder_desk import PUBLISH, in_console
from rules.rulebook import PLAY, append, declare, rule, tamper, written
from support import apple_release
from support.sandbox_releases import apple_review, beta_review, play_review
from support.world import APP

MILESTONES = [f"release.{each}" for each in ("rejected", "approved", "live", "halted")]
RULES = [
    rule(append("{{ event.name }} {{ event.attrs.channel }} {{ event.attrs.build }}"), on=MILESTONES),
    rule(
        append("{{ event.attrs.version }} was rejected.", path="page.log"),
        name="page-on-rejection",
        on="review.changed",
        when='event.attrs.state == "REJECTED"',
    ),
    rule(append("{{ event.attrs.state }}", path="states.log"), name="states", on="review.changed"),
]


def apply_with_rules(world):
    path = world.folder / "storeplan.yaml"
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | {"rules": RULES}))
    world.apply(*PUBLISH).expect(0)


class Play:
    channel = "play"

    def submit(self, world, build):
        world.store.configure(play_review_holds=True)
        play_desk.build(world, build)
        play_desk.release(world)
        apply_with_rules(world)
        play_review(world.store, APP, "submit")

    def judge(self, world, verdict):
        play_review(world.store, APP, verdict)


class AppStore:
    channel = "app_store"

    def submit(self, world, build):
        apple_release.ipa(world, build=build)
        apple_release.write_complete(world, {"2.0": apple_release.SHIP | {"phased": True}})
        apply_with_rules(world)

    def judge(self, world, verdict):
        apple_review(world.store, APP, verdict)


class Beta:
    channel = "testflight"

    def submit(self, world, build):
        test_testflight.builds(world, build)
        test_testflight.write(world, {"Beta": {}}, {"groups": ["Beta"], "submit": True}, build=str(build))
        apply_with_rules(world)

    def judge(self, world, verdict):
        beta_review(world.store, APP, verdict)


CHANNELS = pytest.mark.parametrize("store", [Play(), AppStore(), Beta()], ids=lambda each: each.channel)


def news(world):
    world.run("status").expect(0)
    world.run("status").expect(0)
    return written(world)


@CHANNELS
def test_each_verdict_fires_once_though_no_look_saw_the_review(world, store):
    for build, verdict in ((7, "reject"), (8, "reject"), (9, "approve")):
        store.submit(world, build)
        store.judge(world, verdict)
        news(world)
    expected = (("rejected", 7), ("rejected", 8), ("approved", 9), ("live", 9))
    assert written(world) == [f"release.{name} {store.channel} {build}" for name, build in expected]


@pytest.fixture
def only_review_changed(monkeypatch):
    monkeypatch.setitem(globals(), "RULES", RULES[1:])


@CHANNELS
@pytest.mark.usefixtures("only_review_changed")
def test_one_rule_hears_each_rejection_in_every_store(world, store):
    for build in (7, 8):
        store.submit(world, build)
        store.judge(world, "reject")
        news(world)
    assert len(written(world, "page.log")) == 2


@pytest.mark.parametrize("store", [Play(), AppStore()], ids=lambda each: each.channel)
@pytest.mark.usefixtures("only_review_changed")
def test_a_review_that_began_and_ended_between_two_looks_is_released(world, store):
    store.submit(world, 7)
    store.judge(world, "approve")
    news(world)
    assert written(world, "states.log") == ["RELEASED"]


@pytest.mark.parametrize("store", [Play(), AppStore()], ids=lambda each: each.channel)
def test_each_halt_fires_once_also_if_it_was_resumed_before_anyone_looked(world, store):
    store.submit(world, 7)
    store.judge(world, "approve")
    world.store.configure(play_review_holds=False)
    before = len(news(world))
    for commands in (["halt"], ["resume"], ["halt", "resume"]):
        for command in commands:
            world.run(command, "--yes").expect(0)
        news(world)
    assert written(world)[before:] == [f"release.halted {store.channel} 7"] * 2


def test_the_same_build_can_be_rejected_twice(world):
    AppStore().submit(world, 7)
    for _ in range(2):
        apple_review(world.store, APP, "reject")
        news(world)
        world.store.advance(60)
        world.run("resubmit", "--yes").expect(0)
    assert written(world) == ["release.rejected app_store 7"] * 2


def test_a_new_build_on_a_rejected_version_is_no_new_rejection(world):
    AppStore().submit(world, 7)
    apple_review(world.store, APP, "reject")
    news(world)
    world.store.advance(60)
    apple_release.ipa(world, build=8)
    apple_release.write_complete(world, {"2.0": {"ipa": "build/app.ipa"}})
    apply_with_rules(world)
    assert (news(world), len(written(world, "page.log"))) == (["release.rejected app_store 7"], 1)


def test_approved_and_live_are_apart_under_managed_publishing(world):
    world.store.configure(play_managed_publishing=True)
    Play().submit(world, 7)
    play_review(world.store, APP, "approve")
    assert news(world) == ["release.approved play 7"]
    play_review(world.store, APP, "publish")
    assert news(world) == ["release.approved play 7", "release.live play 7"]


def test_nothing_is_announced_again_after_a_rename_an_unread_look_or_lost_state(world):
    Play().submit(world, 412)
    play_review(world.store, APP, "approve")
    before = news(world)
    in_console(world, 0.2, name="Spring update")
    assert news(world) == before
    for lost in (False, True):
        if lost:
            shutil.rmtree(world.folder / ".storeplan")
        world.store.fault("status", path="/releases$", status=403)
        assert news(world) == before


def test_what_the_first_release_noted_of_a_review_is_no_news(world):
    Play().submit(world, 412)
    play_review(world.store, APP, "reject")
    news(world)
    noted = {"part": "production", "version": "2.10", "state": "NOT_APPROVED", "text": "rejected", "attention": True}
    tamper(world, "DELETE FROM memory WHERE key LIKE '%news %'")
    tamper(world, f"UPDATE memory SET value = '{json.dumps({'production 2.10': noted})}' WHERE key LIKE '%:review %'")
    news(world)
    play_review(world.store, APP, "approve")
    news(world)
    assert written(world, "states.log") == ["REJECTED", "RELEASED"]


@pytest.mark.parametrize(
    ("on", "when", "said", "code"),
    [
        ("review.changed", 'event.attrs.state == "NOT_APPROVED"', "Write `REJECTED`", 0),
        ("review.changed", '"REJECTD" == event.attrs.previous', "Did you mean `REJECTED`?", 0),
        ("rollout.changed", 'event.attrs.state in ["halted", "PAUSED"]', "Write `halted`", 0),
        ("rollout.changed", 'event.attrs.state is eq("ACTIVE")', "Write `inProgress`", 0),
        ("release.live", 'event.attrs.channel != "appstore"', "Did you mean `app_store`?", 2),
    ],
)
def test_a_state_that_never_occurs_is_found_offline(world, on, when, said, code):
    declare(world, rule(append("x"), on=on, when=when))
    assert said in world.run("validate").expect(code).text
    declare(world, rule(append(f"{{% if {when} %}}x{{% endif %}}"), on=on))
    assert said in world.run("validate").expect(code).text


def add_rules(world, *rules):
    path = world.folder / "storeplan.yaml"
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | {"rules": [*RULES, *rules]}))


def on_word(attribute, word):
    line = append("{{ event.attrs.previous }} to {{ event.attrs.state }}", path=f"{attribute}.log")
    return rule(line, name=attribute, on="review.changed", when=f'event.attrs.{attribute} == "{word}"')


def test_a_stored_rule_that_names_a_stores_own_state_goes_on_firing(world):
    Play().submit(world, 412)
    add_rules(world, on_word("state", "NOT_APPROVED"), on_word("previous", "NOT_APPROVED"))
    assert "Write `REJECTED`" in world.run("plan").expect(0).err
    news(world)
    for verdict in ("reject", "approve"):
        play_review(world.store, APP, verdict)
        news(world)
    assert written(world, "state.log") == ["IN_REVIEW to NOT_APPROVED"]
    assert written(world, "previous.log") == ["NOT_APPROVED to RELEASED"]
    assert written(world, "states.log")[-2:] == ["REJECTED", "RELEASED"]


def test_such_a_rule_fires_for_its_own_word_alone_also_where_the_shared_state_stays(world):
    AppStore().submit(world, 7)
    add_rules(world, on_word("state", "METADATA_REJECTED"))
    apple_review(world.store, APP, "reject")
    news(world)
    assert (written(world, "state.log"), written(world, "states.log")) == ([], ["REJECTED"])
    tamper(
        world,
        """UPDATE memory SET value = replace(value, 'store_state": "REJECTED', 'store_state": "INVALID_BINARY')""",
    )
    add_rules(world, on_word("state", "METADATA_REJECTED"), on_word("previous", "INVALID_BINARY"))
    news(world)
    news(world)
    assert written(world, "previous.log") == ["INVALID_BINARY to REJECTED"]
    assert (written(world, "state.log"), written(world, "states.log")) == ([], ["REJECTED"])


def test_a_stores_own_state_can_still_be_asked_for(world):
    declare(world, rule(append("x"), on="review.changed", when='event.attrs.store_state == "NOT_APPROVED"'))
    world.run("validate").expect(0)


@pytest.mark.parametrize(
    ("wait", "said"),
    [
        ({"topic": "rollout", "facts": {"state": "inprogress"}}, "Did you mean `inProgress`?"),
        ({"topic": "review", "facts": {"state": ["IN_REVIEW", "PENDING_DEVELOPER_RELEASE"]}}, "is never"),
        ({"topic": "beta_review"}, "has no topic"),
        ({"topic": "vitals"}, "has `halt_if`"),
    ],
)
def test_a_wait_that_could_never_end_is_found_offline(world, wait, said):
    world.write(PLAY, flows={"ship": [{"name": "one", "wait": {"at": "tide/play", **wait}}]})
    # The first release took all of these but `vitals`, so they must not stop a plan.
    assert said in world.run("validate").expect(2 if wait["topic"] == "vitals" else 0).text
