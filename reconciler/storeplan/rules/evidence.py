"""Whether a recorded action may run again. Evidence that is missing, or that disagrees with today, is a blocker."""

from enum import StrEnum

from storeplan.core.contract import Effect, Idempotency, Retry
from storeplan.core.want import Json
from storeplan.state.firings import NO_EFFECT, Attempt

Blockers = dict[str, str]


class Blocker(StrEnum):
    UNATTRIBUTED = "unattributed"
    CHAIN_CHANGED = "chain-changed"
    CONTRACT_CHANGED = "contract-changed"
    EFFECT_CHANGED = "effect-changed"
    NO_IDENTITY = "no-identity"
    AUTHORIZATION_CHANGED = "authorization-changed"
    UNSAFE_CONTRACT = "unsafe-contract"


def unattributed(rule: str) -> Blockers:
    if "/" in rule:
        return {
            Blocker.UNATTRIBUTED: "No rule selected it: it is a step of a flow, which `flow run --resume` continues."
        }
    return {Blocker.UNATTRIBUTED: f"The manifest no longer has the rule `{rule}` that selected it."}


def chain_changed() -> Blockers:
    return {Blocker.CHAIN_CHANGED: "The rule has changed since, so this place in it may now mean something else."}


def contract_changed(recorded: Attempt, active: Json) -> Blockers:
    if not recorded.contract:
        return {Blocker.CONTRACT_CHANGED: "No contract was recorded for it."}
    if recorded.contract != active:
        message = f"It ran as {_words(recorded.contract)}, and is now {_words(active)}."
        return {Blocker.CONTRACT_CHANGED: message}
    return {}


def may_have_acted(recorded: Attempt) -> bool:
    return recorded.status not in NO_EFFECT and (recorded.contract or {}).get("effect") != Effect.NONE


def lasts_outside(attempt: Attempt) -> bool:
    """Whether a second run could do something twice that cannot be taken back, such as sending a message."""
    return bool(unsafe(attempt)) and attempt.contract["effect"] not in (Effect.NONE, Effect.LOCAL)


def unsafe(recorded: Attempt) -> Blockers:
    contract = recorded.contract or {}
    effect, idempotency, retry = (contract.get(name, "unknown") for name in ("effect", "idempotency", "retry"))
    if "unknown" in (effect, idempotency, retry):
        why = "Its contract does not say what a second run would do, and unknown is never repeated."
    elif idempotency != Idempotency.IDEMPOTENT:
        why = "It is not idempotent: a second run could have its effect twice."
    elif retry != Retry.SAFE:
        why = "Its contract says that repeating it is not safe."
    else:
        return {}
    if recorded.status in NO_EFFECT:
        why += " It had no effect, so `retry` can run it."
    elif recorded.status in ("open", "unknown"):
        why += " Its outcome is unknown: look at the destination, and say what you found with `storeplan settle`."
    return {Blocker.UNSAFE_CONTRACT: why}


def blockers(recorded: Attempt, active: Attempt) -> Blockers:
    """For an action whose rule is unchanged. `active` is what running it now would record."""
    found = contract_changed(recorded, active.contract)
    contract = recorded.contract or {}
    if contract.get("idempotency") == Idempotency.IDEMPOTENT and contract.get("effect") != Effect.NONE:
        if not recorded.identity:
            found[Blocker.NO_IDENTITY] = "No idempotency identity was recorded with it."
        elif active.identity and recorded.identity != active.identity:
            found[Blocker.NO_IDENTITY] = "It would now run under another idempotency identity than the recorded one."
    if not recorded.credentials:
        found[Blocker.AUTHORIZATION_CHANGED] = "The journal does not say on whose authority it ran."
    elif not active.credentials:
        found[Blocker.AUTHORIZATION_CHANGED] = f"Its authority cannot be established now. {active.message}"
    elif recorded.credentials != active.credentials:
        found[Blocker.AUTHORIZATION_CHANGED] = "Its credentials, or their address, are not the recorded ones."
    return found | unsafe(recorded)


def _words(contract: Json) -> str:
    if not contract:
        return "an action with no usable contract"
    return "version {version} (effect {effect}, idempotency {idempotency}, retry {retry})".format(**contract)
