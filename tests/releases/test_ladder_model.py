"""Over random histories, no build reaches a share without the approval and the soak of every rung before it.

`make test-ladders` plays more of them. A failure prints its history, and its seed plays it again.
"""

import os
import random
import shutil

import pytest

from releases.ladder_desk import PUBLISH, app_with, in_console, rates
from releases.ladder_oracle import Oracle, Terms
from releases.play_desk import build
from support.sandbox_releases import play_review
from support.world import APP

FIRST_SEED = int(os.environ.get("LADDER_SEED", "0"))
HISTORIES = int(os.environ.get("LADDER_HISTORIES", "2"))
STEPS = 30
LADDERS = [(5, 20, 50, 100), (1, 10, 100), (2, 4, 8, 16, 32, 64), (1, 2, 3, 5, 8, 13, 21, 34, 100)]
# Each step, and how often it comes.
WEIGHTS = {
    "scheduled_run": 20,
    "approve": 4,
    "cut_off_apply": 2,
    "look": 1,
    "review_ends": 5,
    "new_rates": 3,
    "new_build": 2,
    "new_terms": 2,
    "halt_for_a_while": 3,
    "resume": 2,
    "console_halt": 1,
    "console_raise": 1,
    "lose_state": 1,
}


class History:
    def __init__(self, world, seed):
        self.world, self.random, self.oracle = world, random.Random(seed), Oracle(world.store)
        self.code, self.version = 411, 9
        world.store.configure(play_review_holds=seed % 3 == 1, play_managed_publishing=seed % 6 == 4)
        self.terms = self._some_terms()
        self.new_build()
        self.new_rates()
        self.approve()

    def step(self):
        (name,) = self.random.choices(list(WEIGHTS), list(WEIGHTS.values()))
        print(f"{name}, at {self.oracle.standing} with {self.code} and {self.terms}")
        getattr(self, name)()
        self.oracle.others_acted()

    def scheduled_run(self):
        self.time_passes()
        self.apply()

    def time_passes(self, soaks=None):
        seconds = 3600 * self.terms.soak_hours * (soaks or self.random.choice([0.1, 0.6, 0.95, 1, 1, 3]))
        self.world.store.advance(seconds)
        self.oracle.moved += seconds

    def apply(self, *allow):
        self.oracle.judge(self.code, self.terms, bool(allow), lambda: self.world.apply(*allow).expect(0, 1, 3, 4, 5))

    def approve(self):
        self.apply(*PUBLISH)

    def cut_off_apply(self):
        self.world.store.fault(self.random.choice(["lose_before", "lose_after"]), path=":commit")
        self.apply(*self.random.choice([(), PUBLISH]))
        self.world.store.clear_faults()

    def look(self):
        command = self.random.choice(["status", "plan", "drift"])
        self.oracle.judge(self.code, self.terms, False, lambda: self.world.run(command).expect(0, 3))

    def review_ends(self):
        play_review(self.world.store, APP, self.random.choice(["approve", "approve", "approve", "publish"]))

    def new_rates(self, figures=None):
        rate, users = figures or self.random.choice([(0.002, 5000)] * 2 + [(0.03, 5000), (0.002, 30)])
        rates(self.world, self.code, crash_rate=rate, users=users)
        self.oracle.rates[self.code] = rate, users

    def new_build(self):
        self.code += 1
        self.version += self.random.choice([0, 1])
        build(self.world, self.code, f"2.{self.version}")
        self._write()

    def new_terms(self):
        self.terms = self._some_terms()
        self._write()

    def halt_for_a_while(self):
        self.world.run("halt", "--yes").expect(0, 3)
        self.oracle.others_acted()
        self.time_passes()
        if self.random.random() < 0.8:
            self.resume()

    def resume(self):
        self.world.run("resume", "--yes", "--countries", "all").expect(0, 3)

    def console_halt(self):
        """With a look in between. A halt that nobody saw leaves no trace in the store."""
        if self._can_be_changed():
            self._in_console(self.oracle.standing.share, "halted")
            self.look()
            self.time_passes()
            self._in_console(self.oracle.standing.share, "inProgress")

    def console_raise(self):
        if self._can_be_changed():
            self._in_console(min(self.oracle.standing.share + self.random.choice([1, 15]), 99), "inProgress")

    def lose_state(self):
        shutil.rmtree(self.world.folder / ".storeplan", ignore_errors=True)

    def finish(self):
        """With nothing in its way, a new version does reach the top."""
        self.version += 1
        self.terms = Terms((5, 50, 100), 24, 0.01)
        self.new_build()
        self.new_rates((0.002, 5000))
        for _ in range(len(self.terms.rungs) + 1):
            for verdict in ("approve", "publish"):
                play_review(self.world.store, APP, verdict)
            self.oracle.others_acted()
            self.look()
            self.time_passes(1)
            self.apply(*PUBLISH if self.oracle.standing.code != self.code else ())
        assert (self.oracle.standing.code, self.oracle.standing.share) == (self.code, self.terms.rungs[-1])

    def _can_be_changed(self):
        standing = self.oracle.standing
        return standing.served and standing.share < 99 and standing.code == self.code

    def _in_console(self, share, status):
        in_console(self.world, share / 100, status, str(self.code), f"2.{self.version}")
        self.oracle.others_acted()

    def _some_terms(self):
        choose = self.random.choice
        return Terms(choose(LADDERS), choose([6, 24, 24]), choose([None, 0.01]))

    def _write(self):
        terms = self.terms
        limits = terms.crash_limit and {"crash_rate": f"{terms.crash_limit:.0%}"}
        rungs = [f"{each}%" for each in terms.rungs]
        self.world.write(app_with(f"2.{self.version}", rollout=rungs, soak=f"{terms.soak_hours}h", halt_if=limits))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + HISTORIES))
def test_no_build_reaches_a_share_unapproved_or_early(world, seed):
    history = History(world, seed)
    for _ in range(STEPS):
        history.step()
    print(f"{history.oracle.climbs} rungs were climbed at random.")
    history.finish()
