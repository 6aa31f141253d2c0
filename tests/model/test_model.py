"""Random histories of edits, commits, faults and applies, each apply judged against the stores' truth.

Every command runs in lockstep with the sandbox, so a seed gives the same history and the same requests each time.
"""

import json
import shutil
import sys
import zlib
from collections import Counter

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from everything.example import shape
from model.edits import CONSOLE_EDITS, MANIFEST_EDITS, Author, Colleague
from model.facts import Truth
from model.manifest import DEVICES, TESTERS, Manifest, Product, signing_key
from model.oracle import Apply, below_app, may_be_blocked, sendable, unmet
from model.repository import Repository
from support.lockstep import KILLED, LAG, Lockstep
from support.sandbox_apple import set_product_state
from support.sandbox_releases import apple_review
from support.world import APP

pytestmark = pytest.mark.slow

STEPS = 12
CLASSES = frozenset({"publish", "price", "price-jump", "migrate", "delete", "overwrite"})
USUAL = CLASSES - {"overwrite"}
ALLOWED = st.one_of(
    st.just(USUAL), st.just(CLASSES), st.sampled_from(sorted(CLASSES)).map(lambda each: CLASSES - {each})
)
EDITS = st.lists(MANIFEST_EDITS, min_size=1, max_size=4)
KILLS = [{"effect": "lose_after", "kills": True}, {"effect": "lose_before", "kills": True}]
EFFECTS = st.sampled_from(
    [
        *KILLS,
        {"effect": "lose_after"},
        {"effect": "lose_before"},
        {"effect": "status_after", "status": 500},
        {"effect": "status", "status": 503, "times": 5},
        {"effect": "status", "status": 429, "times": 2},
        {"effect": "status", "status": 400},
        {"effect": "invalidate_edit"},
    ]
)
# Which of the plan's stores, and how far into its requests.
PLACES = st.fixed_dictionaries({"store": st.integers(0, 1), "share": st.sampled_from([0.3, 0, 0.6, 0.1, 0.9])})
PATHS = {"apple": "^/(?!androidpublisher/|upload/androidpublisher/)", "play": "/androidpublisher/"}
FAULTS = st.builds(lambda effect, place: effect | place, EFFECTS, PLACES)
BASES = st.sampled_from([None, 1, 3, 100])  # How many commits back `--base` is.


class Stores(RuleBasedStateMachine):
    """`transcript` gets a line for everything that happens, and `tally` counts it."""

    def __init__(self, world, tally, transcript):
        super().__init__()
        self.world, self.store, self.tally = world.beside(), world.store, tally
        self.world.reset()
        self.world.extra_env["SIGNING_KEY"] = signing_key()
        self.steps = Lockstep(self.store)
        self.repository = Repository(self.world, self.steps.now)
        self.manifest = Manifest()
        self.theirs, self.touched = {}, set()  # What people set in the consoles, and where.
        self.settled = {}  # By fact: the newest commit whose apply left it as declared, and that value.
        self.applied_in_full = set()  # The numbers of those commits.
        self.turn = 0
        self.state_is_whole = True
        self.commits_are_lost = False
        self.history, self.transcript = [], transcript
        tally["examples"] += 1

    @initialize(selling=st.booleans(), edits=EDITS)
    def start(self, selling, edits):
        if selling:
            self.manifest.products["pro"] = Product()
        self._edit([])
        self._apply(CLASSES)
        if selling:
            self._tell("approve the subscription")
            set_product_state(self.store, APP, "pro", "APPROVED")
        self.apply(edits, CLASSES, None)

    @rule(edits=EDITS, allowed=ALLOWED, base=BASES)
    def apply(self, edits, allowed, base):
        self._edit(edits)
        self._apply(allowed, base=base)

    @rule(edits=EDITS, allowed=ALLOWED, faults=st.lists(FAULTS, min_size=1, max_size=2), lag=st.booleans())
    def apply_under_faults(self, edits, allowed, faults, lag):
        self._edit(edits)
        self._lag(lag)
        for fault in faults:
            self._apply(allowed, fault)

    @rule(edits=EDITS, place=PLACES, kill=st.sampled_from(KILLS), state=st.sampled_from(["kept", "lost", "restored"]))
    def kill_and_run_again(self, edits, place, kill, state):
        self._edit(edits)
        self._lag(True)
        cache = shutil.copytree(self.world.folder / ".storeplan", self.world.beside().folder / "cache")
        self._apply(USUAL, kill | place)
        if state != "kept":
            self.lose_state()
        if state == "restored":
            self._tell("restore the state from before")
            shutil.copytree(cache, self.world.folder / ".storeplan")
        self._apply(USUAL)

    @rule(edits=st.lists(CONSOLE_EDITS, min_size=1, max_size=3))
    def console(self, edits):
        self._calm()
        for name, *arguments in edits:
            self.turn += 1
            self._tell("console", name, *arguments)
            colleague = Colleague(self.world, self.steps, Truth(self.store), self.turn)
            self.theirs |= getattr(colleague, name)(*arguments)
        self.touched |= {key.address for key in self.theirs}

    @rule(edits=EDITS, meanwhile=st.lists(CONSOLE_EDITS, max_size=2), allowed=ALLOWED, fault=st.none() | FAULTS)
    def apply_a_saved_plan(self, edits, meanwhile, allowed, fault):
        self._edit(edits)
        file = self.world.folder / "plan.json"
        self.steps.run(self.world, "plan", "--out", file).expect(0)
        if meanwhile:
            self.console(meanwhile)
        self._apply(allowed, fault, file)
        if fault:
            self._apply(allowed, None, file)

    @rule(
        how=st.sampled_from(["squash", "rebase", "amend"]),
        count=st.integers(1, 3),
        elsewhere=st.booleans(),
        edits=EDITS,
    )
    def rewrite_history(self, how, count, elsewhere, edits):
        self.tally["rewrites"] += 1
        self._tell(how, count, "elsewhere" if elsewhere else "here")
        self.store.advance(2)
        self.repository.rewrite(how, count, elsewhere)
        self.commits_are_lost |= elsewhere
        self.apply(edits, USUAL, None)

    @rule(backs=st.lists(st.integers(1, 4), min_size=1, max_size=2), with_base=st.booleans())
    def run_old_jobs_again(self, backs, with_base):
        newest = self.repository.back(0)
        for back in backs:
            if (old := self.repository.back(back)) != newest:
                self.tally["old jobs"] += 1
                self._tell("the job from", back, "commits ago")
                self.repository.check_out(old)
                self._apply(USUAL, base=100 if with_base else None, commit=old)
        self.repository.check_out()

    @rule(verdict=st.sampled_from(["approve", "reject", "start"]), fault=st.none() | FAULTS)
    def review(self, verdict, fault):
        if not Truth(self.store).in_review:
            self._edit([("ship", ["submit"])])
            self._apply(USUAL, fault)
        if Truth(self.store).in_review:
            self.tally["verdicts"] += 1
            self._tell(verdict)
            apple_review(self.store, APP, verdict)
            self.store.advance(LAG)

    @rule(seconds=st.sampled_from([90, 7200, 3 * 86400]))
    def wait(self, seconds):
        self._tell("wait", seconds)
        self.store.advance(seconds)

    def lose_state(self):
        shutil.rmtree(self.world.folder / ".storeplan")
        self._tell("lose the state")
        self.state_is_whole, self.settled = False, {}

    @rule(edits=EDITS, allowed=ALLOWED, base=BASES)
    def apply_with_no_state(self, edits, allowed, base):
        self.lose_state()
        self.apply(edits, allowed, base)

    def check_invariants(self, *arguments, **options):
        self.tally["steps"] += 1
        super().check_invariants(*arguments, **options)

    def teardown(self):
        try:
            if self.history and not sys.exception():
                self._converges()
        finally:
            self.transcript += self.history
            if isinstance(error := sys.exception(), Exception):
                error.add_note("\n".join(["After:", *(each for each in self.history if not each.startswith("    "))]))

    def _converges(self):
        """Whatever came before, one quiet apply converges, and no later one writes."""
        self._calm()
        report, truth = self._apply(CLASSES), Truth(self.store)
        assert report["exit"] in (0, 3), report["outcomes"]
        left = {below_app(each): each["message"] for each in report["outcomes"] if each["status"] != "done"}
        assert {at: why for at, why in left.items() if not may_be_blocked(truth, at)} == {}
        assert {key.address for key in unmet(truth, self.manifest.facts(self.world.folder))} <= left.keys()
        assert truth.play["open_edits"] == 0
        for world in (self.world, self.world.clone()):
            self.steps.run(world, "apply", "--yes", "--allow", ",".join(CLASSES)).expect(report["exit"])
            assert [each["path"] for each in self.store.writes()] == []

    def _tell(self, *words):
        self.history.append(" ".join(map(str, words)))

    def _edit(self, edits):
        self._tell("commit", *edits)
        for name, *arguments in edits:
            getattr(Author(self.manifest), name)(*arguments)
        self.store.advance(2)
        self.repository.commit(self.manifest)

    def _lag(self, lagging):
        self._tell("lag", lagging)
        self.steps.lag(lagging)

    def _calm(self):
        self.store.advance(LAG)
        self.steps.lag(False)

    def _apply(self, allowed, fault=None, saved=None, base=None, commit=None):
        """`commit` is the one that is checked out, if that is not the newest."""
        commit = commit or self.repository.back(0)
        self._tell("apply without", sorted(CLASSES - allowed), fault or "", "a saved plan" if saved else "", base or "")
        self.tally["applies"] += 1
        words = ["--format", "json", *(["--base", self.repository.back(base).id] if base else [])]
        plan = None
        if saved:
            plan = json.loads(saved.read_text())
        elif fault:
            plan = self.steps.run(self.world, "plan", *words).expect(0).json
        words += ["--yes", "--allow", ",".join(sorted(allowed)), *(["--plan", saved] if saved else [])]
        before, declared = Truth(self.store), commit.manifest.facts(self.world.folder)
        self.store.clear_requests()
        kills = bool(fault and self._arm(plan, **fault))
        ran = self.steps.run(self.world, "apply", *words, dies_at_lost_answer=kills).expect(0, 1, 3, 4, 5, KILLED)
        report = None if ran.code == KILLED else ran.json
        fired, writes = self.store.faults_fired(), self.store.writes()
        self.tally["kills" if kills else "other faults"] += bool(fired)
        self.store.clear_faults()
        self.world.check_traffic()
        self._tell("  exit", ran.code, "after", fired, "faults and", len(writes), "writes")
        self.history += (f"    {shape(each)} {each['status']}" for each in writes)
        # With no state, nothing tells a price that was set by hand from one that was converted at other rates.
        theirs = {key: each for key, each in self.theirs.items() if self.state_is_whole or key in declared}
        newer = {key: value for key, (number, value) in self.settled.items() if number > commit.number}
        code = report and report["exit"]
        apply = Apply(before, Truth(self.store), declared, plan or report, allowed, theirs, writes, code, newer)
        apply.judge()
        self._judge_ending(apply, report, fired, is_newest=commit == self.repository.back(0), base=base)
        self._remember(apply, commit)
        return report

    def _judge_ending(self, apply, report, fired, is_newest, base):
        if apply.code == 0:
            assert unmet(apply.after, apply.declared) == {}, "it exited with 0"
        if apply.code == 4 and not fired:
            assert apply.writes == [], "it was refused"
        if apply.code == 1:
            assert fired, report["outcomes"] + report["problems"]
        if self.state_is_whole:
            may_doubt = self.commits_are_lost or not is_newest
            blamed = apply.overwriting(with_doubts=not may_doubt)
            if base and self.repository.back(base).number not in self.applied_in_full:
                # `--base` claims that the store had all of that commit, so what it never got looks removed by someone.
                blamed -= apply.only_filling()
            assert blamed <= self.touched, "it asks to overwrite what only we have written"

    def _remember(self, apply, commit):
        if "overwrite" in apply.allowed and apply.writes and apply.code != 0:
            # An approved replacement that was cut off may be finished without asking again.
            asked = apply.overwriting(with_doubts=True)
            self.theirs = {key: each for key, each in self.theirs.items() if key.address not in asked}
        # Inviting a tester again needs `overwrite`, whoever removed them.
        removed = (key for key in apply.before.facts if key.field == "member" and not apply.after.get(key))
        self.touched |= {key.address for key in removed}
        self.settled = {key: each for key, each in self.settled.items() if apply.after.get(key) == each[1]}
        if apply.code == 0:
            self.applied_in_full.add(commit.number)
        if apply.code in (0, 3):
            for key, value in apply.declared.items():
                if apply.after.get(key) == value and self.settled.get(key, (0,))[0] < commit.number:
                    self.settled[key] = commit.number, value

    def _arm(self, plan, store, share, kills=False, **effect):
        """Whether the fault is to kill the process."""
        changes = [each for each in plan["changes"] if below_app(each) in sendable(plan)]
        stores = sorted({each["store"] for each in changes}) or ["apple"]
        chosen = stores[store % len(stores)]
        requests = sum(each["requests"] for each in changes if each["store"] == chosen)
        self.store.fault(writes=True, path=PATHS[chosen], skip=int(requests * share * 0.7), **effect)
        return kills


def test_no_history_breaks_a_guarantee(world, pytestconfig):
    tally, transcript = Counter(), []

    @seed(pytestconfig.getoption("model_seed"))
    def machine():
        return Stores(world, tally, transcript)

    # Shrinking would play hundreds of histories, each of which takes seconds.
    how = {"phases": [Phase.generate], "database": None, "deadline": None, "suppress_health_check": list(HealthCheck)}
    examples = pytestconfig.getoption("model_examples")
    try:
        run_state_machine_as_test(machine, settings=settings(max_examples=examples, stateful_step_count=STEPS, **how))
    finally:
        # The checksum is the same whenever this seed is played.
        print(dict(sorted(tally.items())), "checksum", zlib.crc32("\n".join(transcript).encode()))


def test_a_history_replays_exactly(world):
    """Down to the order of the writes, also in a run that is killed while many are under way."""
    transcripts = [], []
    for transcript in transcripts:
        stores = Stores(world, Counter(), transcript)
        stores.start(selling=False, edits=[("sign", DEVICES, "QA", True)])
        edits = [("show", "de-DE", "iphone-4.7", list("abcd")), ("invite", TESTERS), ("ship", ["beta"])]
        stores.kill_and_run_again(edits, {"store": 0, "share": 0.6}, KILLS[0], "restored")
        stores.teardown()
    assert any(line.startswith(f"  exit {KILLED}") for line in transcripts[0])
    assert transcripts[0] == transcripts[1]
