"""Random histories of prices, days, sales, rate shifts, console edits, kills and lost state.

`make test-money` plays more of them. A failure prints its history, and its seed plays it again.
`MONEY_FUTURE_OFFERS=one` plays them on an App Store that takes only one introductory offer that has not begun.
"""

import os
import random
import shutil
import time
from collections import Counter
from datetime import date, timedelta

import pytest

from money import shop, wishes
from money.books import books, day
from money.oracle import Apply, assert_as_wished
from products.play_shop import set_in_console
from support import clock
from support.forked import running_until_killed
from support.sandbox_apple import apple_products
from support.world import APP

pytestmark = pytest.mark.slow

STEPS = 10
CLASSES = frozenset(shop.ALL.split(","))
PATHS = {"apple": "^/v[12]/", "play": "/androidpublisher/"}
FIRST, COUNT = int(os.environ.get("MONEY_SEED", 1)), int(os.environ.get("MONEY_HISTORIES", 2))
FUTURE_OFFERS = os.environ.get("MONEY_FUTURE_OFFERS")


class History:
    def __init__(self, world, seed):
        self.world, self.store, self.dice = world, world.store, random.Random(seed)
        self.log, self.tally = [], Counter()
        self.theirs = {}  # By store: the price that someone has set for JP in its console, while the state knows.
        self.has_state = True
        key = self.dice.choice(["pro", "pro", "life"])
        self.wish = wishes.Wish(key, wishes.BASES[key][2], choice="keep" if key == "pro" else None)
        self.wish.trial = key == "pro" and self.dice.random() < 0.7
        self.dates = set()

    def play(self):
        # At noon in California both stores have the same day.
        now = clock.now().astimezone(clock.CALIFORNIA)
        self.store.advance((now + timedelta(1)).replace(hour=12, minute=0).timestamp() - now.timestamp())
        shop.selling(self.world, **{self.wish.key: self.wish.block()})
        self.log.append(("on sale", day("apple"), self.wish.block()))
        steps = [self.edit_and_apply] * 5 + [self.wait] * 3 + [self.kill] * 2
        steps += [self.shift_rates, self.console, self.lose_state]
        for _ in range(STEPS):
            self.dice.choice(steps)()
        self.converge()

    def edit_and_apply(self):
        self.edit()
        withheld = self.dice.choice([{"overwrite"}, {"overwrite"}, set(), {"migrate"}, {"price-jump"}])
        self.apply(CLASSES - withheld, reconvert=self.dice.random() < 0.08)

    def kill(self):
        self.edit()
        where = {"path": PATHS[self.dice.choice(list(PATHS))], "skip": self.dice.choice([0, 0, 1, 2, 4, 7])}
        self.apply(CLASSES, fault={"effect": self.dice.choice(["hang_before", "hang_after"]), **where})
        if self.dice.random() < 0.4:
            self.lose_state()

    def wait(self):
        coming = [each for each in self.days()[:-1] if each > day("apple")]
        self.wait_until(self.dice.choice(coming[:6]))
        if self.dice.random() < 0.6:
            self.apply(CLASSES - {"overwrite"})

    def wait_until(self, until):
        self.log.append(("wait until", until))
        shop.pass_days(self.world, (date.fromisoformat(until) - date.fromisoformat(day("apple"))).days)

    def shift_rates(self):
        factor = self.dice.choice([0.85, 0.95, 1.05, 1.15])
        self.log.append(("shift the rates", factor))
        shop.shift_rates(self.world, factor)

    def console(self):
        """A price in a territory that no manifest names."""
        if self.wish.key != "pro":
            return
        store, yen = self.dice.choice(list(PATHS)), self.dice.choice([3300, 4400, 5500])
        self.log.append(("in the console", store, yen))
        if store == "play":
            set_in_console(self.world, "JP", yen)
        else:
            _schedule_in_console(self.store, yen)
        self.theirs[store] = yen

    def lose_state(self):
        self.log.append(("lose the state",))
        shutil.rmtree(self.world.folder / ".storeplan", ignore_errors=True)
        self.has_state = False

    def edit(self):
        for edit in self.dice.choices(wishes.EDITS, k=self.dice.choice([1, 1, 2, 3])):
            edit(self.wish, self.dice)
        self.write()

    def write(self):
        wishes.write(self.world, [self.wish])
        self.dates |= {self.wish.start, *(each for sale in self.wish.sales.values() for each in (sale.start, sale.end))}
        self.log.append(("manifest", self.wish.block()))

    def days(self):
        """Today and the next days, and those on which something starts or ends, each with the day before."""
        named = [date.fromisoformat(each) for each in self.dates if each]
        around = {(each - timedelta(back)).isoformat() for each in named for back in (0, 1)}
        return sorted(each for each in around | {day("apple", n) for n in (0, 1, 2, 3, 400)} if each >= day("apple"))

    def apply(self, allowed, reconvert=False, fault=None):
        """Returns the exit code, or None if the run was killed."""
        extra = ["--reconvert"] if reconvert else []
        self.log.append(("apply", day("apple"), "without", sorted(CLASSES - allowed), *extra, fault or ""))
        planned = self.world.run("plan", "--format", "json", *extra).expect(0, 2)
        if planned.code == 2:
            return self.mend(planned.json["diagnostics"])
        plan, before = planned.json, books(self.store)
        words = ["apply", "--yes", "--format", "json", "--allow", ",".join(sorted(allowed)), *extra]
        report = self.killed(words, fault) if fault else self.world.run(*words).expect(0, 3, 4).json
        ended = report["outcomes"] if report else []
        outcomes = {each["address"]: each["status"] for each in ended}
        # Sales that the store took only in part are not done, even if the offer's other fields are.
        outcomes |= {each["address"]: each["status"] for each in ended if "sales" in each["fields"]}
        self.log.append(("  exit", report and report["exit"], outcomes))
        self.tally.update(applies=1, kills=bool(fault and self.store.faults_fired()), empty=not plan["changes"])
        self.tally["waiting"] += any("only one introductory offer" in each["message"] for each in ended)
        self.store.clear_faults()
        self.store.clear_requests()
        after, days = books(self.store), self.days()
        for (store, key), book in after.items():
            changes = [each for each in plan["changes"] if each["store"] == store]
            done = {address for address, status in outcomes.items() if status == "done"}
            late = store == "apple" and any("two days' notice" in note["message"] for note in plan["notes"])
            self.log.append(("  judging", store))
            Apply(store, self.wish, before[store, key], book, changes, done, allowed, days, reconvert, late).judge()
            if all(each["address"] in done and not _held_back(each) for each in changes):
                assert_as_wished(store, self.wish, book, days)
            self.check_theirs(store, book, allowed | set(extra))
            self.log.pop()
        return report and report["exit"]

    def check_theirs(self, store, book, allowed):
        if store in self.theirs and book.regular("JP", self.days()[-1]) != self.theirs[store]:
            assert not self.has_state or allowed & {"overwrite", "--reconvert"}, "a console's price was replaced"
            del self.theirs[store]

    def mend(self, diagnostics):
        """A day that has passed, or a sale that a cut has overtaken, is refused before any write."""
        codes = {each["code"] for each in diagnostics if each["severity"] == "error"}
        assert codes <= {"past-start", "offer-not-cheaper"}, diagnostics
        self.log.append(("  refused", codes))
        self.tally["refused"] += 1
        self.wish.start = None
        self.write()
        return 2

    def killed(self, words, fault):
        self.store.fault(writes=True, times=None, **fault)
        with running_until_killed(words, self.world.folder, {**os.environ, **self.world.env}) as process:
            while process.is_alive() and not self.store.faults_fired():
                time.sleep(0.02)
        self.store.wait_until_idle()

    def converge(self):
        """Whatever came before, a quiet apply on the right day does it all, and one with no state writes nothing."""
        if self.wish.start and self.wish.start > day("apple"):
            self.apply(CLASSES)
            shop.pass_days(
                self.world,
                (date.fromisoformat(self.wish.start or day("apple")) - clock.today(0, clock.CALIFORNIA)).days,
            )
        code = self.apply(CLASSES) and self.apply(CLASSES)
        while code == 3 and self.offer_waits_for_its_turn():
            self.wait_until(min(each for each in self.dates if each and each > day("apple")))
            code = self.apply(CLASSES - {"overwrite"})
        assert code == 0
        self.world.assert_settled()

    def offer_waits_for_its_turn(self):
        fields = [field for change in self.world.plan()["changes"] for field in change["fields"]]
        return all("only one introductory offer" in str(field["blocked"]) for field in fields)


def _held_back(change):
    return any(each["blocked"] for each in change["fields"])


def _schedule_in_console(sandbox, yen):
    """For new subscribers only where it is a rise, in place of what is scheduled."""
    (pro,) = apple_products(sandbox, APP)["groups"][0]["subscriptions"]
    for row in pro["prices"]:
        if row["territory"] == "JPN" and (row["startDate"] or "") > day("apple"):
            sandbox.apple_api("DELETE", f"/v1/subscriptionPrices/{row['id']}")
    points = sandbox.apple_api("GET", f"/v1/subscriptions/{pro['id']}/pricePoints?filter[territory]=JPN&limit=8000")
    point = next(each for each in points["data"] if float(each["attributes"]["customerPrice"]) == yen)
    links = {"subscription": ("subscriptions", pro["id"]), "subscriptionPricePoint": (point["type"], point["id"])}
    data = {
        "type": "subscriptionPrices",
        "attributes": {"startDate": day("apple", 2), "preserveCurrentPrice": True},
        "relationships": {name: {"data": {"type": kind, "id": id}} for name, (kind, id) in links.items()},
    }
    sandbox.apple_api("POST", "/v1/subscriptionPrices", {"data": data})


@pytest.mark.parametrize("seed", range(FIRST, FIRST + COUNT))
def test_everybody_pays_what_the_plan_showed(world, seed):
    if FUTURE_OFFERS:
        world.store.configure(future_intro_offers=FUTURE_OFFERS)
    history = History(world, seed)
    try:
        history.play()
    except AssertionError as error:
        error.add_note("\n".join(["After:", *(" ".join(map(str, each)) for each in history.log)]))
        raise
    print(dict(history.tally))
