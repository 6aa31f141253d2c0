"""Whose a value is, over random histories of commits, applies and edits in the console."""

from hypothesis import given, settings
from hypothesis import strategies as st

from storeplan.core.change import Doubt, Landing
from storeplan.core.evidence import Baseline, Evidence, Revision, SentValue
from storeplan.core.field import Table, Text
from storeplan.core.seen import Seen
from storeplan.planning.ownership import Replacement

quick = settings(max_examples=400, derandomize=True, deadline=None, database=None)
SLOT = ("address", "field")
TEXT, PRICES = Text("field"), Table("field")
letters = st.sampled_from("abcd")
amounts = st.sampled_from("123")


def needs_overwrite(field, live, wanted, evidence):
    return not Replacement(field, SLOT, Seen({"field": live}, Landing.LIVE), wanted, evidence).is_ordinary()


def converted(declared):
    """What a store makes of declared prices."""
    return {"IN": f"{declared['US']}00", "DE": f"{declared['US']}0"} | declared


def evidence_of(applied, declared, base, baseline):
    """`applied` are the commits up to the baseline's, and `declared` is the newest one."""
    history = [*(Revision(each, superseded=True) for each in applied[base % len(applied) :]), Revision(declared)]
    by_state = Evidence({SLOT: [baseline]})
    return by_state, Evidence(by_state.marks, {SLOT: history}, {SLOT: history[0].value}, has_base=True)


@quick
@given(letters, letters, st.lists(st.tuples(letters, st.booleans()), max_size=3), st.lists(letters, max_size=2))
def test_a_value_is_ours_only_on_evidence_that_counts(live, wanted, sent, history):
    marks = [SentValue(value, value, doubt=None if counts else Doubt.NEWER_COMMIT) for value, counts in sent]
    ours = {wanted, *history, *(value for value, counts in sent if counts)}
    evidence = Evidence({SLOT: marks}, {SLOT: list(map(Revision, history))})
    assert needs_overwrite(TEXT, live, wanted, evidence) == (live not in ours)


@quick
@given(st.lists(letters, min_size=1, max_size=4), letters, letters | st.none(), st.integers(0, 3), st.booleans())
def test_a_base_never_removes_the_guard_on_a_text(applied, wanted, live, base, from_a_newer_commit):
    baseline = Baseline(applied[-1], applied[-1], doubt=Doubt.NEWER_COMMIT if from_a_newer_commit else None)
    by_state, both = evidence_of(applied, wanted, base, baseline)
    ours = live == wanted or (live == applied[-1] and not from_a_newer_commit)
    assert needs_overwrite(TEXT, live, wanted, by_state) == needs_overwrite(TEXT, live, wanted, both) == (not ours)


declarations = st.fixed_dictionaries({"US": amounts}, optional={"DE": st.sampled_from(["11", "22"])})
console_edits = st.dictionaries(st.sampled_from(["US", "DE", "IN"]), st.sampled_from(["1", "2", "11", "100", "7"]))


@quick
@given(st.lists(declarations, min_size=1, max_size=4), declarations, console_edits, st.integers(0, 3))
def test_a_base_never_lets_a_price_from_the_console_be_replaced(applied, declared, edits, base):
    agreed, wanted = converted(applied[-1]), converted(declared)
    live = agreed | edits
    if all(live[territory] == amount for territory, amount in declared.items()):
        return  # The store is as declared, so no price is converted anew.
    by_state, both = evidence_of(applied, declared, base, Baseline(agreed, agreed))
    replaces_theirs = any(amount not in (agreed[key], wanted[key]) for key, amount in live.items())
    assert needs_overwrite(PRICES, live, wanted, by_state) == replaces_theirs
    assert needs_overwrite(PRICES, live, wanted, both) == replaces_theirs


@quick
@given(st.lists(letters, min_size=2, max_size=5), letters, st.integers(0, 3))
def test_old_state_does_not_blame_the_console_for_what_another_runner_applied(applied, wanted, last_seen):
    last_seen %= len(applied)
    history = [Revision(value, superseded=at <= last_seen) for at, value in enumerate([*applied, wanted])]
    baseline = Baseline(applied[last_seen], applied[last_seen])
    evidence = Evidence({SLOT: [baseline]}, {SLOT: history}, {SLOT: applied[0]}, has_base=True)
    assert not needs_overwrite(TEXT, applied[-1], wanted, evidence)
