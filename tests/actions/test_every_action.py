"""The same troubles for each action that leaves the machine."""

from itertools import count

import pytest

from actions.desk import RAW, TEXT, action, only, outcome, statuses
from support import wordpress
from support.sandbox_messages import update

HOOK = "https://hooks.example.com/deploy"
ACTIONS = {
    "telegram": action("telegram.send_message", chat_id=123456, text=TEXT),
    "slack": action("slack.send_message", text=TEXT),
    "http": action("http.request", url=HOOK, body=TEXT),
    "http-keyed": action("http.request", url=HOOK, body=TEXT, idempotency_key="auto"),
    "x-post": action("x.create_post", text=TEXT),
    "x-mirror": action("x.mirror_telegram_message", update=RAW),
    "wordpress-post": action("wordpress.create_post", title="News", content=TEXT),
    "wordpress-mirror": action("wordpress.mirror_telegram_message", update=RAW),
}


class Case:
    def __init__(self, name, desk, site):
        self.name, self.desk, self.site = name, desk, site
        desk.rule(ACTIONS[name])
        self.reset()

    def reset(self):
        self.desk.world.reset()
        # So that only our own care stands between a repeat and a second post.
        self.desk.store.configure(x_refuses_duplicates=False)
        if self.site:
            self.site.reset()

    def fail(self, status, after=False):
        if self.site:
            self.site.fail(status, after=after)
        else:
            self.desk.store.fault("status_after" if after else "status", writes=True, status=status)

    def shown(self):
        if self.site:
            return [post["content"]["raw"].partition("<!--")[0] for post in self.site.posts()]
        return self.desk.texts(self.name.partition("-")[0])


def cases(*names):
    marked = [pytest.param(name, marks=[wordpress.needed] * name.startswith("wordpress")) for name in names]
    return pytest.mark.parametrize("case", marked, indirect=True)


every = cases(*ACTIONS)
mirrors = cases("x-mirror", "wordpress-mirror")
ONE = ["Tide 2.10 is out"]


@pytest.fixture
def case(request, desk):
    return Case(request.param, desk, request.getfixturevalue("site") if "wordpress" in request.param else None)


@every
def test_a_second_delivery_sends_nothing(case, desk):
    assert statuses(desk.emit().expect(0)) == ["done"]
    assert statuses(desk.emit().expect(0)) == []
    assert statuses(desk.emit({**update(), "update_id": 9}).expect(0)) == []
    assert case.shown() == ONE


@every
def test_a_429_is_waited_out(case, desk):
    case.fail(429)
    assert statuses(desk.emit().expect(0)) == ["done"]
    assert case.shown() == ONE
    assert case.site or desk.store.writes()[0]["status"] == 429


@every
def test_a_refusal_had_no_effect_and_is_retried(case, desk):
    case.fail(403)
    ran = desk.emit().expect(1)
    assert (statuses(ran), case.shown()) == (["refused"], [])
    assert "answered 403" in only(ran)["message"]
    desk.again("retry", ran).expect(0)
    desk.again("retry", ran).expect(0)
    assert case.shown() == ONE


@cases("telegram", "slack", "http")
@pytest.mark.parametrize("fault", [{"effect": "lose_after"}, {"effect": "status_after", "status": 502}])
def test_a_lost_answer_is_unknown_and_never_repeated(case, desk, fault):
    desk.store.fault(**fault, writes=True)
    ran = desk.emit().expect(5)
    assert statuses(ran) == ["unknown"]
    assert list(only(desk.again("replay", ran).expect(4))["blockers"]) == ["unsafe-contract"]
    assert statuses(desk.again("retry", ran).expect(4)) == ["blocked"]
    assert (case.shown(), len(desk.store.writes())) == (ONE, 1)


@cases("http-keyed", "x-post", "x-mirror", "wordpress-post", "wordpress-mirror")
def test_a_lost_answer_is_settled_where_that_can_be_done(case, desk):
    case.fail(502, after=True)
    assert statuses(desk.emit().expect(0)) == ["done"]
    assert case.shown() == ONE


@cases("x-post", "x-mirror", "wordpress-post", "wordpress-mirror")
def test_a_post_that_a_look_shows_absent_is_retried_but_not_replayed(case, desk):
    case.fail(503)
    ran = desk.emit().expect(1)
    assert (statuses(ran), case.shown()) == (["refused"], [])
    assert list(only(desk.again("replay", ran).expect(4))["blockers"]) == ["unsafe-contract"]
    desk.again("retry", ran).expect(0)
    assert case.shown() == ONE


@every
def test_a_kill_after_each_journal_write_never_sends_twice(case, desk):
    unknown = 0
    for writes in count(1):
        case.reset()
        if not desk.killed(writes):
            break
        ran = desk.emit().expect(0, 5)
        unknown += "unknown" in statuses(ran)
        if ran.json["run"]:
            desk.again("retry", ran).expect(0, 4)
        assert case.shown() == ONE or (case.shown() == [] and statuses(ran) == ["unknown"]), writes
    assert writes > 4
    assert bool(unknown) == (case.name != "http-keyed")


@mirrors
def test_a_mirror_follows_edits_and_ignores_stale_versions(case, desk):
    assert outcome(desk.emit(update("One"))) == "created"
    assert outcome(desk.emit(update("Three", edit=30))) == "updated"
    assert outcome(desk.emit(update("Two", edit=20))) == "stale"
    assert outcome(desk.emit(update("Three", edit=50))) == "unchanged"
    assert outcome(desk.emit(update("Four", edit=40))) == "stale"
    assert case.shown() == ["Three"]


@mirrors
def test_an_edit_that_overtakes_its_original_wins(case, desk):
    desk.emit(update("Two", edit=20)).expect(0)
    desk.emit(update("One")).expect(0)
    assert case.shown() == ["Two"]


@mirrors
def test_a_runner_with_no_state_finds_the_post(case, desk):
    desk.emit(update("One & example.com")).expect(0)
    assert outcome(desk.elsewhere().emit(update("One & example.com"))) == "unchanged"
    desk.emit(update("Two", edit=20)).expect(0)
    other = desk.elsewhere()
    other.emit(update("One & example.com")).expect(0)
    assert case.shown() == ["Two"]
    assert outcome(other.emit(update("Three", edit=30))) == "updated"
    assert case.shown() == ["Three"]


@mirrors
def test_an_edit_after_a_kill_at_any_point_leaves_one_current_post(case, desk):
    for writes in count(1):
        case.reset()
        if not desk.killed(writes, update("One")):
            break
        desk.emit(update("Two", edit=20)).expect(0, 5)
        # Killed before the mirror began, X's side knows nothing of the original, and does not risk a second post.
        held_back = case.name == "x-mirror" and writes in (3, 4) and case.shown() == []
        assert case.shown() == ["Two"] or held_back, writes


@mirrors
def test_a_mirror_takes_only_channels_unless_told(case, desk):
    private = update("Buy now", chat={"id": 77, "type": "private"})
    assert outcome(desk.emit(private)) == "skipped"
    assert outcome(desk.emit(update(None, photo=[{"file_id": "a"}]))) == "skipped"
    assert outcome(desk.emit({"update_id": 1, "poll": {}})) == "skipped"
    desk.rule(action(ACTIONS[case.name]["kind"], update=RAW, chats=[77]))
    assert outcome(desk.emit(update())) == "skipped"
    desk.emit(update(None, number=2, caption="Mine", chat={"id": 77, "type": "private"})).expect(0)
    assert case.shown() == ["Mine"]


@mirrors
def test_a_file_link_is_never_published(case, desk):
    link = f"https://api.telegram.org/file/bot{desk.world.env['TELEGRAM_BOT_TOKEN']}/photos/1.jpg"
    entities = [
        {"type": "text_link", "offset": 0, "length": 5, "url": link},
        {"type": "url", "offset": 6, "length": len(link)},
    ]
    desk.emit(update(f"Photo {link} here", entities=entities)).expect(0)
    assert case.shown() == ["Photo  here"]


@cases("telegram", "slack", "x-post", "wordpress-post")
def test_missing_credentials_are_named(case, desk):
    names = ("TELEGRAM_BOT_TOKEN", "SLACK_WEBHOOK_URL", "X_API_SECRET", "WORDPRESS_APP_PASSWORD")
    ran = desk.emit(env=dict.fromkeys(names)).expect(1)
    assert any(f"needs {name}" in only(ran)["message"] for name in names)
    desk.again("retry", ran).expect(0)
    assert case.shown() == ONE
