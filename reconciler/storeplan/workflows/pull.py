"""Read the stores, write what they have into the manifest, and record that the two now agree.

There are two things to pull: a whole app that the manifest lacks (`pull_app.py`), and the edits that people have made
to declared values (`pull_edits.py`).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from storeplan.applying.session import Run, Session
from storeplan.core.change import Problem
from storeplan.core.want import Target
from storeplan.editing.result import Placed, Rewrite, SkippedEdit
from storeplan.manifest.load import folder_of
from storeplan.workflows.options import Options, Watcher
from storeplan.workflows.project import Project, opened


class PullSource(Protocol):
    targets: Sequence[Target]

    async def read(self, project: Project, run: Run, sessions: list[Session], downloads: Path) -> Sequence[Problem]:
        """Reads the stores, and keeps what it finds. Media go into `downloads`."""

    def place(self) -> Placed:
        """What the files are to hold."""

    async def adopt(self, project: Project, run: Run, sessions: list[Session], placed: Placed) -> list[SkippedEdit]:
        """Makes the written values this checkout's baseline. Returns those that still differ from the store."""


@dataclass(frozen=True, slots=True)
class PullResult:
    endpoints: Sequence[str]
    problems: Sequence[Problem]  # If there is any, nothing was written.
    rewrite: Rewrite


def pull(source: PullSource, options: Options, watcher: Watcher, dry_run: bool = False) -> PullResult:
    with opened(folder_of(options.location), source.targets, options, watcher) as project:

        async def work(run: Run) -> PullResult:
            async with project.sessions(run, writing=False) as sessions:
                endpoints = [project.endpoint(session.service) for session in sessions]
                with TemporaryDirectory(dir=run.state) as downloads:
                    problems = await source.read(project, run, sessions, Path(downloads))
                    if run.network.stop.asked:
                        raise KeyboardInterrupt
                    if problems:
                        return PullResult(endpoints, problems, Rewrite())
                    placed = source.place()
                    rewrite = placed.commit(project.folder, dry_run)
                    if not dry_run:
                        rewrite.skipped += await source.adopt(project, run, sessions, placed)
                return PullResult(endpoints, (), rewrite)

        return project.execute(work)
