"""`manifests/everything` is cut off at each write as it would be in CI, and the next job starts at once.

Three things are harder than in `test_crashes.py`. The stores' lists lag by a minute. The next job gets the state that
the job before the crash left, as from a cache. And both have only the approvals that the plan asked for, each for the
addresses that needed it.
"""

import glob
import random
import re
import shutil
from collections import Counter
from dataclasses import dataclass

import pytest
from deepdiff import DeepDiff

from everything.example import ALLOW, STAGES, shape, truth
from support.lockstep import KILLED, LAG, Lockstep

# The first job of all. It leaves a journal for each store, so that there is old state to restore.
EARLIER_JOB = "--only", "tide/apple/app", "--only", "tide/play/details", "--only", "tide/revenuecat/entitlement"
WAYS = ("lost before", "lost after", "killed before", "killed after")


@dataclass(frozen=True)
class Point:
    stage: int
    position: int  # Among the stage's writes, whose order is the same in every run.
    shape: str
    way: str

    def __str__(self):
        return f"{self.way} {STAGES[self.stage].name} #{self.position + 1}: {self.shape}"


class Jobs:
    """One pass through the stages, from untouched stores."""

    def __init__(self, world):
        self.world, self.store = world, world.store
        self._cache = world.folder.with_name("cache")

    def begin(self, number):
        STAGES[number].prepare(self.world)
        if number == 0:
            self.steps = Lockstep(self.store)
            self.steps.lag(True)
            self.apply(*ALLOW, *EARLIER_JOB).expect(0)
        self.store.advance(2 * LAG)
        shutil.rmtree(self._cache, ignore_errors=True)
        shutil.copytree(self.world.folder / ".storeplan", self._cache)
        self.world.check_traffic()

    def restore_state(self):
        shutil.rmtree(self.world.folder / ".storeplan")
        shutil.copytree(self._cache, self.world.folder / ".storeplan")

    def apply(self, *arguments, **how):
        return self.steps.run(self.world, "apply", "--yes", *arguments, **how)

    def approvals(self):
        plan = self.steps.run(self.world, "plan", "--format", "json").expect(0).json
        # A customer review's id differs from run to run.
        needs = [(re.sub("/reply/.*", "/reply", each["address"]), each["needs"]) for each in plan["changes"]]
        return [f"--allow={need}:{glob.escape(address)}" for address, own in needs for need in own]


@dataclass
class Undisturbed:
    writes: list
    truth: dict


@pytest.mark.slow
def test_the_next_job_doubles_nothing(world, pytestconfig):
    stages = undisturbed(world)
    every = [
        Point(number, position, write, way)
        for number, stage in enumerate(stages)
        for position, write in enumerate(stage.writes)
        for way in WAYS
    ]
    random.Random(pytestconfig.getoption("crash_seed")).shuffle(every)
    # These two come first in any sample. Nearly everything has been made by then, and the lists hide most of it.
    last = [Point(number, len(each.writes) - 1, each.writes[-1], "killed after") for number, each in enumerate(stages)]
    every.sort(key=lambda point: point not in last)
    part, parts = map(int, pytestconfig.getoption("crash_part").split("/"))
    chosen = [each for each in every[part - 1 :: parts] if re.search(pytestconfig.getoption("crash_match"), str(each))]
    outcomes, failures = Counter(), []
    for point in chosen[: pytestconfig.getoption("runner_crash_points") or None]:
        try:
            outcome = disturbed(world, point, stages)
        except AssertionError as error:
            outcome = "failed"
            failures.append(f"{point}\n{str(error)[-3000:]}")
        outcomes[outcome] += 1
        print(f"{outcome}: {point}", flush=True)
    print(f"{len(every)} crash points:", ", ".join(f"{count} {how}" for how, count in outcomes.items()))
    assert not failures, "\n\n".join(failures)
    assert outcomes


def undisturbed(world):
    jobs, stages = Jobs(world), []
    for number, stage in enumerate(STAGES):
        jobs.begin(number)
        jobs.apply(*jobs.approvals()).expect(stage.code)
        stages.append(Undisturbed(list(map(shape, world.store.writes())), truth(world.store)))
    return stages


def disturbed(world, point, stages):
    jobs = Jobs(world)
    for number in range(point.stage):
        jobs.begin(number)
        jobs.apply(*jobs.approvals()).expect(STAGES[number].code)
    jobs.begin(point.stage)
    usual, code, approvals = stages[point.stage], STAGES[point.stage].code, jobs.approvals()

    how, when = point.way.split()
    world.store.fault(f"lose_{when}", writes=True, skip=point.position)
    cut_off = jobs.apply(*approvals, dies_at_lost_answer=how == "killed")
    cut_off.expect(*[KILLED] if how == "killed" else [code, 5])
    assert world.store.faults_fired() == 1
    assert shape(world.store.writes()[point.position]) == point.shape, "The writes came in another order."
    world.store.clear_faults()

    jobs.restore_state()
    outcome, ran = "survived", jobs.apply(*approvals)
    if ran.code != code or truth(world.store) != usual.truth:
        # It may stop short and say so. It must not have made anything twice, which no later job would take back.
        ran.expect(3, 4, 5)
        world.store.advance(2 * LAG)
        outcome, ran = "survived with one more job", jobs.apply(*approvals)
    ran.expect(code)
    now = truth(world.store)
    assert now == usual.truth, DeepDiff(usual.truth, now).pretty()
    return outcome
