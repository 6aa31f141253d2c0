import socket

import pytest

from actions.desk import RAW, TEXT, action, statuses
from support import wordpress

BOTH = action("wordpress.mirror_telegram_message", update=RAW), action("x.mirror_telegram_message", update=RAW)


def test_a_pure_action_with_a_notification(desk):
    notify = action("telegram.send_message", chat_id=123456, text="inspection completed")
    desk.rule({**action("log.write", message="inspection completed"), "on_success": [notify]})
    ran = desk.emit().expect(0)
    assert statuses(ran) == ["done", "done"]
    assert statuses(desk.again("replay", ran).expect(4)) == ["done", "blocked"]
    assert [(each["to"], each["text"]) for each in desk.sent("telegram")] == [("123456", "inspection completed")]


@wordpress.needed
@pytest.mark.parametrize("down", ["unreachable", "every request fails", "posting fails"])
def test_wordpress_up_and_x_down(desk, site, down):
    desk.rule(*BOTH)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        env = {"STOREPLAN_X_URL": f"http://127.0.0.1:{deaf.getsockname()[1]}"} if down == "unreachable" else {}
        desk.store.fault("status", path="^/2/", writes=down == "posting fails", status=503, times=None)
        ran = desk.run("emit", "telegram.update", desk.file(), env=env).expect(1)
    assert ": partial" in ran.out
    assert "done wordpress.mirror_telegram_message: Posted" in ran.out
    assert "refused x.mirror_telegram_message: X " in ran.out
    assert (len(site.posts()), desk.texts("x")) == (1, [])

    desk.store.clear_faults()
    desk.run("retry", desk.run("runs", "--format", "json").json["runs"][0]["id"]).expect(0)
    assert (len(site.posts()), desk.texts("x")) == (1, ["Tide 2.10 is out"])


def test_with_the_sandbox_nothing_reaches_a_real_destination(desk, receiver):
    desk.rule(
        *BOTH,
        action("telegram.send_message", chat_id="@tidenews", text=TEXT, account="NEWS"),
        action("slack.send_message", text=f"<!here> {TEXT}"),
        action("http.request", url=f"{receiver.url}/deploy", body=TEXT),
        action("http.request", url={"env": "HOOK"}, json={"key": {"env": "HOOK"}}),
    )
    real = ("HOOK", "WORDPRESS_URL", "SLACK_WEBHOOK_URL", "STOREPLAN_TELEGRAM_URL", "STOREPLAN_X_URL")
    ran = desk.emit(None, "--sandbox", env=dict.fromkeys(real, receiver.url)).expect(0)
    assert statuses(ran) == ["done"] * 6
    assert (receiver.got, desk.store.requests()) == ([], [])
    shown = desk.run("sandbox", "messages").expect(0).out
    for line in ("wordpress  tg-1001234567890-45", "telegram  @tidenews", "(pings !here)", "/deploy\n    Tide 2.10"):
        assert line in shown
    assert len(desk.run("sandbox", "messages", "--service=http", "--format=json").json["messages"]) == 2
