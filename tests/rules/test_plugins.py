"""The example plugin, built and installed into a scratch folder, against a deploy service on loopback."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml

from rules.rulebook import PLAY, act, actions, append, declare, emit, rule, statuses, written
from storeplan import plugins
from storeplan.api import Action, Contract, Request, Service, Shape, Undo
from storeplan.manifest.load import load
from storeplan.rules import events
from support import loopback
from support.editing import put, read
from support.sandbox_messages import texts

JSON = ("--format", "json")
RELEASE = act(
    "deploy.release",
    service="api",
    on_success=[act("telegram.send_message", chat_id=123456, text="Release completed")],
    on_error=[act("file.out", path="failures.log", content="release failed\n", mode="append")],
)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    source = Path(__file__).parents[2] / "examples/deploy-plugin"
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=source, check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder)
    return folder


class DeployService(loopback.Handler):
    def answer(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if self.command == "POST" and self.server.status == 200:
            self.server.keys.append(self.headers["Idempotency-Key"])
        if self.command == "PUT":
            self.server.app |= body
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(json.dumps(self.server.release if self.command == "POST" else self.server.app).encode())

    do_GET = do_POST = do_PUT = answer


@pytest.fixture
def service(world, site, monkeypatch):
    caches = plugins._installed, plugins.providers, events._points, events.action, events.outside
    monkeypatch.syspath_prepend(site)
    for each in caches:
        each.cache_clear()
    with loopback.Server(DeployService) as server:
        server.status, server.keys, server.app, server.release = 200, [], {}, {"id": "r1"}
        world.extra_env |= {"DEPLOY_URL": server.url, "DEPLOY_TOKEN": "deploy-token"}
        yield server
    for each in caches:
        each.cache_clear()


def test_its_action_gets_follow_ups_retry_and_replay(world, service):
    declare(world, rule(RELEASE))
    service.status = 403
    run = emit(world, *JSON).expect(1).json["run"]
    assert (written(world, "failures.log"), texts(world.store, "telegram")) == (["release failed"], [])
    service.status = 200
    world.run("retry", run).expect(0)
    assert statuses(world.run("replay", run, *JSON).expect(4)) == {"1": "done", "1.on_success.1": "blocked"}
    assert service.keys == [service.keys[0]] * 2
    assert texts(world.store, "telegram") == ["Release completed"]


def test_its_provider_is_applied_and_its_event_fires(world, service):
    applied = rule(append("{{ event.subject_ref }}"), name="applied", on="change.applied")
    finished = rule(append("{{ event.attrs.service }}"), on="deploy.finished")
    declare(world, applied, finished, app=PLAY | {"plugins": {"deploy": {"oldest_version": "2.10"}}})
    world.apply().expect(0)
    world.apply().expect(0)
    emit(world, event="deploy.finished", service="api").expect(0)
    assert (service.app, written(world)) == ({"oldest_version": "2.10"}, ["tide/deploy/support", "api"])


def test_the_first_pull_fills_in_its_block(world, service):
    service.app = {"oldest_version": "2.10"}
    world.write(PLAY | {"plugins": {"deploy": {}}})
    world.run("pull").expect(0)
    assert load(world.folder).tree["apps"]["tide"]["plugins"] == {"deploy": {"oldest_version": "2.10"}}
    assert world.clone().plan()["changes"] == []


def test_pull_overrides_its_value_from_a_template_and_undo_takes_a_run_back(world, service):
    shared = {"base": {"plugins": {"deploy": {"oldest_version": "2.1"}}}}
    world.write(PLAY | {"template": "base"}, templates=shared)
    world.apply().expect(0)
    service.app = {"oldest_version": "2.5"}
    world.run("pull").expect(0)
    tree = yaml.safe_load(read(world))
    assert (tree["templates"], tree["apps"]["tide"]["plugins"]) == (shared, {"deploy": {"oldest_version": "2.5"}})

    before = read(world)
    put(world, "storeplan.yaml", before.replace("2.5", "3.5"))
    run = world.apply(*JSON).expect(0).json["run"]
    world.run("undo", run).expect(0)
    world.apply().expect(0)
    assert (read(world), service.app) == (before, {"oldest_version": "2.5"})


def test_its_kind_says_why_a_change_cannot_be_undone(world, service, monkeypatch):
    monkeypatch.setattr(type(plugins.kinds("deploy")["deploy.support"]), "undo", Undo(never="Old apps are cut off."))
    world.write(PLAY | {"plugins": {"deploy": {"oldest_version": "2.1"}}})
    run = world.apply(*JSON).expect(0).json["run"]
    assert "Old apps are cut off." in world.run("undo", run).expect(3).out


def test_a_kind_that_makes_no_statements_is_still_edited_in_place(world, service, monkeypatch):
    kind = type(plugins.kinds("deploy")["deploy.support"])
    declaring = kind()
    declaring.layout = kind.layout
    monkeypatch.setattr(kind, "wants", staticmethod(declaring.wants))
    for statement in ("layout", "reviewed", "undo"):
        monkeypatch.delattr(kind, statement)
    world.write(PLAY | {"plugins": {"deploy": {"oldest_version": "2.1"}}})
    world.apply().expect(0)
    service.app = {"oldest_version": "2.5"}
    world.run("pull").expect(0)
    assert "2.5" in read(world)


def test_it_is_validated_like_the_rest(world, service):
    faulty = act("deploy.release", service="{{ event.attrs.servce }}", on_success=[append("{{ result.outputs.id }}")])
    declare(world, rule(faulty, on="deploy.finished"), app=PLAY | {"plugins": {"deploy": {"oldest": 1}, "gone": {}}})
    text = world.run("validate").expect(2).text
    assert all(
        said in text for said in ("`event.attrs.service`?", "no `result.outputs.id`", "`oldest` is", "provider `gone`")
    )


def test_a_shape_that_is_none_is_blamed_on_the_plugin(world, service, monkeypatch):
    monkeypatch.setattr(events.action("deploy.release"), "yields", {"release": str})
    events.action.cache_clear()
    declare(world, rule(act("deploy.release", service="api")))
    assert "[bad-plugin]: `deploy.release` cannot be loaded: each of" in world.run("validate").expect(2).err


def test_yields_are_checked_at_run_time(world, service, monkeypatch):
    declare(world, rule(act("deploy.release", service="api"), on="deploy.finished"))
    service.release = {"id": 7}
    (failed,) = actions(emit(world, *JSON, event="deploy.finished", service="api").expect(1))
    assert (failed["status"], "`release` is not text" in failed["message"]) == ("partial", True)
    monkeypatch.setattr(events.outside("deploy.finished"), "yields", {"region": Shape.TEXT})
    assert "`region` is missing" in emit(world, id="2", event="deploy.finished", service="api").expect(1).err
    assert len(service.keys) == 1


def test_expects_are_checked_offline_and_at_run_time(world, service, monkeypatch):
    monkeypatch.setattr(events.action("deploy.release"), "expects", {"event.attrs.data.build": Shape.NUMBER})
    declare(world, rule(act("deploy.release", service="api"), on="deploy.finished"))
    assert "expects `event.attrs.data.build`" in world.run("validate").expect(2).err
    declare(world, rule(act("deploy.release", service="api")))
    assert "is not a number" in emit(world, build="7").expect(1).out
    assert service.keys == []


def test_an_action_that_declares_nothing_and_crashes_is_never_repeated(world, service, monkeypatch):
    async def crash(call):
        raise KeyError(call.args["service"])

    release = events.action("deploy.release")
    monkeypatch.setattr(type(release), "contract", Action.contract)
    monkeypatch.setattr(release, "run", crash)
    declare(world, rule(act("deploy.release", service="{{ event.subject_ref }}")))
    run = emit(world, *JSON).expect(1).json["run"]
    assert "unknown is never repeated" in world.run("replay", run).expect(4).out
    world.run("retry", run).expect(4)


def test_with_the_sandbox_an_action_that_forgets_to_ask_reaches_no_real_service(world, monkeypatch):
    class Own(Service):
        title = "Deployments"
        token = fault = None

    class Careless(Action):
        async def run(self, call):
            await call.send(Own({}, "UNSET", server.url, "account"), Request("POST", "/releases"), Contract())

    with loopback.Server(DeployService) as server:
        monkeypatch.setattr(events, "action", lambda _: Careless())
        declare(world, rule(act("log.write")))
        assert "nothing is sent to the real Deployments" in emit(world, "--sandbox").expect(1).out
