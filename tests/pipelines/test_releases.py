"""Releases through the generated workflows' own steps: no `--allow`, and a binary only in the job that applies."""

import pytest
import yaml

from releases import play_desk
from releases.play_desk import on_track
from support.apple_release import SHIP, ipa, products, submitted, truth, write_complete
from support.sandbox_releases import apple_review, play_review
from support.world import APP

pytestmark = pytest.mark.slow


def release(hosted, version, rollout, notes="Faster charts", apple=None, **app):
    world, build = hosted.world, int(version[0]) * 10
    write_complete(world, {version: SHIP | {"phased": True} | (apple or {})}, text={"release_notes": notes}, **app)
    app = yaml.safe_load((world.folder / "storeplan.yaml").read_text())["apps"]["tide"] | {"play": {"package": APP}}
    app["listing"]["locales"]["en-US"]["play"] = {"description": "Tides"}
    files = {"bundle": "app.aab", "mapping": "mapping.txt"}
    app["releases"][version]["play"] = {"track": "production", "rollout": rollout, **files}
    world.write(app)

    def binaries(machine):
        ipa(machine, version, build)
        play_desk.build(machine, build, version)
        (machine.folder / "mapping.txt").write_text(f"a -> b{build}:\n")

    hosted.build = binaries


def begin(hosted):
    hosted.world.write({"apple": {"bundle_id": APP}, "play": {"package": APP}})
    hosted.start()


def versions(world):
    return {each["versionString"]: (each["state"], each["build"]) for each in truth(world)["versions"][1:]}


def test_three_releases_in_a_row_with_one_halted(hosted):
    world, forge = hosted.world, hosted.forge
    begin(hosted)
    hosted.real = True

    release(hosted, "2.0", "100%")
    first = hosted.reviewed("publish", "overwrite")
    assert "`storeplan:publish`" in forge.comment(first) and "once the job has the binary" in forge.comment(first)
    assert truth(world)["uploads"] == [] and on_track(world) == {"1": "completed"}
    hosted.merge(first)
    hosted.job("apply").expect(0)
    assert on_track(world) == {"20": "completed"} and versions(world) == {"2.0": ("WAITING_FOR_REVIEW", "20")}

    # Merged while the last is in review, with the same notes. Its rollout is halted before it goes to Apple.
    world.store.configure(processing_seconds=600)
    release(hosted, "3.0", "20%")
    hosted.merge(hosted.reviewed("publish"), "merge")
    assert "Left for the finish job" in hosted.job("apply").expect(0).text
    hosted.job("drift").expect(0)
    assert forge.issues == []
    assert on_track(world) == {"20": "completed", "30": "inProgress 0.2"} and "3.0" not in versions(world)
    world.run("halt", "--yes", "--only", "tide/play").expect(0)
    apple_review(world.store, APP, "approve")
    world.store.advance(601)
    hosted.job("finish").expect(0)
    assert versions(world)["3.0"] == ("WAITING_FOR_REVIEW", "30")
    assert on_track(world) == {"20": "completed", "30": "halted 0.2"}
    apple_review(world.store, APP, "approve")

    world.store.configure(processing_seconds=0)
    release(hosted, "4.0", "100%", "No more crash")
    hosted.merge(hosted.reviewed("publish"), "rebase")
    assert "::warning" not in hosted.job("apply").expect(0).text
    assert on_track(world) == {"40": "completed"} and versions(world)["4.0"] == ("WAITING_FOR_REVIEW", "40")
    assert [truth(world)["counts"]["submissions"], len(truth(world)["uploads"])] == [3, 3]
    assert [play_desk.held(world)["counts"][each] for each in ("uploads", "symbol_uploads")] == [3, 3]
    world.assert_settled()


@pytest.mark.parametrize("hosted", ["gitlab"], indirect=True)
def test_a_release_through_gitlabs_jobs(hosted):
    world = hosted.world
    begin(hosted)
    hosted.real = True
    world.store.set_play_review(APP, "in_review")
    release(hosted, "2.0", "20%", apple={"non_exempt_encryption": False})
    hosted.merge(hosted.reviewed("publish", "overwrite"))
    assert f"--depth 1 https://github.com/team/storeplan.git {'1' * 40}" in hosted.job("apply").expect(0).text
    hosted.job("drift").expect(0)
    play_review(world.store, APP, "approve")
    hosted.job("apply").expect(0)
    assert "Nothing is waiting" in hosted.job("finish").expect(0).text
    assert on_track(world)["20"] == "inProgress 0.2" and versions(world) == {"2.0": ("WAITING_FOR_REVIEW", "20")}
    assert hosted.forge.issues == []


def test_a_missing_binary_is_red_and_its_approval_stands(hosted):
    begin(hosted)
    beta = {"testflight": {"groups": ["Crew"], "what_to_test": {"en-US": "Charts"}}}
    release(hosted, "2.0", "20%", apple=beta)
    app = yaml.safe_load((hosted.world.folder / "storeplan.yaml").read_text())["apps"]["tide"]
    app["apple"]["testflight"] = {"groups": {"Crew": {"internal": True}}}
    hosted.world.write(app)
    build, hosted.build = hosted.build, None
    hosted.merge(hosted.reviewed("publish", "overwrite"))
    assert "Build or download it in the apply job" in hosted.job("apply").expect(4).text
    hosted.job("finish").expect(0)
    hosted.build = build
    hosted.job("apply").expect(0)
    assert on_track(hosted.world)["20"] == "inProgress 0.2"
    assert [each["groups"] for each in truth(hosted.world)["builds"]] == [["Crew"]]


def test_an_approved_widening_does_not_outlive_a_halt(hosted):
    world = hosted.world
    play_desk.build(world)
    play_desk.release(world, "20%")
    play_desk.ship(world)
    (world.folder / "app.aab").unlink()
    hosted.start()
    play_desk.release(world, "50%")
    hosted.merge(hosted.reviewed("publish"))
    world.store.set_play_review(APP, "in_review")
    hosted.job("apply").expect(0)
    world.run("halt", "--yes", "--cancel-review").expect(0)
    hosted.job("finish").expect(0)
    assert on_track(world)["412"] == "halted 0.2"
    world.run("resume", "--yes", "--cancel-review").expect(0)
    assert "Nothing is waiting" in hosted.job("finish").expect(0).text
    assert on_track(world)["412"] == "inProgress 0.2"


def test_a_rejected_release_takes_the_build_that_its_request_names(hosted):
    world = hosted.world
    submitted(world)
    (world.folder / SHIP["ipa"]).unlink()
    hosted.start()
    apple_review(world.store, APP, "reject")
    world.store.advance(3600)
    write_complete(world, {"2.0": SHIP | {"build": 8}})
    hosted.build = lambda machine: ipa(machine, build=8)
    hosted.merge(hosted.reviewed("publish"))
    hosted.job("apply").expect(0)
    assert versions(world) == {"2.0": ("WAITING_FOR_REVIEW", "8")}


def test_a_new_product_is_priced_only_under_its_label(hosted):
    world = hosted.world
    begin(hosted)
    world.write({"apple": {"bundle_id": APP}, "play": {"package": APP}, "products": products(world, "pro", "coins")})
    number = hosted.reviewed("publish")
    assert "| `storeplan:price` |" in hosted.forge.comment(number)
    hosted.merge(number)
    hosted.job("apply").expect(4)
    assert world.sent("", "subscriptions|[pP]roducts|inAppPurchases") == []
    hosted.forge.label(number, "storeplan:price")
    assert "::warning title=unreviewed" not in hosted.job("finish").expect(0).text
    world.assert_settled()
