"""How the commit of an earlier run stands to the one that is checked out."""

from functools import cached_property

from storeplan.core.change import Doubt
from storeplan.state.database import Database
from storeplan.state.git import Checkout


class Ancestry:
    def __init__(self, checkout: Checkout, database: Database) -> None:
        self._checkout = checkout
        self._database = database
        self._doubts: dict[str | None, Doubt | None] = {}
        self._forks: dict[str, str | None] = {}

    def doubt(self, commit: str | None) -> Doubt | None:
        """None if what was recorded at that commit counts here."""
        if commit not in self._doubts:
            self._doubts[commit] = self._judge(commit)
        return self._doubts[commit]

    def fork(self, commit: str) -> str | None:
        """The newest commit of this checkout's history that was already there when `commit` was applied."""
        if commit not in self._forks:
            self._forks[commit] = self._find_fork(commit)
        return self._forks[commit]

    def _judge(self, commit: str | None) -> Doubt | None:
        checkout = self._checkout
        if commit is None or checkout.descends_from(commit):
            return None
        if checkout.leads_to(commit):
            return Doubt.NEWER_COMMIT
        if self._was_rewritten(commit):
            return None
        return Doubt.SHALLOW_CLONE if checkout.is_shallow else Doubt.OTHER_HISTORY

    def _was_rewritten(self, commit: str) -> bool:
        """Whether an amend, a squash or a rebase has put this branch's tip in that commit's place.

        Each of them gives the new commit a later date. A runner that moves the branch back to an old commit does not.
        """
        if commit not in self._former_tips:
            return False
        dates = self._checkout.read("show", "--no-patch", "--no-show-signature", "--format=%ct", commit, "HEAD", "--")
        then, now = map(int, dates.split())
        return then <= now

    @cached_property
    def _former_tips(self) -> set[str]:
        branch = (self._checkout.ask("symbolic-ref", "--quiet", "HEAD") or "").strip()
        tips = self._checkout.ask("rev-list", "--walk-reflogs", branch, "--") if branch else None
        return set((tips or "").split())

    def _find_fork(self, commit: str) -> str | None:
        checkout = self._checkout
        if not checkout.commit:
            return None
        if shared := checkout.ask("merge-base", "--end-of-options", commit, "HEAD"):
            return shared.strip()
        # This clone does not have the commit, so only the time of its first run can place it.
        (first_run,) = self._database.query("SELECT min(started) AS started FROM runs WHERE git_commit = ?", commit)
        if first_run["started"] is None:
            return None
        before = checkout.read(
            "rev-list", "--first-parent", "-1", f"--min-age={int(first_run['started'])}", "HEAD", "--"
        )
        return before.strip() or checkout.read("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--").strip()
