"""What a plugin writes: actions that rules can run, and events that set rules off."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple, Protocol

from storeplan.core.change import Selection
from storeplan.core.contract import Contract
from storeplan.core.decision import Decision, Verdict
from storeplan.core.outcome import Result
from storeplan.core.release import Build
from storeplan.core.service import Service
from storeplan.core.step import Request
from storeplan.core.want import Json, Target

# Tells a storeplan that a rule's command starts which rules have led to it.
LINEAGE_VARIABLE = "STOREPLAN_RULE_CHAIN"


class Shape(StrEnum):
    """The type of an argument or a field, in the words that messages use."""

    TEXT = "text"
    NUMBER = "a number"
    FLAG = "true or false"
    LIST = "a list"
    MAPPING = "a mapping"
    ANY = "anything"

    def holds(self, value: Json) -> bool:
        types = {self.TEXT: (str,), self.NUMBER: (int, float), self.FLAG: (bool,)}
        if self in types:
            return type(value) in types[self]
        return self is self.ANY or isinstance(value, dict if self is self.MAPPING else list)


# By dotted path, such as `attrs.raw_update`. A path that ends in `?` may be missing or null.
Fields = Mapping[str, Shape]


class Spot(NamedTuple):
    """Where a template puts a value."""

    before: str  # What the same string holds up to here.
    args: Mapping[str, Json]  # The action's literal arguments, such as a parse mode.
    is_json: bool = False  # The value was no text, or has been through `tojson`. A null is empty.


Escape = Callable[[str, Spot], str]


def verbatim(text: str, spot: Spot) -> str:
    return text


@dataclass(frozen=True, slots=True)
class Arg:
    """`escape` gets each value that a template puts into any string of the argument, and never the author's own text.

    It may raise `Refused`. A lone `"{{ x }}"` passes a number, list or mapping through, unless `shape` is text,
    and `escape` gets each text in it.
    """

    shape: Shape = Shape.TEXT
    required: bool = False
    default: Json = None
    escape: Escape = verbatim
    choices: Sequence[str] = ()
    literal: bool = False  # It takes no template, so an event cannot choose it.
    secret: bool = False  # `{env: NAME}` may stand for it, or for any value inside it.
    secret_only: bool = False  # Nothing but `{env: NAME}` may stand for it.


@dataclass(frozen=True, slots=True)
class ActionResult:
    """Follow-ups read `outputs` as `result.outputs`. Both it and `message` go into the journal."""

    outputs: Mapping[str, Json] = field(default_factory=dict)
    message: str = ""


class Stores(Protocol):
    """The manifest's stores, inside the run that fired the rule. Methods raise `BadInput` before they send anything."""

    def identified(self, selection: Selection) -> Sequence[Target]:
        """Those whose `APP/STORE` matches."""

    def selected(self, selection: Selection) -> Sequence[Target]:
        """Those that declare an address which matches."""

    def authority(self, targets: Sequence[Target]) -> str: ...

    def declared(self, selection: Selection) -> str:
        """A digest of all that the manifest declares at the selected addresses."""

    async def builds(self, selection: Selection) -> Sequence[Build]:
        """What the selected releases would ship. It reads the stores."""

    async def apply(self, selection: Selection, allow: Sequence[str], edit: Callable[[Json], None] | None) -> Result:
        """With the approvals in `allow` and no others. `edit` may change the manifest's tree for this apply."""

    async def decide(self, targets: Sequence[Target], decision: Decision, acting: bool = True) -> Sequence[Verdict]:
        """Unless `acting`, it only asks for the decision's proposals."""


class Call(Protocol):
    """One run of one action: its input, and the runtime's services."""

    args: Mapping[str, Json]  # Rendered and checked, with defaults filled in and secrets revealed.
    event: Mapping[str, Json]
    identity: str  # The idempotency identity: the same on every replay and retry.
    environ: Mapping[str, str]  # Credentials and addresses. With `--sandbox`, the sandbox's and no others.
    sandbox: bool
    folder: Path  # The manifest's.
    lineage: tuple[str, ...]  # The rules that have led here, ending with its own.
    stores: Stores

    async def send(self, service: Service, request: Request, contract: Contract) -> Json:
        """Paced, and repeated only as far as `contract` allows. After a write that succeeded, a fault is partial."""

    def pin(self, name: str, things: Collection[str]) -> None:
        """Ties the action to what it is about to act on, such as builds. It needs `Action.effect`.

        The first run records `things`. A later one raises `Refused`, and is blocked, if it names any other.
        """

    def stoppable(self) -> AbstractAsyncContextManager[object]:
        """Raises `TimeoutError` in a wait that goes on for some seconds after Ctrl-C."""

    def recall(self, key: str) -> Json:
        """What any action has remembered under `key`, or None. Start keys with the destination."""

    def remember(self, key: str, value: Json) -> None:
        """Durable when it returns."""

    def exclusive(self, key: str) -> AbstractAsyncContextManager[None]:
        """Waits until no other action, in any process that shares the state, holds `key`."""

    def path(self, name: str) -> Path:
        """Relative to the manifest's folder. Raises `Refused` if it leaves the repository or is hidden."""

    def say(self, text: str) -> None:
        """Tell the user what is taking time."""


class Action(ABC):
    """Registered under the entry point group `storeplan.actions`, by the name that rules give as `kind`.

    `validate` imports it, so it should import what only `run` needs inside `run`.
    """

    args: Mapping[str, Arg] = MappingProxyType({})
    expects: Fields = MappingProxyType({})  # Of the context, so paths start with `event.` or `result.`.
    yields: Fields = MappingProxyType({})  # Of `ActionResult.outputs`.
    version = 1  # Raise it when the effect changes, so that nothing recorded earlier is replayed.
    guards = False  # It stops rollouts, so the rules that have it get their turn before any rollout widens.

    def contract(self, args: Mapping[str, Json]) -> Contract:
        """Gets the arguments as the manifest has them, with defaults and without rendering."""
        return Contract()

    def check(self, args: Mapping[str, Json]) -> Iterable[str]:
        """Faults that can be found offline, as sentences. Gets the same arguments as `contract`."""
        return ()

    def refusals(self, args: Mapping[str, Json]) -> Iterable[str]:
        """Like `check`, but `validate` only warns of these, and the action is refused when its rule fires.

        A check that is added in a later release belongs here, so that manifests which were valid go on planning.
        """
        return ()

    def identity(self, call: Call) -> str:
        """What makes two runs the same effect. `call.identity` starts as one for this event and place in the rule."""
        return call.identity

    def effect(self, call: Call) -> Mapping[str, Collection[str]] | None:
        """For an action whose effect depends on more than its arguments: what can be pinned without a request.

        Each entry goes to `call.pin`. What only a request can tell is pinned by `run`, before it acts.
        """
        return None

    async def preview(self, call: Call) -> None:  # noqa: B027
        """For `replay --dry-run`: reads what `run` would pin, and pins it. It must have no effect."""

    def authority(self, call: Call) -> str:
        """Names the account that it acts as, and where. The journal gets a slow hash of this and the secret arguments.

        Raises `BadInput` or `Refused` for missing credentials. Sends nothing.
        """
        return ""

    @abstractmethod
    async def run(self, call: Call) -> ActionResult:
        """Raise `Refused` if it clearly had no effect, `Unclear` if it may have, and `Partial` if some of it did.

        `Later` and `BadInput` count as no effect too. Any other exception counts as a failure that may have had one.
        """


@dataclass(frozen=True, slots=True)
class Occurrence:
    """Two with the same `key` are deliveries of one event. Templates read `event.subject_ref` and `event.attrs`."""

    key: str
    subject_ref: str
    attrs: Mapping[str, Json] = field(default_factory=dict)


class Event(ABC):
    """An outside event, registered under `storeplan.events` by the name that rules give as `on`."""

    yields: Fields = MappingProxyType({})  # Of `Occurrence.attrs`.

    @abstractmethod
    def receive(self, payload: Json) -> Occurrence:
        """Reads what `storeplan emit` was given. Raises `BadInput` if it is not such an event."""
