"""`sandbox serve --realistic`."""

from collections import Counter
from itertools import groupby

import pytest
from click.testing import CliRunner

from storeplan_sandbox.bad_day import BadDay
from storeplan_sandbox.cli import command
from storeplan_sandbox.conditions import Conditions
from storeplan_sandbox.settings import Settings
from storeplan_sandbox.wire import Call
from support.sandbox import Sandbox


def failures(seed, paths):
    day = BadDay(seed, Conditions(Settings(outage_seconds=0)))
    drawn = (day.draw(Call("GET", path, {}, {}, b"", "")) for path in paths)
    return [fault and (fault.effect, fault.status) for fault in drawn]


def test_one_request_in_a_hundred_fails_before_or_after_its_work():
    counts = Counter(failures(1, ["/v1/apps"] * 10_000))
    assert 70 < 10_000 - counts.pop(None) < 130
    assert set(counts) == {("status", 503), ("status", 500), ("status_after", 500)}


def test_a_seed_fails_the_same_requests_whatever_the_ids_and_the_other_traffic():
    alone = failures(1, ["/v1/apps/1/builds"] * 1000)
    assert failures(1, ["/v1/apps/2/builds", "/v1/territories"] * 1000)[::2] == alone
    assert failures(2, ["/v1/apps/1/builds"] * 1000) != alone


def test_there_is_one_outage_of_twenty_seconds():
    conditions = Conditions(Settings())
    day, failed = BadDay(1, conditions), []
    for _ in range(1000):
        failed.append(bool(day.draw(Call("GET", "/v1/apps", {}, {}, b"", ""))))
        conditions.advanced += 1.01
    *others, longest = sorted(len(list(run)) for failing, run in groupby(failed) if failing)
    assert longest in (20, 21) and max(others) < 3


@pytest.mark.parametrize(("more", "latency"), [((), 200), (("--latency-ms", "0"), 0)])
def test_the_flag_sets_the_whole_day_and_another_flag_wins(tmp_path, more, latency):
    with Sandbox.start(tmp_path, "--realistic", "--seed", "7", *more) as sandbox:
        settings = sandbox._tell("configure", settings={})
        assert sandbox.env["STOREPLAN_LIST_LAG"] == "10"
    assert (settings["latency_ms"], settings["bad_day_seed"], settings["quotas"]) == (latency, 7, True)
    assert settings["processing_seconds"] and settings["play_bundle_seconds"]


def test_a_seed_alone_is_a_mistake(tmp_path):
    result = CliRunner().invoke(command, ["serve", "--dir", str(tmp_path), "--seed", "7"])
    assert result.exit_code == 2 and "Give both" in result.output
