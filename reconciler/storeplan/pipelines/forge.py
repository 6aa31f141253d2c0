"""What a job needs from GitHub or GitLab, and the REST plumbing that they share."""

import io
import os
import re
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import count
from pathlib import Path, PurePosixPath
from typing import ClassVar, Literal, NamedTuple

import httpx

from storeplan.core.diagnostic import Diagnostic, bad_input
from storeplan.core.faults import Fault, Refused
from storeplan.core.want import Json
from storeplan.planning.planfile import MAX_BYTES
from storeplan.transport.blocking import blocking_client, is_passing, patiently
from storeplan.transport.failures import NoAnswer
from storeplan.transport.patience import Backoff, patience
from storeplan.transport.redaction import protect, redact
from storeplan.transport.trace import traced

Role = Literal["write", "maintain", "admin"]
Files = dict[str, bytes]

PAGE = 100
_SILENCE_SECONDS = 60
_MAX_UNPACKED = 5 * MAX_BYTES


class PullRequest(NamedTuple):
    """A pull or merge request."""

    number: int
    head: str
    open: bool


class ForgePost(NamedTuple):
    """A comment or an issue."""

    id: int
    body: str


class Labelling(NamedTuple):
    """Ids rise with time."""

    id: int
    label: str
    added: bool
    user: str


def variable(name: str, remedy: str = "Run this in a job that `storeplan init --ci` wrote.") -> str:
    if not (value := os.environ.get(name)):
        raise bad_input("not-a-pipeline", f"The variable {name} is not set.", remedy=remedy)
    return value


class Forge(ABC):
    title: ClassVar[str]
    noun: ClassVar[str]
    sigil: ClassVar[str]  # Before a request's number.

    def __init__(self, api: str, token: str) -> None:
        self._api = api
        if not re.fullmatch(r"[!-~]+", protect(token).strip()):
            raise bad_input("bad-credentials", f"The job's token for {self.title} has characters that no token has.")
        self._client = blocking_client(_SILENCE_SECONDS)
        # httpx drops this header when a download is redirected to another origin.
        self._client.headers["Authorization"] = f"Bearer {token.strip()}"
        self._patience = patience()
        self.say: Callable[[str], None] = lambda _: None  # Tells the user what is being waited for.

    def close(self) -> None:
        self._client.close()

    def call(self, method: str, path: str, body: Json = None, **query: Json) -> httpx.Response:
        """A POST that may have arrived is never repeated: the next run finds what it made."""

        def send() -> httpx.Response:
            with traced(self.title, method, self._api + path) as one:
                answer = self._client.request(method, self._api + path, json=body, params=query, follow_redirects=True)
                if one:
                    one.responded(answer.status_code, answer.headers, answer.content)
            return answer

        try:
            answer = patiently(self.title, send, Backoff(self._patience), repeatable=method != "POST", say=self.say)
        except NoAnswer as error:
            raise Fault(f"{self.title} cannot be reached: {error}. Run the job again.") from None
        if answer.is_success:
            return answer
        said = f"{self.title} answered {method} {path} with {answer.status_code}: {redact(answer.text)[:200]}"
        if is_passing(answer.status_code):
            raise Fault(said)
        if answer.status_code in (401, 403):
            said += " Check the permissions of the job's token."
        raise Refused(said, answer.status_code)

    def attempt(self, method: str, path: str, body: Json = None, *harmless: int) -> httpx.Response | None:
        try:
            return self.call(method, path, body)
        except Refused as refusal:
            if refusal.status not in harmless:
                raise
        return None

    def pages(self, path: str, under: str = "", **query: Json) -> Iterator[Json]:
        """A short page need not be the last: GitLab takes out what the token may not see after it has paged."""
        for page in count(1):
            answer = self.call("GET", path, per_page=PAGE, page=page, **query)
            yield from answer.json()[under] if under else answer.json()
            if "next" not in answer.links:
                return

    def download(self, path: str) -> Files | None:
        """An artifact's files by their bare names, or None once it has expired."""
        if not (answer := self.attempt("GET", path, None, 404, 410)):
            return None
        try:
            with zipfile.ZipFile(io.BytesIO(answer.content)) as archive:
                members = [each for each in archive.infolist() if not each.is_dir()]
                if sum(each.file_size for each in members) > _MAX_UNPACKED:
                    raise Fault(f"An artifact unpacks to more than {_MAX_UNPACKED:,} bytes.")
                return {PurePosixPath(each.filename).name: archive.read(each) for each in members}
        except zipfile.BadZipFile:
            raise Fault(f"{self.title} sent a damaged artifact. Run the job again.") from None

    def muted(self) -> AbstractContextManager[None]:
        """While it lasts, nothing that is printed can steer the runner."""
        return nullcontext()

    def report_idle(self) -> None:  # noqa: B027
        """Tells the runner that scheduled jobs have nothing to do at this commit."""

    def scheduling_faults(self) -> list[Diagnostic]:
        """What is wrong with the schedule that started this job."""
        return []

    @property
    def artifacts_are_public(self) -> bool:
        return False

    @property
    @abstractmethod
    def default_branch(self) -> str: ...

    @property
    @abstractmethod
    def branch(self) -> str:
        """Empty for a request or a tag."""

    @property
    @abstractmethod
    def before(self) -> str:
        """Where the branch stood before the push that started this job, if one did."""

    @property
    @abstractmethod
    def run(self) -> str:
        """The id by which this job's artifact is found."""

    @abstractmethod
    def trigger(self) -> PullRequest:
        """The request that started this job, as it was then."""

    @abstractmethod
    def request(self, number: int) -> PullRequest: ...

    @abstractmethod
    def merged_by(self, commit: str) -> PullRequest | None:
        """The request that brought a commit to the default branch, whether merged, squashed or rebased."""

    @abstractmethod
    def comments(self, number: int) -> Iterator[ForgePost]:
        """Only those that this pipeline's account wrote."""

    @abstractmethod
    def put_comment(self, number: int, old: ForgePost | None, body: str) -> None: ...

    @abstractmethod
    def issues(self, closed_too: bool = False) -> Iterator[ForgePost]:
        """Those that this pipeline's account wrote."""

    @abstractmethod
    def put_issue(self, old: ForgePost | None, title: str, body: str, close: bool = False) -> ForgePost: ...

    @abstractmethod
    def labellings(self, number: int) -> list[Labelling]: ...

    @abstractmethod
    def offer_label(self, label: str, description: str) -> bool:
        """Makes it in the repository, unless it is there. False if it is missing and the job may not make it."""

    @abstractmethod
    def remove_label(self, number: int, label: str) -> None: ...

    @abstractmethod
    def has_role(self, user: str, role: Role) -> bool: ...

    @abstractmethod
    def artifact(self, run: str, name: str) -> Files | None: ...

    @abstractmethod
    def newest_state(self, name: str) -> Files | None:
        """The last artifact of state from a job that the forge itself says ran on the default branch."""

    @abstractmethod
    def start_apply(self, name: str) -> None:
        """Has the apply job run again, with whatever builds its binaries."""

    @abstractmethod
    def publish(self, summary: str, found: Sequence[Diagnostic], out: Path) -> None:
        """The job's summary and annotations. Paths are relative to the repository."""
