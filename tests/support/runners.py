"""Interprets the workflow files that `init --ci` writes, and this repository's action, running their shell steps.

Third-party actions are stood in for. So is the Python that a runner provides: its `venv` and `pip` give the storeplan
under test, since tests reach no package index.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
_PYTHON = """#!/bin/sh
case "$*" in
"-I -m venv "*) mkdir -p "$4/bin" && cp "$0" "$4/bin/python" ;;
"-I -m pip install "*" --require-hashes "*"/pipeline-requirements.txt") echo "Installed the locked wheels" ;;
"-I -m pip install "*" --no-deps --no-build-isolation "*) ln -s "{program}" "$(dirname "$0")/storeplan" ;;
*) exit 1 ;;
esac
"""
# GitLab's jobs get storeplan with `git -C FOLDER`, from a host that tests do not reach.
_GIT = """git() { echo "git $*"; }"""


class Runner:
    """One job's machine. `upload(name, files)` keeps an artifact."""

    def __init__(self, workspace, temp, env, upload, cache):
        self.workspace, self.temp, self.upload, self.cache = workspace, temp, upload, cache
        self.exported = {}  # The variables that earlier steps have set.
        self.permissions, self.federation = {}, None
        self.python = temp / "python"
        self.python.write_text(_PYTHON.format(program=Path(sys.executable).with_name("storeplan")))
        self.python.chmod(0o755)
        self.env = {"PATH": f"{temp}{os.pathsep}{os.environ['PATH']}", "TMPDIR": str(temp), **env}
        self.code, self.log = 0, ""

    def shell(self, script, env):
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "stdin": subprocess.DEVNULL}
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
        done = subprocess.run(command, cwd=self.workspace, env=self.env | env, text=True, **output)
        self.code, self.log = self.code or done.returncode, self.log + done.stdout

    def keep(self, name, paths):
        if files := {path.name: path.read_bytes() for path in paths}:
            self.upload(name, files)

    def github_steps(self, steps, context, outer=None):
        context = context | {"steps": {}, "env": self.exported}
        for step in steps:
            condition = step.get("if", "'yes'")
            if condition != "always()" and (self.code or not _value(condition, context)):
                continue
            own = {name: _filled(value, context) for name, value in step.get("env", {}).items()}
            outputs = self._github_step(step, context, self.exported | (outer or {}) | own)
            context["steps"][step.get("id")] = {"outputs": outputs or {}}

    def _github_step(self, step, context, env):
        """Returns its outputs."""
        given = {name: _filled(value, context) for name, value in step.get("with", {}).items()}
        match step.get("uses", "").partition("@")[0]:
            case "":
                (outputs := self.temp / "outputs").write_text("")
                self.shell(_filled(step["run"], context), env | {"GITHUB_OUTPUT": str(outputs)})
                return dict(line.split("=", 1) for line in outputs.read_text().splitlines())
            case "actions/checkout":
                assert (given["fetch-depth"], given["persist-credentials"]) == ("0", "False")
            case "actions/setup-python":
                return {"python-path": self.python}
            case "actions/upload-artifact":
                self.keep(given["name"], Path(given["path"]).glob("[!.]*"))
            case "actions/cache/restore":
                return {"cache-hit": "true"} if given["key"] in self.cache else {}
            case "actions/cache/save":
                assert Path(given["path"]).exists()
                self.cache.add(given["key"])
            case "google-github-actions/auth":
                assert self.permissions.get("id-token") == "write" and all(given.values())
                self.exported["GOOGLE_APPLICATION_CREDENTIALS"] = str(self.federation)
            case action:
                self._own_action(action, given, context, env)
        return None

    def _own_action(self, action, given, context, env):
        own = yaml.safe_load((ROOT / "action.yml").read_text())
        assert action == "team/storeplan" and given.keys() <= own["inputs"].keys()
        inputs = {name: each.get("default") for name, each in own["inputs"].items()} | given
        inner = {"inputs": inputs, "github": context["github"], "runner": {"temp": self.temp}}
        self.github_steps(own["runs"]["steps"], inner, env | {"GITHUB_ACTION_PATH": str(ROOT)})

    def gitlab_job(self, name, job):
        env = {key: str(value) for key, value in job["variables"].items()}
        self.shell("\n".join([_GIT, *job["script"]]), env | {"CI_JOB_NAME": name})
        if not self.code or job["artifacts"]["when"] == "always":
            self.keep(name, (path for pattern in job["artifacts"]["paths"] for path in self.workspace.glob(pattern)))


def github_jobs(workspace, which, event, context):
    """Those of one workflow that an event starts."""
    workflow = yaml.safe_load((workspace / f".github/workflows/storeplan-{which}.yml").read_text())
    triggers = workflow[True]  # YAML 1.1 reads `on` so.
    assert event in triggers and (event not in ("push", "pull_request") or triggers[event]["branches"] == ["main"])
    return {name: job for name, job in workflow["jobs"].items() if _value(job.get("if", "'yes'"), context)}


def gitlab_jobs(workspace, variables):
    included, *_ = yaml.safe_load((workspace / ".gitlab-ci.yml").read_text())["include"]
    every = yaml.safe_load((workspace / included["local"]).read_text())

    def whole(job):
        return whole(every[job["extends"]]) | job if "extends" in job else job

    return {
        name: whole(job)
        for name, job in every.items()
        if not name.startswith(".") and any(_value(rule["if"], variables) for rule in job["rules"])
    }


def _filled(text, context):
    return re.sub(r"\$\{\{(.*?)\}\}", lambda found: str(_value(found[1], context)), str(text))


def _value(expression, context):
    """Names, strings, comparisons, `&&` and `||` mean in both forges what they do in Python."""

    def translated(found):
        if found[0][0] in "'\"&|":
            return {"&&": "and", "||": "or"}.get(found[0], found[0])
        value = context
        for part in found[0].lstrip("$").split("."):
            value = value.get(part, "") if value else ""
        return json.dumps(str(value))

    return eval(re.sub(r"""'[^']*'|"[^"]*"|&&|\|\||\$?[A-Za-z_][\w.-]*""", translated, expression.strip()), {})
