"""What SQLite and PostgreSQL both promise."""

import time
from contextlib import ExitStack, closing

import pytest

from listings.shop import on_play
from rules.rulebook import tamper
from storeplan.core.contract import CREATE_UNIQUE, SET
from storeplan.core.evidence import Baseline
from storeplan.core.faults import Later
from storeplan.state.ancestry import Ancestry
from storeplan.state.baselines import Baselines
from storeplan.state.connection import connect
from storeplan.state.git import Checkout
from storeplan.state.journal import Journal, Scope
from storeplan.state.outbox import Held, Outbox

SCOPE = Scope("play:com.example.tide", "tide/play")
SLOT = "tide/play/listing/en-US", "name"


@pytest.fixture
def pair(either, monkeypatch, tmp_path):
    """Two connections, as two runs have."""
    for name, value in (either.env | {"STOREPLAN_LOCK_DIR": str(tmp_path / "locks")}).items():
        monkeypatch.setenv(name, value)
    with ExitStack() as stack:
        yield [stack.enter_context(closing(connect(either.folder))) for _ in range(2)]


def test_a_transaction_is_whole_or_nothing_and_spares_the_one_before(pair):
    ours, theirs = (Outbox(each, "run", False) for each in pair)
    with ours.database.soon():
        ours.remember("before", 1)
    with pytest.raises(KeyError), ours.database:
        ours.remember("read", 2)
        assert (ours.recall("read"), theirs.recall("read")) == (2, None)
        ours.remember("unread", 3)
        raise KeyError
    ours.remember("after", 4)
    assert [theirs.recall(each) for each in ("before", "read", "unread", "after")] == [1, None, None, 4]


def test_text_stays_text(pair):
    ours, theirs = (Journal(each, SCOPE, "run", "key") for each in pair)
    text = "'; DROP TABLE steps; -- \\' %s ? $1 مرحبا 🌊" + "".join(map(chr, range(0x4E00, 0x6E00)))
    entry = ours.intend(f"tide/play/{text[:40]}", "POST /", text, CREATE_UNIQUE)
    assert [(each.address, each.creates) for each in theirs.open_entries()] == [(f"tide/play/{text[:40]}", True)]
    ours.conclude(entry, "done", "17", message="a NUL \0 and half a pair \ud83c")
    assert (theirs.created(text), theirs.created(text[:-1]), theirs.open_entries()) == ("17", None, [])
    ours.removed("17")
    assert theirs.created(text) is None and theirs.done(text)


def test_only_a_run_with_an_open_create_is_waited_for(pair):
    journal = Journal(pair[0], SCOPE, "run", "key")
    journal.intend("tide/play/a", "PUT /", "a", SET)
    assert journal.last_sign_of_life() == 0
    journal.intend("tide/play/b", "POST /", "b", CREATE_UNIQUE)
    assert journal.last_sign_of_life() == max(each.at for each in journal.open_entries())


def test_a_checkouts_own_baseline_leaves_the_others_theirs(pair, tmp_path):
    def baselines(database, name):
        (tmp_path / name).mkdir()  # A checkout whose folder is gone counts as renamed.
        checkout = Checkout(tmp_path / name)
        return Baselines(database, SCOPE, checkout, Ancestry(checkout, database), set())

    here, there = baselines(pair[0], "a"), baselines(pair[1], "b")

    def values():
        return [[mark.value for mark in each.read()[SLOT]] for each in (here, there)]

    there.record({SLOT: Baseline("applied", "applied")})
    here.record({SLOT: Baseline("pulled", "pulled")}, this_checkout_only=True)
    assert values() == [["pulled"], ["applied"]]
    there.record({SLOT: Baseline("applied again", "applied again")})
    assert values() == [["applied again"]] * 2


def test_a_lock_has_one_holder_until_it_is_released_or_forced(pair, monkeypatch):
    monkeypatch.setattr("storeplan.state.postgres_locks._FRESH_SECONDS", 0)
    first, second, sibling = (each.lock("key", "The app") for each in (*pair, pair[0]))
    first.acquire("apply", force=False)
    for loser in (second, sibling):
        with pytest.raises(Later, match=r"The app is locked by .*`storeplan apply`"):
            loser.acquire("plan", force=False)
    pair[1].lock("another key", "Another app").acquire("apply", force=False)
    first.check()
    second.acquire("halt", force=True)
    with pytest.raises(Later, match="has taken the lock"):
        first.check()
    first.release()
    second.check()
    second.release()
    sibling.acquire("apply", force=False)


def test_twelve_silent_hours_free_a_lock(pair, monkeypatch):
    first, second = (each.lock("key", "The app") for each in pair)
    first.acquire("apply", force=False)
    start = time.time()
    monkeypatch.setattr(time, "time", lambda: start + 11.9 * 3600)
    with pytest.raises(Later):
        second.acquire("apply", force=False)
    monkeypatch.setattr(time, "time", lambda: start + 12.1 * 3600)
    second.acquire("apply", force=False)


def test_a_mutex_keeps_out_the_same_run_too(pair):
    first, sibling, other = (each.mutex("flow") for each in (pair[0], *pair))
    assert [each.acquire() for each in (first, sibling, other)] == [True, False, False]
    first.release()
    assert other.acquire()


def test_what_a_run_owes_passes_to_one_other_and_only_once_it_is_gone(pair):
    heir, rival = Outbox(pair[1], "heir", False), Outbox(pair[0], "rival", False)
    with Outbox(pair[0], "owner", False) as owner:
        assert [each.add({"id": "e"}, ()) for each in (owner, heir)] == [True, False]
        owner.hold(held := Held("tide/play/details", "key", "digest", {}))
        (event,) = heir.due()
        assert not heir.claim(event) and heir.abandoned() == []
    assert heir.abandoned() == [held]
    assert [each.claim(event) for each in (heir, rival)] == [True, False]
    heir.delivered(event)
    assert rival.due() == []


def test_a_newer_format_is_refused(either):
    on_play(either, description="Tides")
    either.run("runs").expect(0)
    tamper(either, "UPDATE format SET version = 99" if either.database else "PRAGMA user_version = 99")
    said = either.apply().expect(2).err
    assert "format 99" in said and "Upgrade storeplan" in said
    assert either.store.requests() == []
