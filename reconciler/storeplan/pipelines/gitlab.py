"""GitLab: its REST API, and the Code Quality report that marks lines in a merge request."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from urllib.parse import quote

from storeplan.core.diagnostic import Diagnostic
from storeplan.core.faults import Refused
from storeplan.core.want import Json
from storeplan.pipelines.forge import Files, Forge, ForgePost, Labelling, PullRequest, Role, variable
from storeplan.planning.planfile import digest

_LEVELS = {"write": 30, "maintain": 40, "admin": 50}
_SEVERITIES = {"error": "blocker", "warning": "minor", "note": "info"}
_OWN_SOURCES = ("push", "schedule", "web", "api")
_OVERLAP = 10  # An older pipeline's job may have ended later, since pipelines run side by side.
_SEARCHED = 1000


class GitLab(Forge):
    title, noun, sigil = "GitLab", "merge request", "!"

    def __init__(self) -> None:
        super().__init__(variable("CI_API_V4_URL"), os.environ.get("STOREPLAN_GITLAB_TOKEN") or "none")
        self._project = f"/projects/{variable('CI_PROJECT_ID')}"

    @cached_property
    def default_branch(self) -> str:
        # Every job that calls the API asks for this first, and a fork's `validate` has no token.
        remedy = "Set it to a token with the scope `api`, of a service account that has the role Developer."
        variable("STOREPLAN_GITLAB_TOKEN", remedy)
        return variable("CI_DEFAULT_BRANCH")

    @property
    def branch(self) -> str:
        return os.environ.get("CI_COMMIT_BRANCH", "") if variable("CI_PIPELINE_SOURCE") in _OWN_SOURCES else ""

    @property
    def before(self) -> str:
        return os.environ.get("CI_COMMIT_BEFORE_SHA", "")

    @property
    def run(self) -> str:
        return variable("CI_JOB_ID")

    @cached_property
    def _account(self) -> int:
        return int(self.call("GET", "/user").json()["id"])

    def trigger(self) -> PullRequest:
        number = int(variable("CI_MERGE_REQUEST_IID", "Run this in a merge request pipeline."))
        # The first is set only where the pipeline runs on the merged result.
        return PullRequest(
            number, os.environ.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or variable("CI_COMMIT_SHA"), True
        )

    def _about(self, number: int) -> str:
        return f"{self._project}/merge_requests/{number}"

    def request(self, number: int) -> PullRequest:
        return _request(self.call("GET", self._about(number)).json())

    def merged_by(self, commit: str) -> PullRequest | None:
        found = self.pages(f"{self._project}/repository/commits/{commit}/merge_requests")
        merged = (each for each in found if (each["state"], each["target_branch"]) == ("merged", self.default_branch))
        return next(map(_request, merged), None)

    def comments(self, number: int) -> Iterator[ForgePost]:
        found = self.pages(f"{self._about(number)}/notes", sort="asc")
        return (ForgePost(each["id"], each["body"]) for each in found if each["author"]["id"] == self._account)

    def put_comment(self, number: int, old: ForgePost | None, body: str) -> None:
        notes = f"{self._about(number)}/notes"
        self.call(*(("PUT", f"{notes}/{old.id}") if old else ("POST", notes)), {"body": _inert(body)})

    def issues(self, closed_too: bool = False) -> Iterator[ForgePost]:
        found = self.pages(f"{self._project}/issues", state="all" if closed_too else "opened", author_id=self._account)
        return (ForgePost(each["iid"], each["description"] or "") for each in found)

    def put_issue(self, old: ForgePost | None, title: str, body: str, close: bool = False) -> ForgePost:
        issues = f"{self._project}/issues"
        fields = {"title": title, "description": _inert(body)} | ({"state_event": "close"} if close else {})
        answer = self.call(*(("PUT", f"{issues}/{old.id}") if old else ("POST", issues)), fields)
        return ForgePost(old.id if old else answer.json()["iid"], body)

    def labellings(self, number: int) -> list[Labelling]:
        return [
            Labelling(
                each["id"], each["label"]["name"], each["action"] == "add", str((each["user"] or {}).get("id", ""))
            )
            for each in self.pages(f"{self._about(number)}/resource_label_events")
            if each["label"]  # Null once the label itself is deleted.
        ]

    def offer_label(self, label: str, description: str) -> bool:
        fields = {"name": label, "color": "#d93f0b", "description": description}
        made = self.attempt("POST", f"{self._project}/labels", fields, 403, 409)
        return bool(made or self.attempt("GET", f"{self._project}/labels/{quote(label)}", None, 403, 404))

    def remove_label(self, number: int, label: str) -> None:
        self.call("PUT", self._about(number), {"remove_labels": label})

    def has_role(self, user: str, role: Role) -> bool:
        answer = user and self.attempt("GET", f"{self._project}/members/all/{user}", None, 404)
        return bool(answer and answer.json()["access_level"] >= _LEVELS[role])

    def artifact(self, run: str, name: str) -> Files | None:
        return self.download(f"{self._project}/jobs/{run}/artifacts")

    def newest_state(self, name: str) -> Files | None:
        """An idle job leaves no artifact, and so is passed over."""
        names = [name.removesuffix("state") + job for job in ("apply", "finish", "drift")]
        listed = self.pages(f"{self._project}/pipelines", ref=self.default_branch, order_by="updated_at")
        own = islice((each for each in listed if each["source"] in _OWN_SOURCES), _SEARCHED)
        jobs: list[Json] = []
        since_first_found = 0
        for pipeline in own:
            jobs += [
                each
                for each in self._jobs(pipeline["id"], include_retried=True)
                if each["name"] in names and not each["tag"] and each["finished_at"] and each.get("artifacts_file")
            ]
            if jobs:
                since_first_found += 1
            if since_first_found > _OVERLAP:
                break
        return self.artifact(max(jobs, key=lambda each: each["finished_at"])["id"], name) if jobs else None

    def _jobs(self, pipeline: int | str, **query: Json) -> Iterator[Json]:
        return self.pages(f"{self._project}/pipelines/{pipeline}/jobs", **query)

    def start_apply(self, name: str) -> None:
        """Only that one job of the last push is run again. It gets the artifacts of that pipeline's earlier stages."""
        pushes = self.pages(f"{self._project}/pipelines", ref=self.default_branch, source="push")
        for pipeline in islice(pushes, 1):
            for job in (each for each in self._jobs(pipeline["id"]) if each["name"] == f"{name}-apply"):
                self.call("POST", f"{self._project}/jobs/{job['id']}/retry")
                return
        raise Refused("The last push has no apply job.")

    def scheduling_faults(self) -> list[Diagnostic]:
        if not os.environ.get("CI_PIPELINE_SCHEDULE_DESCRIPTION", "").startswith("storeplan "):
            return []
        names = [each["name"] for each in self._jobs(variable("CI_PIPELINE_ID"))]
        if others := [each for each in names if not each.startswith("storeplan")]:
            message = f"storeplan's schedule also runs other jobs of the project: {', '.join(others)}."
            remedy = "Move them to .gitlab/project.yml, or give them rules that leave out schedules."
            return [Diagnostic("unguarded-jobs", message, remedy=remedy)]
        return []

    def publish(self, summary: str, found: Sequence[Diagnostic], out: Path) -> None:
        """A job has no summary page here, and its log says the same."""
        if report := [_finding(each) for each in found if each.origin and "CI_MERGE_REQUEST_IID" in os.environ]:
            (out / "code-quality.json").write_text(json.dumps(report), encoding="utf-8")


def _finding(found: Diagnostic) -> Json:
    assert found.origin
    return {
        "description": f"{found.message} {found.remedy}".strip(),
        "check_name": found.code,
        "fingerprint": digest([found.code, found.message, found.origin]),
        "severity": _SEVERITIES[found.severity],
        "location": {"path": found.origin.file, "lines": {"begin": found.origin.line or 1}},
    }


def _request(body: Json) -> PullRequest:
    return PullRequest(body["iid"], body["sha"], body["state"] == "opened")


def _inert(text: str) -> str:
    """A line that starts with a slash would be run as a quick action, such as `/merge`."""
    return re.sub(r"(?m)^([ \t]*)/", r"\1&#47;", text)
