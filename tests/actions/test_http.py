import json

import pytest

from actions.desk import TEXT, action, only, statuses
from actions.desk import Receiver as Elsewhere
from storeplan_providers.actions.http import HttpRequest
from support.sandbox_messages import update

TOKEN = "hook-0123456789abcdefghijklmnop"


def keyed(url="https://hooks.example.com/deploy"):
    key = "post-{{ event.attrs.message_id }}"
    return action("http.request", url=url, headers={"X-Token": {"env": "HOOK_TOKEN"}}, idempotency_key=key)


@pytest.fixture(autouse=True)
def token(desk):
    desk.world.extra_env["HOOK_TOKEN"] = TOKEN


def test_a_keyed_request_replays_with_the_same_key(desk):
    desk.rule(keyed())
    desk.store.fault("lose_after", times=None)
    ran = desk.emit().expect(5)
    assert (tries := desk.store.faults_fired()) >= 4
    desk.store.clear_faults()
    assert statuses(desk.again("replay", ran).expect(0)) == ["done"]
    assert [(each["key"], each["deliveries"]) for each in desk.sent("http")] == [("post-45", tries + 1)]


@pytest.mark.parametrize("blocker", ["chain-changed", "contract-changed", "authorization-changed"])
def test_a_change_blocks_the_replay(desk, blocker, monkeypatch):
    desk.rule(keyed())
    ran = desk.emit().expect(0)
    if blocker == "chain-changed":
        desk.rule(keyed("https://hooks.example.com/other"))
    elif blocker == "contract-changed":
        monkeypatch.setattr(HttpRequest, "version", 2)
    else:
        desk.world.extra_env["HOOK_TOKEN"] += "2"
    assert list(only(desk.again("replay", ran).expect(4))["blockers"]) == [blocker]
    assert len(desk.store.writes()) == 1


def test_event_text_stays_text_in_every_part(desk, receiver):
    headers = {"X-Note": TEXT, "X-Token": {"env": "HOOK_TOKEN"}}
    desk.rule(
        action("http.request", url=f"{receiver.url}/a/{TEXT}?q={TEXT}", headers=headers, json={"note": TEXT}),
        action("http.request", url=receiver.url, body=f'["{TEXT}"]', content_type="application/json"),
        action("http.request", url=receiver.url, body=f"q={TEXT}", content_type="application/x-www-form-urlencoded"),
    )
    desk.emit(update(text := 'é/?&"\r\nX-More: 1')).expect(0)
    (path, got, body), (_, _, listed), (_, _, form) = receiver.got
    encoded = "%C3%A9%2F%3F%26%22%0D%0AX-More%3A%201"
    assert (path, form) == (f"/a/{encoded}?q={encoded}", f"q={encoded}")
    assert (got["X-Note"], got["X-More"], got["X-Token"]) == ('%C3%A9/?&"%0D%0AX-More: 1', None, TOKEN)
    assert (json.loads(body), json.loads(listed)) == ({"note": text}, [text])


def test_event_text_cannot_climb_the_path(desk, receiver):
    desk.rule(action("http.request", url=f"{receiver.url}/notes/{TEXT}/x"))
    assert (statuses(desk.emit(update("..")).expect(1)), receiver.got) == (["refused"], [])


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ({"url": TEXT}, "before any template"),
        ({"url": f"https://example.com{TEXT}"}, "before any template"),
        ({"url": f"https://{TEXT}.example.com/"}, "before any template"),
        ({"url": "file:///notes"}, "not an http or https address"),
        ({"headers": {"Host": TEXT}}, "not a header that a rule can set"),
        ({"headers": "{{ event.attrs.raw_update }}"}, "written out in the rule"),
        ({"json": {}, "body": ""}, "not both"),
    ],
)
def test_validate_refuses_a_request_that_an_event_could_steer(desk, args, said):
    desk.rule(action("http.request", **{"url": "https://example.com/", **args}))
    ran = desk.run("validate").expect(2)
    assert said in ran.text and "storeplan.yaml:" in ran.text


@pytest.mark.parametrize(("status", "ends"), [(302, "unknown"), (307, "refused"), (308, "refused")])
def test_no_redirect_is_followed(desk, receiver, status, ends):
    with Elsewhere() as elsewhere:
        receiver.answer = status, {"Location": elsewhere.url}, ""
        desk.rule(action("http.request", url=receiver.url, headers={"X-Token": {"env": "HOOK_TOKEN"}}))
        assert statuses(desk.emit().expect(1, 5)) == [ends]
        assert (len(receiver.got), elsewhere.got) == (1, [])


def test_a_follow_up_reads_the_answer_without_its_secrets(desk, receiver):
    receiver.answer = 201, {}, json.dumps({"ticket": 7, "echo": TOKEN})
    note = action("log.write", message="{{ result.outputs.json.ticket }} {{ result.outputs.json.echo }}")
    desk.rule({**keyed(receiver.url), "on_success": [note]})
    assert "7 [redacted]" in desk.emit().expect(0).out


def test_a_secret_url_is_never_shown(desk, receiver):
    desk.rule(action("http.request", url={"env": "HOOK_URL"}))
    receiver.answer = 404, {}, f"Cannot POST /hooks/{TOKEN}"
    assert TOKEN not in desk.emit(env={"HOOK_URL": f"{receiver.url}/hooks/{TOKEN}"}).expect(1).text
    desk.emit(update(number=2), env={"HOOK_URL": f"https://example.com/hooks/{TOKEN}"}).expect(0)
    assert [each["to"] for each in desk.sent("http")] == ["POST example.com/redacted"]


def test_a_body_is_escaped_for_the_type_in_its_headers(desk, receiver):
    desk.rule(action("http.request", url=receiver.url, body=f'["{TEXT}"]', headers={"Content-Type": "text/json"}))
    desk.emit(update(text := '", "more')).expect(0)
    assert json.loads(receiver.got[0][2]) == [text]


@pytest.mark.parametrize("quoted", ["abc/def+ghi", "abc\\/def+ghi", "abc%2Fdef%2Bghi"])
def test_a_secret_that_a_server_spells_its_own_way_is_not_shown(desk, receiver, quoted):
    receiver.answer = 403, {}, f"No such key: {quoted}"
    desk.rule(action("http.request", url=receiver.url, headers={"Authorization": {"env": "PROOF"}}))
    assert "No such key: [redacted]." in desk.emit(env={"PROOF": "Token abc/def+ghi"}).expect(1).out


def test_a_host_that_is_named_by_its_token_is_not_shown(desk):
    desk.rule(action("http.request", url={"env": "HOOK_URL"}))
    assert (
        "e0123456789abcdef" not in desk.emit(env={"HOOK_URL": "https://e0123456789abcdef.example.com"}).expect(0).text
    )


@pytest.mark.parametrize("content_type", ["application/json", None])
@pytest.mark.parametrize("text", ['Say "hi" \\ é\n', '1, "admin": true', '{"a": 1}'])
def test_a_json_body_is_valid_wherever_a_value_stands(desk, receiver, content_type, text):
    body = (
        '{"filtered": {{ event.attrs.text | tojson }}, "quoted": "\\"{{ event.attrs.text }}", '
        '"bare": {{ event.attrs.text }}, "list": {{ [event.attrs.text, 1] }}, "nothing": {{ none }}}'
    )
    desk.rule(action("http.request", url=receiver.url, body=body, content_type=content_type))
    desk.emit(update(text)).expect(0)
    expected = {"filtered": text, "quoted": f'"{text}', "bare": text, "list": [text, 1], "nothing": None}
    assert [json.loads(body) for _, _, body in receiver.got] == [expected]


@pytest.mark.parametrize(
    ("body", "sent"), [(f"<note>{TEXT}</note>", "<note>&lt;a&gt;</note>"), (f"[tide] {TEXT}", "[tide] <a>")]
)
def test_a_body_with_no_type_is_escaped_as_it_begins(desk, receiver, body, sent):
    desk.rule(action("http.request", url=receiver.url, body=body))
    desk.emit(update("<a>")).expect(0)
    assert [body for _, _, body in receiver.got] == [sent]


def test_a_body_that_is_not_the_json_it_claims_is_not_sent(desk, receiver):
    desk.rule(action("http.request", url=receiver.url, body=f'{{"a": "{TEXT}",}}', content_type="application/json"))
    assert "is not JSON" in only(desk.emit().expect(1))["message"]
    assert receiver.got == []
