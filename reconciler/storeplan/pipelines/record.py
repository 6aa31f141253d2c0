"""What a pipeline must not forget when a job is killed, or its artifact is lost. It is kept in a closed issue.

The next job then starts from an older artifact, and would see the same news again. So each message is noted here before
it is sent. A job that watches a rollout also leaves its run's id, by which the next can tell that its state is old.
"""

import hashlib
import os
import re
from functools import cached_property

from storeplan.core.diagnostic import Diagnostic
from storeplan.core.faults import Refused
from storeplan.pipelines.forge import Forge, ForgePost
from storeplan.state.database import VARIABLE as SHARED_STATE

_MOST_TOKENS = 3000  # As many as fit into an issue.
_EXPLANATION = (
    "The pipeline notes here which messages it has sent, so that none is sent twice. Please leave it as it is."
)
_NOT_ALLOWED = (403, 404, 410)  # The job has no such permission, or the repository has no issues.


class IssueRecord:
    """With shared state, which no lost artifact can take back, it does nothing."""

    def __init__(self, forge: Forge, name: str) -> None:
        self._forge = forge
        self._name = name
        self._mark = f"<!-- {name}-record "
        self._is_used = not os.environ.get(SHARED_STATE)
        self.warnings: list[Diagnostic] = []

    @property
    def last_run(self) -> str:
        """The run that signed last."""
        return self._content()[0]

    def sign(self) -> None:
        self._write(self._forge.run, self._content()[1])

    def first_time(self, token: str) -> bool:
        """Notes the token, and says whether it is new."""
        short = hashlib.sha256(token.encode()).hexdigest()[:16]
        run, tokens = self._content()
        if short in tokens:
            return False
        self._write(run, [*tokens, short][-_MOST_TOKENS:])
        return True

    @cached_property
    def _issue(self) -> ForgePost | None:
        try:
            issues = self._forge.issues(closed_too=True) if self._is_used else ()
            return next((each for each in issues if each.body.startswith(self._mark)), None)
        except Refused as refusal:
            if refusal.status not in _NOT_ALLOWED:
                raise
            return None

    def _content(self) -> tuple[str, list[str]]:
        found = self._issue and re.match(rf"{self._mark}run=(\w*) sent=([\w,]*) -->", self._issue.body)
        return (found[1], re.findall(r"\w+", found[2])) if found else ("", [])

    def _write(self, run: str, tokens: list[str]) -> None:
        if not self._is_used:
            return
        title = f"{self._name}: record of messages sent"
        body = f"{self._mark}run={run} sent={','.join(tokens)} -->\n{_EXPLANATION}"
        try:
            # A new issue is always open, so it takes a second request to close it. Until then it records nothing.
            self._issue = self._issue or self._forge.put_issue(None, title, f"{self._mark}run= sent= -->")
            self._issue = self._forge.put_issue(self._issue, title, body, close=True)
        except Refused as refusal:
            if refusal.status not in _NOT_ALLOWED:
                raise
            # Holding back every message would be worse than repeating one after a lost artifact.
            self._is_used = False
            message = "The job may not keep its record in an issue, so a lost artifact could repeat a message."
            remedy = "Run `storeplan init --ci` again and switch on the repository's issues, or set STOREPLAN_STATE."
            self.warnings.append(Diagnostic("no-record", message, None, remedy, "warning"))
