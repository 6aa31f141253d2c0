"""Manifests with rules, and what their runs left behind."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

from support.world import APP

PLAY = {"play": {"package": APP}}


def act(kind, on_success=None, on_error=None, **args):
    follow_ups = {"on_success": on_success, "on_error": on_error}
    return {"kind": kind, "args": args, **{key: value for key, value in follow_ups.items() if value}}


def append(content, path="out.log", **more):
    return act("file.out", path=path, content=f"{content}\n", mode="append", **more)


def python(script, *arguments, **more):
    return act("command.run", argv=["python3", "-c", script, *arguments], **more)


def rule(*actions, name="tell", on="custom", **more):
    return {"name": name, "on": on, "actions": list(actions), **more}


def declare(world, *rules, app=PLAY, **top):
    world.write(app, rules=list(rules), **top)


def listed(text, **stores):
    """An app that fills a Play field which the sandbox leaves empty, and so needs no approval."""
    return {"play": {"package": APP}, "listing": {"locales": {"de-DE": _locale(text)}}, **stores}


def _locale(text):
    return {"name": "Tide", "short_description": text, "description": "Gezeiten"}


def emit(world, *arguments, event="custom", env=None, **data):
    (world.folder / "event.json").write_text(json.dumps({"id": "1", **data}))
    return world.run("emit", event, "event.json", *arguments, env=env)


def written(world, path="out.log"):
    file = world.folder / path
    return file.read_text().splitlines() if file.exists() else []


def last_run(world):
    return world.run("runs", "--format", "json").json["runs"][0]["id"]


def actions(ran):
    return [each for firing in ran.json["rules"] for each in firing["actions"]]


def statuses(ran):
    return {each["position"]: each["status"] for each in actions(ran)}


def tamper(world, statement):
    if world.database:
        world.database.sql(statement)
        return
    with closing(sqlite3.connect(world.folder / ".storeplan/state.db")) as database, database:
        database.execute(statement)


_DYING = """
import os, pkgutil, sys
owner, name = sys.argv.pop(1).rsplit(".", 1)
setattr(pkgutil.resolve_name(owner), name, lambda *_, **__: os._exit(9))
from storeplan_cli.main import main
main()
"""


def die_at(world, method, *arguments):
    """Runs a command in a process that ends without any cleaning up when it reaches the method."""
    command = [sys.executable, "-c", _DYING, f"storeplan.{method}", *arguments]
    env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", **world.env}
    done = subprocess.run(command, cwd=world.folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 9, done.stdout + done.stderr
    world.wait_out_kill()
