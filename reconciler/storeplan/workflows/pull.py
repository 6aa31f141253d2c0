"""Read everything that the kinds know of an app, for a command that writes it into a manifest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from storeplan.applying.session import Run, Session
from storeplan.core.change import FieldShape, Problem
from storeplan.core.evidence import Evidence
from storeplan.core.faults import Refused, Unknown
from storeplan.core.kind import Kind, observe
from storeplan.core.shared import together
from storeplan.core.want import Pulled, Target, Want
from storeplan.manifest.load import Manifest, load
from storeplan.planning.diff import diff
from storeplan.plugins import declare
from storeplan.state.database import state_folder
from storeplan.workflows.options import Options, Watcher
from storeplan.workflows.project import opened
from storeplan.workflows.reading import problem_of


@dataclass(frozen=True, slots=True)
class PullResult:
    manifest: Manifest | None  # None if a store could not be read. Nothing was written then.
    problems: tuple[Problem, ...]
    endpoints: tuple[str, ...]


def pull(
    folder: Path,
    targets: Sequence[Target],
    options: Options,
    watcher: Watcher,
    write: Callable[[list[Pulled]], None],
    media: bool = True,
) -> PullResult:
    """After `write` has made the manifest at `options.location`, what was pulled becomes this checkout's baseline."""
    with (
        opened(folder, targets, options, watcher) as project,
        TemporaryDirectory(dir=state_folder(folder, options.sandbox)) as scratch,
    ):

        async def work(run: Run) -> PullResult:
            async with project.sessions(run, writing=False) as sessions:
                endpoints = tuple(project.endpoint(session.service) for session in sessions)
                reader = _Reader(options, watcher, Path(scratch), media)
                results = await together(map(reader.read, sessions))
                if run.network.stop.asked:
                    raise KeyboardInterrupt
                if problems := tuple(each for each in results if isinstance(each, Problem)):
                    return PullResult(None, problems, endpoints)
                write([pulled for each in results if isinstance(each, list) for pulled in each])
                manifest = load(options.location)
                declared = {target.address: target for target in declare(manifest)}
                for session in sessions:
                    if target := declared.get(session.target.address):
                        await _adopt(session, target)
                return PullResult(manifest, (), endpoints)

        return project.execute(work)


class _Reader:
    def __init__(self, options: Options, watcher: Watcher, scratch: Path, media: bool) -> None:
        self._options = options
        self._watcher = watcher
        self._scratch = scratch
        self._media = media
        self._done = self._total = 0

    async def read(self, session: Session) -> list[Pulled] | Problem:
        kinds = [kind for kind in session.kinds.values() if self._media or not _is_media(kind)]
        try:
            if session.service.reads_disturb:
                session.lock.acquire("pull", self._options.force_unlock)
            wants = [want for own in await together(self._survey(session, kind) for kind in kinds) for want in own]
            self._total += len(wants)
            pulled = await together(self._one(session, want) for want in wants)
            for note in sorted(session.view.notes):
                self._watcher.say(f"{session.target.address}: {note}")
            left_out = tuple(f"{want.address}/" for want, each in zip(wants, pulled, strict=True) if each is None)
            return [each for each in pulled if each and not each.want.address.startswith(left_out)]
        except Exception as error:
            return problem_of(session, error)

    async def _survey(self, session: Session, kind: Kind[Any]) -> list[Want]:
        try:
            return await kind.survey(session.view)
        except (Unknown, Refused) as fault:
            if _is_fatal(kind, fault):
                raise
            self._watcher.say(f"Every {kind.label} of {session.target.address} is left out. {fault}")
            return []

    async def _one(self, session: Session, want: Want) -> Pulled | None:
        kind = session.kinds[want.kind]
        try:
            values = await kind.pull(session.view, want, self._scratch)
        except (Unknown, Refused) as fault:
            if _is_fatal(kind, fault):
                raise
            self._watcher.say(f"{want.address} is left out. {fault}")
            return None
        self._done += 1
        self._watcher.progress("Pulling", self._done, self._total)
        return Pulled(want, values)


def _is_fatal(kind: Kind[Any], fault: Unknown | Refused) -> bool:
    return isinstance(fault, Refused) and not (kind.privileged and fault.status == 403)


def _is_media(kind: Kind[Any]) -> bool:
    return any(field.shape == FieldShape.ASSETS for field in kind.fields)


async def _adopt(session: Session, target: Target) -> None:
    """The view still holds what was pulled, so this asks the store nothing."""
    session.view.target = target  # A kind may look at the wants beside its own.
    observed = [await observe(session.kinds[want.kind], session.view, want) for want in target.wants]
    read = {(want.address, name) for kind, want, _ in observed for name in want.fields if kind.field[name].readable}
    agreed = diff(observed, Evidence()).agreed
    # What cannot be read was not pulled, and a change to it that is still to be sent must stay due.
    session.baselines.record({slot: agreed[slot] for slot in agreed if slot in read}, this_checkout_only=True)
