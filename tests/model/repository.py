"""The checkout's git history, and what people and CI do to it."""

import os
from copy import deepcopy
from typing import NamedTuple
from unittest import mock

from model.manifest import Manifest


class Commit(NamedTuple):
    number: int  # Later commits have higher numbers, also after a rewrite.
    id: str
    manifest: Manifest


class Repository:
    """`now` gives the date of each commit."""

    def __init__(self, world, now):
        self._world, self._now = world, now
        self._made = 0
        self.commits = []
        (world.folder / ".gitignore").write_text("plan.json\n")
        self._git("init", "--initial-branch=main")
        self._git("add", ".")
        self._git("commit", "-m", "Start")

    def commit(self, manifest):
        manifest.write(self._world)
        self._git("add", ".")
        self._git("commit", "--allow-empty", "-m", "Edit")
        self._note(manifest)

    def back(self, steps):
        return self.commits[max(0, len(self.commits) - 1 - steps)]

    def check_out(self, commit=None):
        self._git("checkout", "--force", commit.id if commit else "main")

    def rewrite(self, how, count, elsewhere):
        """Replaces the newest commits. If that was done `elsewhere`, this clone has no trace of the old ones."""
        count = 1 if how == "amend" else min(count, len(self.commits))
        replaced, self.commits = self.commits[-count:], self.commits[:-count]
        if how == "rebase":
            self._git("checkout", "--detach", f"HEAD~{count}")
            (self._world.folder / f"notes-{self._made}.txt").write_text("Notes")
            self._git("add", ".")
            self._git("commit", "-m", "Someone else's work")
            self._git("rebase", "--keep-empty", "HEAD", "main")
        else:
            self._git("reset", "--soft", f"HEAD~{count}")
            self._git("commit", "--allow-empty", "-m", "All in one")
        self._note(replaced[-1].manifest)
        if elsewhere:
            self._git("reflog", "expire", "--expire=all", "--all")
            (self._world.folder / ".git/ORIG_HEAD").unlink(missing_ok=True)
            self._git("prune", "--expire=now")

    def _note(self, manifest):
        self._made += 1
        self.commits.append(Commit(self._made, self._git("rev-parse", "HEAD"), deepcopy(manifest)))

    def _git(self, *arguments):
        date = f"@{int(self._now())} +0000"
        with mock.patch.dict(os.environ, GIT_AUTHOR_DATE=date, GIT_COMMITTER_DATE=date):
            return self._world.git(*arguments)
