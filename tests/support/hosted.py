"""A repository on a forge, with a pipeline. Every job starts on a new machine, from a bare remote."""

import json
from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace

from support import runners
from support.forge import TOKEN
from support.world import Ran

SOURCE = f"team/storeplan@{'1' * 40}"
# The GitHub workflows that the first release wrote for an app on both stores.
FIRST_RELEASE = Path(__file__).parents[1] / "pipelines/first_release"
_EVENTS = {
    "github": {"plan": "pull_request", "apply": "push", "finish": "schedule", "drift": "schedule"},
    "gitlab": {"plan": "merge_request_event", "apply": "push", "finish": "schedule", "drift": "schedule"},
}


class Hosted:
    """With `real`, jobs are run from the workflow files. Without, their one command is run in this process."""

    def __init__(self, world, forge, kind):
        self.world, self.forge, self.kind, self.real = world, forge, kind, False
        self.build = None  # Puts the binaries into an apply job's checkout.
        self.shared = {}  # Variables for the default branch's jobs.
        self.everywhere = {}  # Variables for every job.
        self.secrets = {}  # With `real`, those beside the stores' keys. None takes one away.
        self.variables = {}  # With `real`, the repository's variables on GitHub.
        self._before = "0" * 40

    def start(self):
        self.world.git("init", "--bare", "-b", "main", self.forge.remote)
        self.world.git("init", "-b", "main")
        self.world.git("remote", "add", "origin", self.forge.remote)
        self.world.run("init", "--ci", self.kind, "--source", SOURCE).expect(0)
        self.world.commit()
        self.world.git("push", "origin", "main")

    def propose(self, number=None, fork=False):
        """Commits the working files to a new request, or to the one that is checked out."""
        if not number:
            number = next(self.forge.ids)
            self.world.git("switch", "-c", f"change-{number}")
            self.forge.requests[number] = SimpleNamespace(number=number, events=[], commits=[], fork=fork)
        self.forge.requests[number].head = self.world.commit()
        self.world.git("push", "origin", "HEAD")
        return number

    def merge(self, number, how="squash"):
        git, branch = self.world.git, f"change-{number}"
        git("switch", "main")
        before = git("rev-parse", "HEAD")
        if how == "rebase":
            git("cherry-pick", "--allow-empty", f"main..{branch}")
        else:
            git("merge", *(["--squash"] if how == "squash" else ["--no-ff", "--no-commit"]), branch)
            git("commit", "--allow-empty", "-m", "Merge")
        self.forge.requests[number].commits = git("rev-list", f"{before}..HEAD").split()
        self.push()

    def push(self):
        self._before = self.world.git("rev-parse", "origin/main")
        self.world.git("push", "origin", "main")

    def reviewed(self, *classes):
        """A new request, planned and labelled."""
        self.job("plan", number := self.propose()).expect(0)
        for each in classes:
            self.forge.label(number, f"storeplan:{each}")
        return number

    def killed(self, which, path):
        """A job whose machine vanishes, with no artifact, just after a write to that path has had its effect."""
        self.world.store.fault("hang_after", path=path)
        self.job(which, dies=True)

    def job(self, which, number=None, *options, commit=None, dies=False):
        machine, request = self.world.beside(), self.forge.requests.get(number)
        commit = commit or (request.head if request else self.world.git("rev-parse", "origin/main"))
        machine.git("clone", "--quiet", "--no-checkout", self.forge.remote, ".")
        machine.git("checkout", "--quiet", "--detach", commit)
        if which == "apply" and self.build:
            self.build(machine)
        fork = bool(request and request.fork)
        command = "validate" if fork else which
        started = {"event": _EVENTS[self.kind][which], "branch": f"change-{number}" if request else "main"}
        run = self.forge.add(self.forge.runs, job=f"storeplan-{command}", commit=commit, fork=fork, **started)
        temp = Path(mkdtemp(dir=machine.folder.parent))
        env = getattr(self, f"_{self.kind}_env")(run, request, temp) | self.everywhere
        env |= {} if request else self.shared

        def upload(name, files):
            self.forge.add(self.forge.artifacts, name=name, run=run, files=files)

        runner = runners.Runner(machine.folder, temp, env, upload, self.forge.cache)
        if self.real:
            self._interpret(runner, which, run, request)
            return Ran(runner.code, runner.log, "")
        if dies:
            machine.extra_env = env
            return machine.killed_at_fault("ci", command, "--out", temp / "out")
        ran = machine.run("ci", command, "--out", temp / "out", *options, env=env)
        runner.keep(f"storeplan-{'plan' if which == 'plan' else 'state'}", temp.glob("out/*"))
        return ran

    def _interpret(self, runner, which, run, request):
        """The addresses are the machine's own, so no job can reach a real store. Keys come only as secrets do."""
        keys = {name: value for name, value in self.world.env.items() if not name.startswith("STOREPLAN_")}
        keys["ASC_PRIVATE_KEY"] = Path(keys.pop("ASC_PRIVATE_KEY_PATH")).read_text()
        keys["GOOGLE_APPLICATION_CREDENTIALS"] = Path(keys["GOOGLE_APPLICATION_CREDENTIALS"]).read_text()
        keys = {name: value for name, value in (keys | self.secrets).items() if value is not None}
        runner.federation = self.world.store.directory / "google-federation.json"
        runner.env |= {name: value for name, value in self.world.env.items() if name.startswith("STOREPLAN_")}
        token = runner.env.pop("GH_TOKEN", None) or runner.env.pop("STOREPLAN_GITLAB_TOKEN")
        if self.kind == "gitlab":
            ((name, job),) = runners.gitlab_jobs(runner.workspace, runner.env).items()
            runner.env |= keys | {"STOREPLAN_GITLAB_TOKEN": token} if "environment" in job else {}
            assert (name, job.get("resource_group")) == (run.job, None if run.fork else "storeplan")
            runner.gitlab_job(name, job)
            return
        github = {"repository": "team/app", "token": token, "event": self._event(request)}
        github |= {"event_name": run.event, "sha": run.commit}
        context = {"github": github, "secrets": keys, "vars": self.variables}
        (job,) = runners.github_jobs(runner.workspace, which, run.event, context).values()
        assert (
            ("secrets." not in str(job)) if run.fork else job["concurrency"] == {"group": "storeplan", "queue": "max"}
        )
        self.forge.permissions = runner.permissions = job["permissions"]
        runner.github_steps(job["steps"], context)
        self.forge.permissions = None

    def _event(self, request):
        if not request:
            return {"before": self._before}
        head = {"sha": request.head, "repo": {"full_name": "other/app" if request.fork else "team/app"}}
        return {"pull_request": {"number": request.number, "state": "open", "head": head, "user": {"login": "write"}}}

    def _github_env(self, run, request, temp):
        (temp / "event.json").write_text(json.dumps(self._event(request)))
        self.summary = temp / "summary.md"
        return {
            "GITHUB_ACTIONS": "true",
            "GITHUB_API_URL": self.forge.url,
            "GITHUB_REPOSITORY": "team/app",
            "GITHUB_EVENT_NAME": run.event,
            "GITHUB_EVENT_PATH": str(temp / "event.json"),
            "GITHUB_REF": f"refs/pull/{request.number}/merge" if request else "refs/heads/main",
            "GITHUB_BASE_REF": "main" if request else "",
            "GITHUB_RUN_ID": str(run.id),
            "GITHUB_STEP_SUMMARY": str(self.summary),
            "RUNNER_TEMP": str(temp),
            "GH_TOKEN": TOKEN,
        }

    def _gitlab_env(self, run, request, temp):
        own = {"CI_COMMIT_BRANCH": "main", "CI_COMMIT_BEFORE_SHA": self._before}
        if run.event == "schedule":
            own["CI_PIPELINE_SCHEDULE_DESCRIPTION"] = run.job.replace("-", " ")
        if request:
            own = {
                "CI_MERGE_REQUEST_IID": str(request.number),
                "CI_MERGE_REQUEST_PROJECT_ID": "1",
                "CI_MERGE_REQUEST_SOURCE_PROJECT_ID": str(1 + request.fork),
                "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
            }
        return own | {
            "GITHUB_ACTIONS": "",
            "GITLAB_CI": "true",
            "CI_API_V4_URL": f"{self.forge.url}/api/v4",
            "CI_PROJECT_ID": "1",
            "CI_DEFAULT_BRANCH": "main",
            "CI_PIPELINE_SOURCE": run.event,
            "CI_COMMIT_SHA": run.commit,
            "CI_PIPELINE_ID": str(run.id),
            "CI_JOB_ID": str(run.id),
            "STOREPLAN_GITLAB_TOKEN": TOKEN,
        }
