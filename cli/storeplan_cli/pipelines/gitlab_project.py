"""Fits storeplan's jobs in beside those that a GitLab project has already.

A schedule runs every job whose rules do not keep it out, so an hourly one would deploy the project hourly.
And once storeplan adds a merge request pipeline, "Pipelines must succeed" checks that one and not the branch's.
"""

import json
import os
from collections.abc import Iterator
from pathlib import Path

import yaml

from storeplan.api import Json, Origin, bad_input, shown

TOP, PROJECT = ".gitlab-ci.yml", ".gitlab/project.yml"
_NO_JOBS = ("default", "include", "stages", "variables", "workflow", "spec")
_OLD_DEFAULTS = ("image", "services", "cache", "before_script", "after_script")
_INCLUDES = f"""\
include:
  - local: {{own}}
  # Put the project's own jobs in this file. A job that stands here instead also runs in storeplan's schedules.
  - local: {PROJECT}
    rules:
      - if: $CI_PIPELINE_SCHEDULE_DESCRIPTION =~ /^storeplan /
        when: never
      - exists: [{PROJECT}]
"""
_IN_MERGE_REQUESTS = """
# With this, jobs that have no rules also run in merge request pipelines, which "Pipelines must succeed" checks.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - when: always
"""


def check_schedules_are_safe(root: Path) -> None:
    if exposed := [name for name, job in _jobs(root / TOP) if not _minds_schedules(job)]:
        message = f"storeplan's hourly schedule would also run these, so nothing was written: {', '.join(exposed)}."
        remedy = (
            f"Run `mkdir -p .gitlab && git mv {TOP} {PROJECT}`, and then this again: the new {TOP} includes that file "
            "everywhere but in storeplan's schedules. Or give each a first rule "
            '`{if: $CI_PIPELINE_SOURCE == "schedule", when: never}`.'
        )
        raise bad_input("unguarded-jobs", message, Origin(shown(root / TOP)), remedy)


def include(root: Path, own: str) -> tuple[dict[Path, bytes], list[str]]:
    """The top file to write, if the project has none, and what is left to do by hand."""
    top, written, steps = root / TOP, {}, []
    jobs = dict(_jobs(top)) | dict(_jobs(root / PROJECT))
    has_workflow = "workflow" in _parsed(top) | _parsed(root / PROJECT)
    if not os.path.lexists(top):
        widening = _IN_MERGE_REQUESTS if jobs and not has_workflow and "merge_request" not in str(jobs) else ""
        written[top] = (_INCLUDES.format(own=own) + widening).encode()
    elif own.encode() not in top.read_bytes():
        steps.append(f"In {shown(top)}, add `- local: {own}` under `include`. The jobs use the stage `deploy`.")
    if jobs:
        steps.append(
            '"Pipelines must succeed" now checks the merge request pipeline. See that your tests run in it: '
            "one whose rules name only branches does not."
        )
    return written, steps


def _jobs(path: Path) -> Iterator[tuple[str, Json]]:
    """The project's own, with what they extend. An included file counts as one job, since it may hold any."""
    document = _parsed(path)
    for name, job in document.items():
        if (
            isinstance(job, dict)
            and name not in (*_NO_JOBS, *_OLD_DEFAULTS)
            and not name.startswith((".", "storeplan"))
        ):
            inherited = [document.get(each) for each in _listed(job.get("extends")) if isinstance(each, str)]
            merged: dict[str, Json] = {}
            for each in (*inherited, *_listed(job.get("<<")), job):
                merged |= each if isinstance(each, dict) else {}
            yield f"`{name}`", merged
    for each in _listed(document.get("include")):
        entry = each if isinstance(each, dict) else {"local": each}
        source = str(next(iter(entry.values()), ""))
        if not source.lstrip("/").startswith(".gitlab/storeplan"):
            yield f"the jobs of `{source}`", entry


def _minds_schedules(job: Json) -> bool:
    """Whether its author has said what it does in a schedule, or has limited it to other kinds of pipeline."""
    if "schedule" in json.dumps([job.get(key) for key in ("rules", "only", "except")]).lower():
        return True
    conditions = [str(rule.get("if")) if isinstance(rule, dict) else "" for rule in _listed(job.get("rules"))]
    elsewhere = ("$CI_PIPELINE_SOURCE ==", "$CI_COMMIT_TAG", "$CI_MERGE_REQUEST_")
    return bool(conditions) and all(each.startswith(elsewhere) and "||" not in each for each in conditions)


def _parsed(path: Path) -> dict[str, Json]:
    if not path.is_file():
        return {}
    try:
        # This loader makes only text, lists and mappings, and passes over GitLab's own tags such as `!reference`.
        documents = list(yaml.load_all(path.read_bytes(), yaml.BaseLoader))
    except yaml.YAMLError:
        raise bad_input("yaml-syntax", "This file is not YAML.", Origin(shown(path)), "Correct it first.") from None
    return documents[-1] if documents and isinstance(documents[-1], dict) else {}


def _listed(value: Json) -> list[Json]:
    if not value:
        return []
    return value if isinstance(value, list) else [value]
