"""Telegram and Slack."""

import json

import pytest

from actions.desk import TEXT, action, only, statuses
from support.sandbox_messages import update

REVIEW = "<!channel> <b>1.0</b> &amp; *so* _bad_ [a](b) `x` \\ ~|| 😀!"


def telegram(text, **args):
    return action("telegram.send_message", **{"chat_id": -100500, "text": text, **args})


@pytest.mark.parametrize(
    ("mode", "text", "kinds"),
    [
        (None, f"New {TEXT}", []),
        ("HTML", f"<b>New</b> {TEXT}", ["bold"]),
        ("MarkdownV2", f"*New* {TEXT}", ["bold"]),
        ("MarkdownV2", f"New `{TEXT}`", ["code"]),
        ("MarkdownV2", f"New ```\n{TEXT}```", ["pre"]),
    ],
)
def test_event_text_stays_text_on_telegram(desk, mode, text, kinds):
    desk.rule(telegram(text, parse_mode=mode))
    desk.emit(update(REVIEW)).expect(0)
    (sent,) = desk.sent("telegram")
    assert (sent["text"], [each["type"] for each in sent["entities"]]) == (f"New {REVIEW}", kinds)


@pytest.mark.parametrize(("mode", "text"), [("HTML", f'<a href="{TEXT}">Go</a>'), ("MarkdownV2", f"[Go]({TEXT})")])
def test_event_text_stays_inside_a_telegram_link(desk, mode, text):
    desk.rule(telegram(text, parse_mode=mode))
    desk.emit(update(url := 'https://example.com/a_(b)?c="d"&e')).expect(0)
    assert [each["url"] for each in desk.sent("telegram")[0]["entities"]] == [url]


@pytest.mark.parametrize(("mode", "text"), [(None, TEXT), ("HTML", f"<b>{TEXT}</b>"), ("MarkdownV2", f"*{TEXT}*")])
def test_a_long_message_is_cut_between_lines_with_its_markup_whole(desk, mode, text):
    desk.rule(telegram(text, parse_mode=mode))
    # Under 4,096 characters, but over it in UTF-16.
    ran = desk.emit(update(long := "😀😀😀😀😀 <1.0>\n" * 300)).expect(0)
    first, second = desk.sent("telegram")
    assert (first["text"] + second["text"], first["text"][-1]) == (long, "\n")
    assert len(first["entities"]) == len(second["entities"]) == bool(mode)
    assert only(ran)["outputs"]["message_ids"] == [1, 2]


def test_a_message_that_fails_halfway_is_partial(desk):
    desk.rule(telegram(TEXT))
    desk.store.fault("status", status=403, skip=1)
    ran = desk.emit(update("a" * 5000)).expect(1)
    assert statuses(ran) == ["partial"]
    desk.again("retry", ran).expect(4)
    assert desk.texts("telegram") == ["a" * 4096]


@pytest.mark.parametrize("sending", [telegram(TEXT), action("slack.send_message", text=TEXT)])
def test_the_rate_limit_is_waited_for_as_long_as_it_asks(desk, sending):
    desk.store.configure(quotas=True)
    desk.rule(sending, dict(sending))
    desk.emit().expect(0)
    answers = [each["status"] for each in desk.store.writes()]
    assert answers.count(200) == 2 and answers.count(429) <= 1


def test_a_long_wait_is_left_to_retry(desk):
    desk.rule(telegram(TEXT))
    desk.store.fault("status", status=429, retry_after=600)
    ran = desk.emit().expect(5)
    assert statuses(ran) == ["later"]
    desk.again("retry", ran).expect(0)
    assert len(desk.texts("telegram")) == 1


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ({"text": "Version 2.10", "parse_mode": "MarkdownV2"}, "Character '.' is reserved"),
        ({"text": "Hi", "chat_id": "nobody"}, "chat not found"),
        ({"text": "Hi", "chat_id": -5}, "`chat_id` is now -1005"),
        ({"text": "Hi", "account": "OLD"}, "401"),
    ],
)
def test_telegram_s_refusals_are_explained(desk, args, said):
    desk.world.extra_env["TELEGRAM_OLD_BOT_TOKEN"] = "1:revoked-a-long-time-ago"
    desk.store.configure(telegram_moved_chats={"-5": "-1005"})
    desk.rule(telegram(**args))
    assert said in only(desk.emit().expect(1))["message"]
    assert len(desk.store.writes()) == 1


def test_an_error_that_quotes_the_url_shows_no_token(desk, receiver):
    env = desk.world.env
    receiver.answer = 404, {}, f"No route for /services/{env['SLACK_WEBHOOK_URL'].rpartition('/')[2]}"
    desk.rule(action("slack.send_message", text="Hi"))
    ran = desk.emit(env={"STOREPLAN_SLACK_URL": receiver.url}).expect(1)
    assert only(ran)["message"] == "Slack answered 404: No route for /services/[redacted]."


def test_a_review_pings_nobody_on_slack_and_the_author_can(desk):
    blocks = [{"type": "section", "text": {"type": "mrkdwn", "text": TEXT}}]
    desk.rule(action("slack.send_message", text=f"<@U1> {TEXT}", blocks=blocks))
    desk.emit(update(REVIEW)).expect(0)
    desk.rule(action("slack.send_message", text=f"<{TEXT}|Open>"))
    desk.emit(update("!channel", number=2)).expect(0)
    first, second = desk.sent("slack")
    assert (first["text"], first["pings"], second["pings"]) == (f"<@U1> {REVIEW}\n{REVIEW}", ["@U1"], [])


def test_an_event_s_list_or_bare_name_pings_nobody_in_a_block(desk, receiver):
    desk.rule(
        action(
            "slack.send_message",
            text="x",
            blocks=[{"type": "context", "elements": "{{ event.attrs.raw_update.notes }}"}],
        )
    )
    payload = update() | {"notes": [{"type": "mrkdwn", "text": "<!here> @here"}]}
    desk.emit(payload, env={"SLACK_WEBHOOK_URL": f"{receiver.url}/hook"}).expect(0)
    (block,) = json.loads(receiver.got[0][2])["blocks"]
    assert block["elements"] == [{"type": "mrkdwn", "text": "&lt;!here&gt; @here", "verbatim": True}]


def test_slack_is_not_left_to_cut_a_text(desk):
    desk.rule(action("slack.send_message", text=TEXT))
    assert "40,000" in only(desk.emit(update("a" * 40_001)).expect(1))["message"]
    assert desk.store.writes() == []


@pytest.mark.parametrize("payload", [[1], {"message": {}}, update(date="today"), update(entities=[{}]), update(5)])
def test_what_is_no_update_is_bad_input(desk, payload):
    desk.rule(telegram("Hi"))
    assert "not a Telegram update" in desk.emit(payload).expect(2).text


@pytest.mark.parametrize("long", ["Tides & swell. " * 400, "&" * 1500], ids=["words", "entities"])
def test_long_event_text_is_fitted_to_slacks_blocks(desk, long):
    header = {"type": "header", "text": {"type": "plain_text", "text": TEXT}}
    text = {"type": "mrkdwn", "text": TEXT}
    blocks = [header, {"type": "section", "fields": [dict(text)]}, {"type": "section", "block_id": "a", "text": text}]
    desk.rule(action("slack.send_message", text="A review", blocks=blocks))
    desk.emit(update(long)).expect(0)
    ((header, fields, *sections),) = [each["sent"]["blocks"] for each in desk.sent("slack")]
    assert header["text"]["text"].endswith("…") and fields["fields"][0]["text"].endswith("…")
    assert "".join(each["text"]["text"].replace("&amp;", "&") for each in sections) == long
    assert [each.get("block_id") for each in sections] == ["a", None, None]


def test_too_many_slack_blocks_are_found_offline(desk):
    desk.rule(action("slack.send_message", text="A", blocks=[{"type": "divider"} for _ in range(51)]))
    assert "Slack takes 50" in desk.run("validate").expect(0).text
