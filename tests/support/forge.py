"""A loopback stand-in for the parts of GitHub's and GitLab's REST APIs that a pipeline uses."""

import io
import itertools
import json
import re
import subprocess
import zipfile
from contextlib import contextmanager
from types import SimpleNamespace
from urllib.parse import parse_qsl, unquote, urlsplit

from support import loopback

BOT, TOKEN = "github-actions[bot]", "forge-token-for-tests"
USERS = [BOT, "triage", "write", "maintain"]  # People are named for their role.
_PAGE = 2
_LEVELS = {BOT: 30, "triage": 20, "write": 30, "maintain": 40}


class Forge:
    def __init__(self, remote):
        self.remote = remote
        self.ids = itertools.count(1)
        self.requests, self.comments, self.issues, self.runs, self.artifacts = {}, [], [], [], []
        self.labels, self.blobs = set(), []
        self.on_comment = None  # Runs once, just before a comment is changed.
        self.permissions = None  # Those of the running job, where its workflow names them.
        self.private = True
        self.started = []  # The jobs that a job has asked for.
        self.cache = set()  # The keys in GitHub's cache.
        self.other_jobs = []  # The names of a GitLab project's own jobs that run in every pipeline.

    def add(self, shelf, **values):
        shelf.append(made := SimpleNamespace(id=next(self.ids), **values))
        return made

    def label(self, number, name, user="write", added=True):
        self.add(self.requests[number].events, name=name, user=user, added=added)

    def labels_of(self, number):
        return [name for name, added in {e.name: e.added for e in self.requests[number].events}.items() if added]

    def comment(self, number):
        (own,) = [each for each in self.comments if each.number == number and each.user == BOT]
        return own.body

    def by_id(self, shelf, id):
        return {each.id: each for each in shelf}[int(id)]

    def _edit(self, shelf, id, **values):
        if shelf is self.comments and (act := self.on_comment):
            self.on_comment = None
            act()
        vars(self.by_id(shelf, id)).update(values)
        return {}

    def _new(self, shelf, **values):
        return dict.fromkeys(("id", "number", "iid"), self.add(shelf, user=BOT, **values).id)

    def _zip(self, artifact):
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for name, data in artifact.files.items():
                archive.writestr(name, data)
        return content.getvalue()

    def _offer(self, name, conflict):
        return conflict if name in self.labels else self.labels.add(name) or {}

    def _tip(self):
        return subprocess.check_output(["git", "-C", self.remote, "rev-parse", "main"], text=True).strip()

    def _compare(self, commit, tip):
        done = subprocess.run(["git", "-C", self.remote, "merge-base", "--is-ancestor", commit, tip])
        return {"status": "diverged" if done.returncode else "ahead"}

    def github(self, body, query):
        def request(each):
            state = {"state": "closed" if each.commits else "open", "merged_at": "now" if each.commits else None}
            return {"number": each.number, "head": {"sha": each.head}, "base": {"ref": "main"}, **state}

        def event(each):
            told = {"id": each.id, "event": "labeled" if each.added else "unlabeled"}
            return told | {"label": {"name": each.name}, "actor": {"login": each.user}}

        def artifacts(run=None):
            found = [
                {
                    "id": each.id,
                    "expired": False,
                    "created_at": f"{each.id:09}",
                    "workflow_run": {
                        "id": each.run.id,
                        "head_branch": each.run.branch,
                        "head_sha": each.run.commit,
                        "repository_id": 1,
                        "head_repository_id": 1 + each.run.fork,
                    },
                }
                for each in self.artifacts
                if each.name == query["name"] and run in (None, str(each.run.id))
            ]
            return {"artifacts": found}

        def permission(user):
            return {"role_name": user, "permission": {"triage": "read", "maintain": "write"}.get(user, user)}

        return {
            "GET ": lambda: {"default_branch": "main", "private": self.private},
            "GET /pulls/*": lambda number: request(self.requests[int(number)]),
            "GET /commits/*/pulls": lambda sha: [request(r) for r in self.requests.values() if sha in r.commits],
            "GET /git/ref/heads/main": lambda: {"object": {"sha": self._tip()}},
            "GET /compare/*...*": self._compare,
            "GET /issues/*/comments": lambda number: [
                {"id": c.id, "body": c.body, "user": {"login": c.user}}
                for c in self.comments
                if c.number == int(number)
            ],
            "POST /issues/*/comments": lambda number: self._new(self.comments, number=int(number), **body),
            "PATCH /issues/comments/*": lambda id: self._edit(self.comments, id, **body),
            "GET /issues/*/events": lambda number: list(map(event, self.requests[int(number)].events)),
            "DELETE /issues/*/labels/*": lambda number, name: self.label(int(number), name, BOT, False) or [],
            "POST /labels": lambda: self._offer(body["name"], 422),
            "GET /labels/*": lambda name: {} if name in self.labels else 404,
            "POST /actions/workflows/*.yml/dispatches": lambda name: self.started.append(name) or {},
            "GET /collaborators/*/permission": permission,
            "GET /issues": lambda: [
                {"number": i.id, "body": i.body}
                for i in self.issues
                if query["state"] in (i.state, "all") and i.user == query["creator"]
            ],
            "POST /issues": lambda: self._new(self.issues, state="open", **body),
            "PATCH /issues/*": lambda id: self._edit(self.issues, id, **body),
            "GET /actions/artifacts": artifacts,
            "GET /actions/runs/*/artifacts": artifacts,
            "GET /actions/runs/*": lambda id: {"event": self.by_id(self.runs, id).event},
            "GET /actions/artifacts/*/zip": lambda id: self._zip(self.by_id(self.artifacts, id)),
        }

    def gitlab(self, body, query):
        def request(each):
            state = "merged" if each.commits else "opened"
            return {"iid": each.number, "sha": each.head, "target_branch": "main", "state": state}

        def event(each):
            told = {"id": each.id, "action": "add" if each.added else "remove"}
            return told | {"label": {"name": each.name}, "user": {"id": USERS.index(each.user)}}

        def jobs(id):
            run = self.by_id(self.runs, id)
            kept = {"artifacts_file": {"size": 1}} if any(each.run is run for each in self.artifacts) else {}
            own = {"id": run.id, "name": run.job, "tag": False, "finished_at": f"{run.id:09}", **kept}
            return [own, *({"id": 0, "name": name} for name in self.other_jobs)]

        def issue():
            return {"body": body["description"], "state": "closed" if body.get("state_event") == "close" else "open"}

        return {
            "GET /user": lambda: {"id": 0},
            "GET /merge_requests/*": lambda number: request(self.requests[int(number)]),
            "PUT /merge_requests/*": lambda number: self.label(int(number), body["remove_labels"], BOT, False) or {},
            "GET /repository/commits/*/merge_requests": lambda sha: [
                request(r) for r in self.requests.values() if sha in r.commits
            ],
            "GET /merge_requests/*/notes": lambda number: [
                {"id": c.id, "body": c.body, "author": {"id": USERS.index(c.user)}}
                for c in self.comments
                if c.number == int(number)
            ],
            "POST /merge_requests/*/notes": lambda number: self._new(self.comments, number=int(number), **body),
            "PUT /merge_requests/*/notes/*": lambda _, id: self._edit(self.comments, id, **body),
            "GET /merge_requests/*/resource_label_events": lambda n: list(map(event, self.requests[int(n)].events)),
            "POST /labels": lambda: self._offer(body["name"], 409),
            "GET /labels/*": lambda name: {} if name in self.labels else 404,
            "POST /jobs/*/retry": lambda id: self.started.append(self.by_id(self.runs, id).job) or {},
            "GET /members/all/*": lambda id: {"access_level": _LEVELS[USERS[int(id)]]},
            "GET /issues": lambda: [
                {"iid": i.id, "description": i.body}
                for i in self.issues
                if (i.state == "open" or query["state"] == "all") and i.user == USERS[int(query["author_id"])]
            ],
            "POST /issues": lambda: self._new(self.issues, **issue()),
            "PUT /issues/*": lambda id: self._edit(self.issues, id, **issue()),
            "GET /pipelines": lambda: [
                {"id": r.id, "source": r.event}
                for r in reversed(self.runs)
                if r.branch == query["ref"] and not r.fork and query.get("source") in (None, r.event)
            ],
            "GET /pipelines/*/jobs": jobs,
            "GET /jobs/*/artifacts": lambda id: self._zip({each.run.id: each for each in self.artifacts}[int(id)]),
        }

    def answer(self, method, url, body):
        """JSON or a status, and the headers."""
        parts = urlsplit(url)
        query = dict(parse_qsl(parts.query))
        api = self.gitlab if parts.path.startswith("/api/v4") else self.github
        path = re.sub(r"^/repos/team/app|^/api/v4(/projects/1)?", "", parts.path)
        if len(json.dumps(body, ensure_ascii=False)) > 70_000:
            return 422, {}
        if not self._permitted(method, path):
            return 403, {}
        for route, handle in api(body, query).items():
            if found := re.fullmatch(re.escape(route).replace(r"\*", "([^/]+)"), f"{method} {path}"):
                try:
                    told = handle(*map(unquote, found.groups()))
                except KeyError:
                    return 404, {}
                return self._delivered(told, int(query.get("page", 1)))
        return 400, {}

    def _delivered(self, told, page):
        """Pages are shorter than was asked, as GitLab's can be. Downloads come from another origin."""
        if isinstance(told, bytes):
            self.blobs.append(told)
            return 302, {"Location": f"{self.storage}/blobs/{len(self.blobs) - 1}"}
        if not isinstance(told, list):
            return told, {}
        link = {"Link": f'<{self.url}/?page={page + 1}>; rel="next"'} if told[page * _PAGE :] else {}
        return told[(page - 1) * _PAGE : page * _PAGE], link

    def _permitted(self, method, path):
        scopes = {
            r"/actions/": "actions",
            r"/(compare|git)/": "contents",
            r"/issues(/\d+)?$": "issues",
            r"/labels$": "issues",
            r"/(issues|pulls|commits|labels)": "pull-requests",
        }
        scope = next((name for pattern, name in scopes.items() if re.match(pattern, path)), None)
        if self.permissions is None or not scope:
            return True
        return self.permissions.get(scope) in (("read", "write") if method == "GET" else ("write",))

    @contextmanager
    def serving(self):
        forge = self

        class Handler(loopback.Handler):
            def respond(self):
                body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
                token, told, headers = self.headers["Authorization"], 401, {}
                if self.path.startswith("/blobs/"):
                    told = 401 if token else forge.blobs[int(self.path.removeprefix("/blobs/"))]
                elif token == f"Bearer {TOKEN}":
                    told, headers = forge.answer(self.command, self.path, body)
                content = told if isinstance(told, bytes) else json.dumps(told).encode()
                self.send_response(told if isinstance(told, int) else 200)
                for header in (*headers.items(), ("Content-Length", str(len(content)))):
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(content)

            do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

        with loopback.Server(Handler) as own, loopback.Server(Handler) as storage:
            self.url, self.storage = own.url, storage.url
            yield self
