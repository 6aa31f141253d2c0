"""One request that a person wrote, under the contract that its service gives that operation."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import parse_qs, unquote

from storeplan.applying.sender import Sender
from storeplan.applying.session import Run, Session
from storeplan.core.contract import Effect, Retry
from storeplan.core.diagnostic import BadInput, Origin, bad_input, did_you_mean
from storeplan.core.faults import Fault, Later, Unclear
from storeplan.core.outcome import Status, exit_for
from storeplan.core.service import Answer, Service
from storeplan.core.step import Request, Step
from storeplan.core.want import Json, Target
from storeplan.manifest.load import FILE_NAME, load
from storeplan.plugins import identify, providers
from storeplan.state.runs import Runs
from storeplan.transport.client import Client
from storeplan.transport.redaction import explain
from storeplan.workflows.options import Options, Watcher
from storeplan.workflows.project import Project, opened


@dataclass(frozen=True, slots=True)
class Raw:
    """`app` names one of the manifest's apps, whose account is used. With `account`, none is looked for."""

    service: str
    method: str
    path: str
    body: Json = None
    app: str = ""
    account: str | None = None
    one_page: bool = False


@dataclass(frozen=True, slots=True)
class RawReply:
    status: Status
    body: Json = None  # Bytes where it is not JSON.
    message: str = ""


class RawWatcher(Watcher):
    def reaching(self, endpoint: str) -> None:
        """Where the request goes, before anything is asked or sent. Empty for the real service."""


def send_raw(raw: Raw, options: Options, watcher: RawWatcher, approve: Callable[[str], bool]) -> RawReply:
    """`approve` is given the service's title, and is asked for all but reads."""
    if raw.service not in providers():
        remedy = did_you_mean(raw.service, providers(), f"Use one of {', '.join(providers())}.")
        raise bad_input("unknown-provider", f"There is no service `{raw.service}`.", remedy=remedy)
    target, known = _target(raw, options)
    with opened(options.location.resolve(), known, options, watcher) as project:
        target = replace(target, wants=(), scope="" if options.sandbox else target.scope)
        service = _service(project, target, raw)
        request = _request(raw, service.origin)
        watcher.reaching(project.endpoint(service))
        contract = service.contract(request)
        if contract.effect is Effect.NONE:
            return project.execute(lambda run: _read(Client(service, run.network), request, raw.one_page))
        if not approve(service.title):
            return RawReply("unapproved")
        step = Step(request, contract)
        return project.execute(lambda run: _write(Session(run, target, service, options.selection), step, options))


def _target(raw: Raw, options: Options) -> tuple[Target, list[Target]]:
    """Whose account and lock the request has, and the apps that a sandbox is to hold."""
    provider = providers()[raw.service]
    named = provider.app_in(raw.path.partition("?")[0])
    bare = Target(named or "api", raw.service, named, Origin(""), account=raw.account or "")
    known = [bare] if named else []
    if not raw.app and (raw.account is not None or not Path(options.location, FILE_NAME).is_file()):
        return bare, known
    manifest = load(options.location)
    own = provider.identify(manifest) or provider.declare(manifest)
    known = identify(manifest) or known
    if raw.app:
        return _named(raw, own), known
    own = [each for each in own if each.identifier == named] or own
    if len({each.account for each in own}) > 1:
        remedy = f"Name the app, as in `--app {own[0].app}`, or give `--account NAME`."
        raise bad_input("which-app", "The manifest's apps have different accounts.", remedy=remedy)
    if len(own) == 1 and named in ("", own[0].identifier):
        return own[0], known
    return replace(bare, account=own[0].account if own else ""), known


def _named(raw: Raw, own: Sequence[Target]) -> Target:
    if target := next((each for each in own if each.app == raw.app), None):
        return target
    remedy = did_you_mean(raw.app, [each.app for each in own], "Leave `--app` out to use the default credentials.")
    raise bad_input("which-app", f"The manifest has no app `{raw.app}` on `{raw.service}`.", remedy=remedy)


def _service(project: Project, target: Target, raw: Raw) -> Service:
    """The account that writes, since only it sees an edit that it opened. Where there is none, a reader may read."""
    try:
        return project.service(target, writing=True)
    except BadInput:
        reader = project.service(target, writing=False)
        if reader.contract(_request(raw, reader.origin)).effect is Effect.NONE:
            return reader
        raise


def _request(raw: Raw, origin: str) -> Request:
    written = raw.path.removeprefix(origin) if raw.path.startswith(f"{origin}/") else raw.path
    path, _, query = written.partition("?")
    if "://" in path or path.startswith("//"):
        message = f"This address is not on {origin}, and the token goes nowhere else."
        raise bad_input("bad-address", message, remedy="Give the path alone, starting with `/`.")
    # The contract is chosen by the path, so the path that is sent must be the one that was written.
    if "#" in written or re.search(r"[\x00-\x20\x7f\\]", path) or {".", ".."} & set(unquote(path).split("/")):
        message = "A path cannot hold `#`, `\\`, a space, or `..` as a part."
        raise bad_input("bad-address", message, remedy="Write such a character with `%`, as in `%23`.")
    params = {key: each if len(each) > 1 else each[0] for key, each in parse_qs(query, keep_blank_values=True).items()}
    return Request(raw.method, f"/{path.removeprefix('/')}", params, raw.body, raw=True, whole=True)


async def _read(client: Client, request: Request, one_page: bool) -> RawReply:
    try:
        first = _content(await client.read(request))
        following = None if one_page or not isinstance(first, dict) else client.service.next_page(request, first)
        if not following:
            return RawReply("done", first)
        pages = [first, *[page async for page in client.pages(replace(following, raw=False, whole=False))]]
        return RawReply("done", _joined(pages))
    except Fault as fault:
        return _failure(client, fault)


async def _write(session: Session, step: Step, options: Options) -> RawReply:
    run: Run = session.run
    runs, address = Runs(run.database), session.target.address
    runs.start(run.id, "api", run.checkout.commit)
    sent = False
    try:
        if session.target.identifier:
            await session.take_lock("api", options.force_unlock)
        else:
            session.lock.waive()
        sent = True
        answer: Answer | None = await Sender(session, address).send(step)
        said = f"answered {answer.status}" if answer else "no longer has it"
        reply = RawReply("done", answer and _content(answer), f"{session.service.title} {said}.")
    except Fault as fault:
        reply = _failure(session.client, fault)
        if sent and isinstance(fault, Unclear):
            reply = replace(reply, status="later", message=f"{reply.message} {_what_to_check(step)}")
    finally:
        await session.close()
    runs.remark(run.id, address, reply.status, f"{step.request}: {reply.message}")
    runs.end(run.id, exit_for([reply.status]), {reply.status: 1})
    return reply


def _what_to_check(step: Step) -> str:
    if step.contract.retry is Retry.SAFE:
        return "Whether it took effect is not known. Sending it again is safe."
    return (
        f"It may have taken effect, so it was not sent again. Before you repeat {step.request}, look for its result"
        " with a GET or in the console. A list can take a minute to show it."
    )


def _failure(client: Client, fault: Fault) -> RawReply:
    answer = client.refusal
    body = answer and (answer.body if answer.body is not None else answer.text.encode() or None)
    return RawReply("later" if isinstance(fault, Later) else "failed", body, explain(fault))


def _content(answer: Answer) -> Json:
    try:
        return json.loads(answer.body)
    except ValueError:
        return answer.body or None


def _joined(pages: Sequence[Json]) -> Json:
    """One answer from all pages: the lists are joined, and everything else is taken from the last page."""
    lists: dict[str, list[Json]] = {}
    earlier: set[str] = set()
    for page in pages:
        fresh = set()
        for key, items in page.items():
            for item in items if isinstance(items, list) else ():
                # An object that several pages refer to is included in each of them. Keep it once.
                mark = json.dumps([key, item], sort_keys=True) if isinstance(item, dict) and "id" in item else ""
                if not mark or mark not in earlier:
                    lists.setdefault(key, []).append(item)
                fresh.add(mark)
        earlier |= fresh
    return pages[-1] | lists
