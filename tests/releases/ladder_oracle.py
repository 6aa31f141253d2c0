"""Judges a history of rollouts by the sandbox's truth and its own stopwatch. It uses nothing of the engine."""

import time
from dataclasses import dataclass, field

from support.sandbox_releases import play_releases
from support.world import APP


@dataclass(frozen=True)
class Terms:
    rungs: tuple[int, ...]  # In percent.
    soak_hours: int
    crash_limit: float | None  # A fraction.


@dataclass(frozen=True)
class Standing:
    """The newest build on production."""

    code: int
    share: float
    halted: bool
    served: bool  # Users have it: it is through review and publishing.


@dataclass
class Oracle:
    store: object
    moved: float = 0  # How far the sandbox's clock has been moved.
    approvals: set = field(default_factory=set)  # Of a version code with its terms.
    rates: dict = field(default_factory=dict)  # By version code: the crash rate, and the number of users.
    climbs: int = 0

    def __post_init__(self):
        self.standing, self._since = self._read(), self._now()

    def others_acted(self):
        """After a step that is not a run of storeplan's that could widen."""
        self._take(self._read(), self._now())

    def judge(self, code, terms, approving, run):
        """Calls `run`, which is a command with the manifest at this build and these terms."""
        began, before = self._now(), self.standing
        if approving:
            self.approvals.add((code, terms))
        run()
        now = self._read()
        if now.code != before.code:
            assert approving and now.code == code, "a build went out unasked"
            assert now.share == terms.rungs[0], "a build skipped its first rung"
        elif now.share != before.share:
            self._judge_widening(before, now, terms, approving)
        if now.code == before.code:
            assert now.halted or not before.halted, "a halt was undone"
        self._take(now, began)

    def _judge_widening(self, before, now, terms, approving):
        assert now.share == min(each for each in terms.rungs if each > before.share), "it skipped a rung"
        assert (now.code, terms) in self.approvals, "the ladder was not approved for this build"
        if terms.crash_limit is not None:
            rate, users = self.rates.get(now.code, (0, 0))
            assert users >= 100 and rate <= terms.crash_limit, "it widened without healthy figures"
        if before.share < terms.rungs[0]:
            assert approving, "the first rung was taken unasked"
            return
        assert before.served and not before.halted, "it widened what users did not have"
        assert self._now() - self._since >= terms.soak_hours * 3600, "the rung had not served its time"
        self.climbs += 1

    def _take(self, standing, moment):
        if standing != self.standing:
            self.standing, self._since = standing, moment

    def _now(self):
        return time.time() + self.moved

    def _read(self):
        truth = play_releases(self.store, APP)
        newest = max(truth["tracks"]["production"], key=lambda each: int(each["versionCodes"][0]))
        share = round(newest.get("userFraction", 1) * 100, 4)
        return Standing(
            int(newest["versionCodes"][0]), share, newest["status"] == "halted", newest["state"] == "PUBLISHED"
        )
