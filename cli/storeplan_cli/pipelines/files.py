"""The files of a pipeline for each forge, and what is left to do by hand."""

import re
from importlib.resources import files as package_files
from pathlib import Path
from typing import NamedTuple

import jinja2

from storeplan.api import Diagnostics, Manifest, bad_input
from storeplan.manifest.load import load
from storeplan.manifest.places import places_read
from storeplan.plugins import declare
from storeplan.state.git import Checkout
from storeplan_cli.pipelines import gitlab_project
from storeplan_cli.pipelines.secrets import Secrets, bundled_if_many, secrets_of, steps_to_add
from storeplan_cli.pipelines.source import InstallSource, source_to_keep
from storeplan_cli.pipelines.stamped import NO_OWN_STEPS, workflow_files
from storeplan_cli.saving import save

_JOBS = ("plan", "apply", "finish", "drift")
# These stand in YAML, a shell line and GitHub's expressions at once.
_PLAIN = re.compile(r"[\w./ @+-]+")
_PLAIN_IN_A_FILTER = re.compile(r"[\w./@-]([\w./ @-]*[\w@-])?")


class WrittenPipeline(NamedTuple):
    files: dict[Path, bytes]
    steps: list[str]  # What is left to do by hand.


def write_pipeline(
    folder: Path, forge: str, source: InstallSource | None, force: bool, found: Diagnostics
) -> WrittenPipeline:
    manifest = load(folder)
    targets = declare(manifest)
    manifest.found.raise_errors()
    place = _plain(folder.relative_to(manifest.files.root).as_posix())
    name = "-".join(["storeplan", *re.findall(r"[a-z0-9]+", place.lower())])
    if source is None:
        workflow = f".github/workflows/{name}-apply.yml" if forge == "github" else f".gitlab/{name}.yml"
        source = source_to_keep(manifest.files.root / workflow, forge, found)
    for_forge = _for_github if forge == "github" else _for_gitlab
    pipeline = for_forge(manifest, name, secrets_of(manifest, targets), force, {"manifest": place, "source": source})
    save(folder, pipeline.files)
    return pipeline


def _for_github(
    manifest: Manifest, name: str, secrets: Secrets, force: bool, values: dict[str, object]
) -> WrittenPipeline:
    root, secrets = manifest.files.root, bundled_if_many(secrets)
    branch = _plain(Checkout(root).default_branch)
    files = {job: f".github/workflows/{name}-{job}.yml" for job in _JOBS}
    places = places_read(manifest)
    has_filter = all(map(_PLAIN_IN_A_FILTER.fullmatch, places))
    values |= {
        "name": name,
        "branch": branch,
        "secrets": secrets,
        "own_steps": NO_OWN_STEPS,
        "signs_in_to_google": any(each.startswith("GOOGLE_") for each in secrets.variables),
        "keyless": "GOOGLE_APPLICATION_CREDENTIALS" in secrets.planning,
    }
    bodies = {
        root / file: _render("github", job=job, paths=[*places, file] if has_filter else [], **values)
        for job, file in files.items()
    }
    reading = "as repository secrets, which any branch can read"
    writing = f"as secrets of the environment `{name}`, and limit that environment to {branch}"
    return WrittenPipeline(workflow_files(bodies, force), steps_to_add(secrets, reading, writing))


def _for_gitlab(
    manifest: Manifest, name: str, secrets: Secrets, force: bool, values: dict[str, object]
) -> WrittenPipeline:
    root, own = manifest.files.root, f".gitlab/{name}.yml"
    gitlab_project.check_schedules_are_safe(root)
    written = workflow_files({root / own: _render("gitlab", name=name, **values)}, force)
    top, steps = gitlab_project.include(root, own)
    reading = f"as variables scoped to the environment `{name}-plan`, which any branch can read"
    writing = f"as protected variables scoped to the environment `{name}`"
    steps += [
        *steps_to_add(secrets, reading, writing),
        "Add STOREPLAN_GITLAB_TOKEN to both scopes: a service account's token with the scope `api`. "
        "Give that account the role Developer in the project.",
        "Add two pipeline schedules with these descriptions: `storeplan finish` hourly, and `storeplan drift` nightly.",
    ]
    return WrittenPipeline(written | top, steps)


def _plain(text: str) -> str:
    if not _PLAIN.fullmatch(text):
        remedy = "Use a name of letters, digits, spaces and `._/@+-`."
        raise bad_input("bad-path", f"`{text}` cannot stand in a workflow file.", remedy=remedy)
    return text


def _render(forge: str, **values: object) -> str:
    text = package_files(__package__).joinpath(f"{forge}.yml.j2").read_text(encoding="utf-8")
    # The usual braces are GitHub's.
    environment = jinja2.Environment("<%", "%>", "<<", ">>", "<#", "#>", trim_blocks=True, keep_trailing_newline=True)
    return environment.from_string(text).render(values)
