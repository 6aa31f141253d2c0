"""GitHub: its REST API, and the commands that its runner reads from a job's log."""

import json
import os
import secrets
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from storeplan.core.diagnostic import Diagnostic, bad_input
from storeplan.core.want import Json
from storeplan.pipelines.forge import Files, Forge, ForgePost, Labelling, PullRequest, Role, variable
from storeplan.reports.ink import plain

_BOT = "github-actions[bot]"
_ROLES = ("write", "maintain", "admin")
_OWN_EVENTS = ("push", "schedule", "workflow_dispatch")
_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}


class GitHub(Forge):
    title, noun, sigil = "GitHub", "pull request", "#"

    def __init__(self) -> None:
        super().__init__(f"{variable('GITHUB_API_URL')}/repos/{variable('GITHUB_REPOSITORY')}", variable("GH_TOKEN"))
        self._event = json.loads(Path(variable("GITHUB_EVENT_PATH")).read_bytes())

    @contextmanager
    def muted(self) -> Iterator[None]:
        token = secrets.token_hex(16)
        print(f"::stop-commands::{token}", flush=True)
        try:
            # The runner reads the two streams apart, so a line on stderr could fall outside the pause.
            with redirect_stderr(sys.stdout):
                yield
        finally:
            print(f"::{token}::", flush=True)

    def report_idle(self) -> None:
        _append("GITHUB_OUTPUT", "idle=true")

    @cached_property
    def _repository(self) -> Json:
        return self.call("GET", "").json()

    @property
    def artifacts_are_public(self) -> bool:
        return not self._repository.get("private")

    @property
    def default_branch(self) -> str:
        return str(self._repository["default_branch"])

    @property
    def branch(self) -> str:
        ref = variable("GITHUB_REF")
        own = ref.startswith("refs/heads/") and variable("GITHUB_EVENT_NAME") in _OWN_EVENTS
        return ref.removeprefix("refs/heads/") if own else ""

    @property
    def before(self) -> str:
        return str(self._event.get("before", ""))

    @property
    def run(self) -> str:
        return variable("GITHUB_RUN_ID")

    def trigger(self) -> PullRequest:
        if "pull_request" not in self._event:
            raise bad_input("not-a-request", "No pull request started this job.", remedy="Run it `on: pull_request`.")
        return _request(self._event["pull_request"])

    def request(self, number: int) -> PullRequest:
        return _request(self.call("GET", f"/pulls/{number}").json())

    def merged_by(self, commit: str) -> PullRequest | None:
        found = self.pages(f"/commits/{commit}/pulls")
        merged = (each for each in found if each["merged_at"] and each["base"]["ref"] == self.default_branch)
        return next(map(_request, merged), None)

    def comments(self, number: int) -> Iterator[ForgePost]:
        found = self.pages(f"/issues/{number}/comments")
        return (ForgePost(each["id"], each["body"]) for each in found if _login(each["user"]) == _BOT)

    def put_comment(self, number: int, old: ForgePost | None, body: str) -> None:
        method, path = ("PATCH", f"/issues/comments/{old.id}") if old else ("POST", f"/issues/{number}/comments")
        self.call(method, path, {"body": body})

    def issues(self, closed_too: bool = False) -> Iterator[ForgePost]:
        found = self.pages("/issues", state="all" if closed_too else "open", creator=_BOT)
        return (ForgePost(each["number"], each["body"] or "") for each in found if "pull_request" not in each)

    def put_issue(self, old: ForgePost | None, title: str, body: str, close: bool = False) -> ForgePost:
        method, path = ("PATCH", f"/issues/{old.id}") if old else ("POST", "/issues")
        answer = self.call(method, path, {"title": title, "body": body} | ({"state": "closed"} if close else {}))
        return ForgePost(old.id if old else answer.json()["number"], body)

    def labellings(self, number: int) -> list[Labelling]:
        return [
            Labelling(each["id"], each["label"]["name"], each["event"] == "labeled", _login(each["actor"]))
            for each in self.pages(f"/issues/{number}/events")
            if each["event"] in ("labeled", "unlabeled")
        ]

    def offer_label(self, label: str, description: str) -> bool:
        made = self.attempt("POST", "/labels", {"name": label, "color": "d93f0b", "description": description}, 403, 422)
        return bool(made or self.attempt("GET", f"/labels/{quote(label)}", None, 403, 404))

    def remove_label(self, number: int, label: str) -> None:
        self.attempt("DELETE", f"/issues/{number}/labels/{quote(label)}", None, 404)

    def has_role(self, user: str, role: Role) -> bool:
        answer = user and self.attempt("GET", f"/collaborators/{quote(user)}/permission", None, 404)
        held = answer.json() if answer else {}
        # `permission` is the base role, also of a custom one, but calls a maintainer a writer.
        return not {held.get("permission"), held.get("role_name")}.isdisjoint(_ROLES[_ROLES.index(role) :])

    def artifact(self, run: str, name: str) -> Files | None:
        answer = self.attempt("GET", f"/actions/runs/{run}", None, 404)
        found = self.pages(f"/actions/runs/{run}/artifacts", "artifacts", name=name) if answer else ()
        return next(map(self._files, _newest_first(list(found))), None)

    def newest_state(self, name: str) -> Files | None:
        found = _newest_first(list(self.pages("/actions/artifacts", "artifacts", name=name)))
        return next((self._files(each) for each in found if self._is_own(each["workflow_run"])), None)

    def _is_own(self, run: Json) -> bool:
        """A pull request's job can give an artifact any name, and a fork its branch."""
        if run["head_branch"] != self.default_branch or run["head_repository_id"] != run["repository_id"]:
            return False
        if self.call("GET", f"/actions/runs/{run['id']}").json()["event"] not in _OWN_EVENTS:
            return False
        # A tag can be named like the branch, too.
        tip = self.call("GET", f"/git/ref/heads/{quote(self.default_branch)}").json()["object"]["sha"]
        compared = self.attempt("GET", f"/compare/{run['head_sha']}...{tip}", None, 404)
        return bool(compared and compared.json()["status"] in ("ahead", "identical"))

    def _files(self, artifact: Json) -> Files | None:
        return self.download(f"/actions/artifacts/{artifact['id']}/zip")

    def start_apply(self, name: str) -> None:
        self.call("POST", f"/actions/workflows/{name}-apply.yml/dispatches", {"ref": self.default_branch})

    def publish(self, summary: str, found: Sequence[Diagnostic], out: Path) -> None:
        for each in found:
            sys.stdout.write(f"{annotation(each)}\n")
        if summary:
            _append("GITHUB_STEP_SUMMARY", summary)


def _append(variable: str, line: str) -> None:
    """To one of the files that the runner reads after the step."""
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8", errors="replace") as file:
            file.write(f"{line}\n")


def annotation(found: Diagnostic) -> str:
    place = dict(zip(("file", "line", "col"), found.origin or (), strict=False))
    properties = ",".join(
        f"{name}={_data(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in {**place, "title": found.code}.items()
        if value
    )
    text = "%0A".join(_data(each) for each in (found.message, found.remedy) if each)
    return f"::{_LEVELS[found.severity]} {properties}::{text}"


def _data(text: str) -> str:
    return plain(text).replace("%", "%25")


def _request(body: Json) -> PullRequest:
    return PullRequest(body["number"], body["head"]["sha"], body["state"] == "open")


def _login(user: Json) -> str:
    """A deleted account is null."""
    return str(user["login"]) if user else ""


def _newest_first(artifacts: list[Json]) -> list[Json]:
    kept = (each for each in artifacts if not each["expired"])
    return sorted(kept, key=lambda each: (each["created_at"], each["id"]), reverse=True)
