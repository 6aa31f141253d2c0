"""A checkout with a manifest, and the real command line pointed at a sandbox over HTTP."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml
from click.testing import CliRunner

from storeplan_cli.main import cli
from support import tape
from support.forked import running_until_killed

APP = "com.example.tide"


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err

    @property
    def json(self):
        return json.loads(self.out)

    def expect(self, *codes):
        assert self.code in codes, f"exit {self.code}\n{self.text}"
        return self


class World:
    def __init__(self, store, folder):
        self.store = store
        self.folder = folder
        self.extra_env = {}
        self.database = None  # A PostgreSQL database that holds the state.
        folder.mkdir(parents=True, exist_ok=True)

    def reset(self, new=False):
        """An untouched store, and no state."""
        self.store.reset()
        self.store.add_app(APP, new=new)
        shutil.rmtree(self.folder / ".storeplan", ignore_errors=True)
        if self.database:
            self.database.empty()

    @property
    def env(self):
        state = {"STOREPLAN_STATE": self.database.url} if self.database else {}
        return {**self.store.env, "STOREPLAN_LOCK_DIR": str(self.store.directory / "locks"), **state, **self.extra_env}

    def write(self, app, **top):
        """The manifest, from what stands under `apps.tide`."""
        text = yaml.safe_dump({"format": 1, "apps": {"tide": app}, **top}, allow_unicode=True, sort_keys=False)
        (self.folder / "storeplan.yaml").write_text(text, encoding="utf-8")

    def run(self, *arguments, env=None):
        """In this process. A variable that `env` sets to None is unset."""
        words = ["-C", str(self.folder), *map(str, arguments)]
        result = CliRunner().invoke(cli, words, env={**self.env, **(env or {})}, catch_exceptions=False)
        ran = Ran(result.exit_code, result.stdout, result.stderr)
        assert "Traceback" not in ran.text and "fault in storeplan" not in ran.text, ran.text
        return ran

    def spawn(self, *arguments, **popen):
        """In a process of its own, for a test that kills or interrupts it."""
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **popen}
        command = [sys.executable, "-m", "storeplan", *map(str, arguments)]
        env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", **self.env}
        return subprocess.Popen(command, cwd=self.folder, env=env, text=True, **options)

    def apply(self, *arguments, **options):
        return self.run("apply", "--yes", *arguments, **options)

    def plan(self, *arguments):
        return self.run("plan", "--format", "json", *arguments).expect(0).json

    def killed_at_fault(self, *arguments):
        """Runs a command until it hangs in the fault that the test has set, and kills it there."""
        with running_until_killed(list(map(str, arguments)), self.folder, {**os.environ, **self.env}):
            self.store.wait_for_fault(30)
        self.wait_out_kill()
        self.store.clear_faults()

    def wait_out_kill(self):
        """A dead process's last requests are still on their way, and the database frees its locks a moment later."""
        self.store.wait_until_idle()
        if self.database:
            self.database.disconnect()

    def clone(self):
        """Another checkout of the same files, with no state."""
        twin = self.beside()
        shutil.copytree(self.folder, twin.folder, ignore=shutil.ignore_patterns(".storeplan"), dirs_exist_ok=True)
        twin.extra_env = dict(self.extra_env)
        return twin

    def runner(self):
        """Another machine with the same files, which has nothing in common with this one but the database."""
        twin = self.clone()
        twin.database = self.database
        own = tempfile.mkdtemp(dir=self.folder.parent)
        twin.extra_env |= {"STOREPLAN_LOCK_DIR": own, "TMPDIR": own}
        return twin

    def git(self, *arguments):
        """Whatever the developer's own git settings are."""
        settings = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, env=os.environ | settings, capture_output=True, check=True)
        return done.stdout.decode().strip()

    def commit(self):
        """Commits everything, making the repository if need be. Returns the commit."""
        if not (self.folder / ".git").exists():
            self.git("init")
        self.git("add", ".")
        self.git("commit", "--allow-empty", "-m", "Edit")
        return self.git("rev-parse", "HEAD")

    def beside(self):
        """An empty checkout on the same stores."""
        return World(self.store, Path(tempfile.mkdtemp(dir=self.folder.parent)))

    def git_clone(self):
        twin = self.beside()
        self.git("clone", self.folder, twin.folder)
        return twin

    def sent(self, method="", path=""):
        """The writes since the last `check_traffic`, narrowed by method and by a regular expression."""
        return [each for each in self.store.writes() if method in each["method"] and re.search(path, each["path"])]

    def check_traffic(self):
        """Checks the requests so far against the stores' specs, and starts counting afresh."""
        tape.check()
        self.store.clear_requests()

    def assert_settled(self, *arguments):
        """An apply from a checkout with no state has nothing to do, but hold back a form that it cannot read."""
        self.check_traffic()
        result = self.clone().apply("--format", "json", *arguments).expect(0, 3).json
        left = [each for each in result["outcomes"] if each["status"] != "done"]
        assert [each for each in left if not each["address"].endswith("/data-safety")] == []
        assert self.store.writes() == []
