"""Everything that a provider or plugin may import from storeplan."""

from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from storeplan.applying.assets import AssetSet, asset_requests
from storeplan.cli.options import not_yaml
from storeplan.cli.terminal import Terminal, print_diagnostics, show, show_json
from storeplan.core.action import (
    LINEAGE_VARIABLE,
    Action,
    ActionResult,
    Arg,
    Call,
    Escape,
    Event,
    Fields,
    Occurrence,
    Shape,
    Spot,
    Stores,
)
from storeplan.core.assets import Asset, AssetList
from storeplan.core.assets import describe as describe_assets
from storeplan.core.assets import identity as asset_identity
from storeplan.core.assumptions import Assumptions, Vocabulary
from storeplan.core.change import UNKNOWN, Approval, Block, Change, Landing, Problem, Selection
from storeplan.core.clock import now
from storeplan.core.contract import (
    APPEND,
    CREATE_PERMANENT,
    CREATE_REMOVABLE,
    CREATE_UNIQUE,
    ONCE,
    READ,
    SAVE,
    SCRATCH,
    SET,
    Contract,
    Effect,
    Idempotency,
    Retry,
)
from storeplan.core.decision import Decision, Proposal, Verdict
from storeplan.core.diagnostic import BadInput, Diagnostic, Diagnostics, Origin, bad_input, did_you_mean
from storeplan.core.edit import Choice, Draft, Edit, Left
from storeplan.core.faults import (
    Conflict,
    Fault,
    Forbidden,
    Later,
    Partial,
    Refused,
    Throttled,
    Unavailable,
    Unclear,
    UnitLost,
    Unknown,
    known,
)
from storeplan.core.field import Field, Kept, Secret, Standalone, Table, Text, WriteOnly
from storeplan.core.kind import (
    CustomerReview,
    Earlier,
    Gate,
    Job,
    Kind,
    Reader,
    Repeat,
    Role,
    Seen,
    Skip,
    Standing,
    Steps,
    View,
)
from storeplan.core.outcome import Exit, Result, exit_for
from storeplan.core.release import Alarm, Build, Milestone, ReviewState, RolloutState
from storeplan.core.service import Answer, Quota, Service, fingerprint, list_lag
from storeplan.core.shared import Once, together
from storeplan.core.soak import Halts, Soak, duration, moment_in_words
from storeplan.core.step import Batch, Create, FilePart, Made, Request, Step
from storeplan.core.text import counted, natural, tidy
from storeplan.core.want import Declared, Json, Pulled, Target, Want
from storeplan.manifest.files import Files, not_through_link, relative, repository_of, shown
from storeplan.manifest.load import FILE_NAME, FORMAT, Manifest, load
from storeplan.manifest.parse import Parser
from storeplan.manifest.places import places_read
from storeplan.manifest.templates import literal
from storeplan.manifest.tree import Map, Seq
from storeplan.planning.selection import selects
from storeplan.plugins import Provider, declare, identify, kinds
from storeplan.reports.diagnostics import diagnostics_json
from storeplan.reports.ink import plain
from storeplan.reports.plan import endpoint_lines, problem_lines
from storeplan.state.database import write_private
from storeplan.state.git import Checkout
from storeplan.state.text_history import Translated, outdated
from storeplan.transport.redaction import protect, redact
from storeplan.workflows.check import check as checked
from storeplan.workflows.check import identified
from storeplan.workflows.options import Options, Watcher

if TYPE_CHECKING:
    from storeplan.workflows.last_committed import Committed
    from storeplan.workflows.look import Sight
    from storeplan.workflows.pull import PullResult
    from storeplan.workflows.rewriting import Drafter
    from storeplan.workflows.undo import Deriving, Lasting

_T = TypeVar("_T")

__all__ = [
    "APPEND",
    "CREATE_PERMANENT",
    "CREATE_REMOVABLE",
    "CREATE_UNIQUE",
    "FILE_NAME",
    "FORMAT",
    "LINEAGE_VARIABLE",
    "ONCE",
    "READ",
    "SAVE",
    "SCRATCH",
    "SET",
    "UNKNOWN",
    "Action",
    "ActionResult",
    "Alarm",
    "Answer",
    "Approval",
    "Arg",
    "Asset",
    "AssetList",
    "AssetSet",
    "Assumptions",
    "BadInput",
    "Batch",
    "Block",
    "Build",
    "Call",
    "Change",
    "Checkout",
    "Choice",
    "Conflict",
    "Contract",
    "Create",
    "CustomerReview",
    "Decision",
    "Declared",
    "Diagnostic",
    "Diagnostics",
    "Draft",
    "Earlier",
    "Edit",
    "Effect",
    "Escape",
    "Event",
    "Exit",
    "Fault",
    "Field",
    "Fields",
    "FilePart",
    "Files",
    "Forbidden",
    "Gate",
    "Halts",
    "Idempotency",
    "Job",
    "Json",
    "Kept",
    "Kind",
    "Landing",
    "Later",
    "Left",
    "Made",
    "Manifest",
    "Map",
    "Milestone",
    "Occurrence",
    "Once",
    "Options",
    "Origin",
    "Parser",
    "Partial",
    "Problem",
    "Proposal",
    "Provider",
    "Pulled",
    "Quota",
    "Reader",
    "Refused",
    "Repeat",
    "Request",
    "Result",
    "Retry",
    "ReviewState",
    "Role",
    "RolloutState",
    "Secret",
    "Seen",
    "Selection",
    "Seq",
    "Service",
    "Shape",
    "Skip",
    "Soak",
    "Spot",
    "Standalone",
    "Standing",
    "Step",
    "Steps",
    "Stores",
    "Table",
    "Target",
    "Terminal",
    "Text",
    "Throttled",
    "Translated",
    "Unavailable",
    "Unclear",
    "UnitLost",
    "Unknown",
    "Verdict",
    "View",
    "Vocabulary",
    "Want",
    "Watcher",
    "WriteOnly",
    "asset_identity",
    "asset_requests",
    "bad_input",
    "checked",
    "counted",
    "declare",
    "describe_assets",
    "diagnostics_json",
    "did_you_mean",
    "duration",
    "endpoint_lines",
    "exit_for",
    "fingerprint",
    "identified",
    "identify",
    "kinds",
    "known",
    "last_committed",
    "list_lag",
    "literal",
    "load",
    "look",
    "markdown_code",
    "moment_in_words",
    "natural",
    "not_through_link",
    "not_yaml",
    "now",
    "outdated",
    "places_read",
    "plain",
    "print_diagnostics",
    "problem_lines",
    "protect",
    "pull",
    "redact",
    "relative",
    "repository_of",
    "run_apply",
    "run_decision",
    "run_pull",
    "run_undo",
    "selects",
    "show",
    "show_json",
    "shown",
    "sign_in",
    "tidy",
    "together",
    "write_private",
]


def sign_in(title: str, method: str, url: str, content: bytes | None, headers: Any) -> Answer:
    """Trades a credential for a token, of which neither reaches a message or a trace. The answer's body is bytes.

    It blocks, so call it in a thread.
    """
    from storeplan.transport.signing_in import sign_in as send

    return send(title, method, url, content, headers)


def markdown_code(text: str) -> str:
    """Any text as a code span, in which Markdown gives nothing a meaning."""
    from storeplan.reports.markup import code

    return code(text)


def look(
    folder: Path, targets: Sequence[Target], options: Options, watcher: Watcher, read: Callable[[View], Awaitable[_T]]
) -> "Sight[_T]":
    """See `storeplan.workflows.look`."""
    from storeplan.workflows.look import look as run

    return run(folder, targets, options, watcher, read)


def run_apply(
    manifest: Manifest, targets: Sequence[Target], options: Options, yes: bool, allow: Sequence[str], as_json: bool
) -> Result:
    """Plan, ask, apply and print, for wants that a command has made. No rule fires."""
    from storeplan.cli.apply import run_targets

    return run_targets(manifest, targets, options, yes, allow, as_json)


def run_decision(
    folder: Path, targets: Sequence[Target], decision: Decision, options: Options, yes: bool, as_json: bool
) -> NoReturn:
    """Ask, act, print and exit, as every one-time decision's command does."""
    from storeplan.cli.deciding import run_decision as run

    run(folder, targets, decision, options, yes, as_json)


def run_pull(options: Options, choice: Choice, drafter: "Drafter", as_json: bool) -> NoReturn:
    """Bring the stores' edits into the manifest, print and exit."""
    from storeplan.cli.rewriting import run_pull as run

    run(options, choice, drafter, as_json)


def last_committed(location: Path, is_usable: Callable[[Manifest], bool]) -> "Committed | None":
    """See `storeplan.workflows.last_committed`."""
    from storeplan.workflows.last_committed import last_committed as find

    return find(location, is_usable)


def run_undo(
    options: Options,
    run_id: str,
    dry_run: bool,
    drafter: "Drafter",
    lasting: "Lasting",
    deriving: "Deriving",
    as_json: bool,
) -> NoReturn:
    """Put the values from before a run back into the manifest, print and exit."""
    from storeplan.cli.rewriting import run_undo as run

    run(options, run_id, dry_run, drafter, lasting, deriving, as_json)


def pull(
    folder: Path,
    targets: Sequence[Target],
    options: Options,
    watcher: Watcher,
    write: Callable[[list[Pulled]], None],
    media: bool = True,
) -> "PullResult":
    """See `storeplan.workflows.pull`. Imported here so that offline commands do not load the HTTP stack."""
    from storeplan.workflows.pull import pull as run

    return run(folder, targets, options, watcher, write, media)
