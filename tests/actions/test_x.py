import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oauthlib.oauth1 import Client

from actions.desk import RAW, TEXT, action, only, outcome, statuses
from storeplan_providers.actions import x_text
from storeplan_providers.actions.telegram_update import message_in
from storeplan_sandbox.messages.accounts import X_VARIABLES
from storeplan_sandbox.messages.x import weight
from support.sandbox_messages import CHANNEL, update


@pytest.fixture
def desk(desk):
    desk.rule(action("x.mirror_telegram_message", update=RAW))
    return desk


def test_links_are_spelt_out_and_names_notify_nobody(desk):
    entities = [{"type": "text_link", "offset": 3, "length": 5, "url": "https://example.com/@tide"}]
    desk.emit(update("😀 Notes by @anna", entities=entities)).expect(0)
    assert desk.texts("x") == ["😀 Notes (https://example.com/@tide) by @\u2060anna"]
    desk.rule(action("x.create_post", text=f"@tide {TEXT}"))
    desk.emit(update("@anna", number=2)).expect(0)
    assert desk.sent("x")[1]["pings"] == ["@tide"]


def test_a_long_message_is_cut_by_weight_and_links_to_the_rest(desk):
    desk.emit(update("潮" * 140)).expect(0)
    desk.emit(update("潮" * 141, number=2, chat={"id": CHANNEL, "type": "channel", "username": "tide"})).expect(0)
    assert desk.texts("x") == ["潮" * 140, "潮" * 127 + "… https://t.me/tide/2"]


@given(
    st.lists(
        st.sampled_from(["a ", "\n", "潮", "👨‍👩‍👧", "e\u0301", " a.io ", " https://a.io/b. ", "…", " @b"]), min_size=60
    )
)
def test_no_mirrored_text_is_over_the_limit(pieces):
    assert weight(x_text.of_message(message_in(update("".join(pieces))))) <= 280


@pytest.mark.parametrize("why", ["too late", "too many", "not allowed"])
def test_an_edit_that_x_refuses_is_no_new_post(desk, why):
    desk.emit(update("Last")).expect(0)
    desk.store.advance(1801 if why == "too late" else 0)
    desk.store.configure(x_allows_edits=why != "not allowed")
    for number in range(1, 6 if why == "too many" else 0):
        desk.emit(update(f"Last {number}", edit=number)).expect(0)
    before = desk.texts("x")
    assert "keeps its text" in only(desk.emit(update("Two", edit=20)).expect(1))["message"]
    assert desk.texts("x") == before


def test_an_edit_of_an_unknown_message_posts_nothing(desk):
    desk.emit(update("One")).expect(0)
    assert outcome(desk.elsewhere().emit(update("Two", edit=20))) == "skipped"
    assert desk.texts("x") == ["One"]


def test_a_message_does_not_take_over_the_post_of_its_twin(desk):
    desk.emit(update("Good morning")).expect(0)
    assert "duplicate content" in only(desk.emit(update("Good morning", number=2)).expect(1))["message"]
    desk.emit(update("Good evening", number=2, edit=5)).expect(0)
    assert desk.texts("x") == ["Good morning", "Good evening"]


def test_a_post_that_lists_late_is_waited_for(desk):
    desk.store.configure(list_lag=0.5)
    desk.store.fault("lose_after", writes=True)
    assert outcome(desk.emit()) == "created"
    assert len(desk.store.writes()) == 1


def test_without_reads_a_lost_answer_stays_unknown_and_holds_back_edits(desk):
    desk.store.configure(x_allows_reads=False)
    desk.store.fault("lose_after", writes=True)
    assert statuses(desk.emit(update("One")).expect(5)) == ["unknown"]
    ran = desk.emit(update("Two", edit=20)).expect(1)
    assert desk.texts("x") == ["One"]
    desk.store.configure(x_allows_reads=True)
    desk.again("retry", ran).expect(0)
    assert desk.texts("x") == ["Two"]


def test_a_kill_while_x_answers_is_settled_by_the_next_edit(desk):
    desk.store.fault("hang_after", writes=True)
    desk.world.killed_at_fault("emit", "telegram.update", desk.file(update("One")))
    desk.emit(update("Two", edit=20)).expect(0, 5)
    assert desk.texts("x") == ["Two"]


def test_a_spent_quota_is_left_for_later(desk):
    desk.store.configure(x_post_limit=1)
    desk.emit(update("One")).expect(0)
    ran = desk.emit(update("Two", number=2)).expect(5)
    desk.store.advance(900)
    desk.again("retry", ran).expect(0)
    assert desk.texts("x") == ["One", "Two"]


def test_the_sandbox_checks_signatures(desk):
    url, keys = f"{desk.store.url}/2/tweets", [desk.store.env[name] for name in X_VARIABLES]
    good = Client(*keys).sign(url, "POST")[1]
    bad = [
        Client(*keys[:3], "another").sign(url, "POST")[1],
        Client(*keys, timestamp="1000000000").sign(url, "POST")[1],
        Client(*keys).sign(f"{url}?a=1", "POST")[1],
    ]
    with httpx.Client(trust_env=False, verify=False) as client:
        answers = [client.post(url, json={"text": "Hi"}, headers=each).status_code for each in (*bad, good, good)]
    assert answers == [401, 401, 401, 201, 401]


@pytest.mark.parametrize("noun", ["post", "tweet"])
def test_an_edited_post_is_found_under_either_name_for_its_versions(desk, noun):
    desk.store.configure(x_field_names=noun)
    desk.emit(update("One")).expect(0)
    desk.emit(update("Two", edit=20)).expect(0)
    desk.elsewhere().emit(update("One")).expect(0)
    assert desk.texts("x") == ["Two"]


def test_a_strangers_channel_is_not_mirrored(desk):
    desk.emit(update("Ours")).expect(0)
    assert outcome(desk.emit(update("Spam", number=2, chat={"id": CHANNEL - 1, "type": "channel"}))) == "skipped"
    desk.rule(action("x.mirror_telegram_message", update=RAW, chats=[CHANNEL, CHANNEL - 2]))
    desk.emit(update("Also ours", number=3, chat={"id": CHANNEL - 2, "type": "channel"})).expect(0)
    assert desk.texts("x") == ["Ours", "Also ours"]
