"""`store.apply` and `store.halt`. Both read first and send only what differs, which makes them idempotent.

What differs depends on the manifest and the stores as they are then, so each pins what its first run acted on.
"""

import glob
import re
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from types import MappingProxyType
from typing import NamedTuple

from storeplan.api import (
    SET,
    Action,
    ActionResult,
    Approval,
    Arg,
    Call,
    Contract,
    Decision,
    Fault,
    Json,
    Later,
    Map,
    Partial,
    Proposal,
    Refused,
    Selection,
    Shape,
    Spot,
    Target,
    Unclear,
    View,
    counted,
)


def _no_wildcard(text: str, spot: Spot) -> str:
    return glob.escape(text)


def _listed(value: Json) -> tuple[str, ...]:
    return () if value is None else tuple(map(str, value if isinstance(value, list) else [value]))


def _selection(args: Mapping[str, Json]) -> Selection:
    if not (only := _listed(args["only"])):
        raise Refused("`only` is empty, and selects nothing.")
    return Selection(only, _listed(args.get("skip")))


def _fault(status: str, message: str, acted: bool) -> Fault:
    if acted:
        return Partial(message)
    return {"later": Later, "failed": Fault}.get(status, Refused)(message)


class StoreApply(Action):
    args = MappingProxyType(
        {
            "only": Arg(Shape.ANY, required=True, escape=_no_wildcard),
            "skip": Arg(Shape.ANY, escape=_no_wildcard),
            "allow": Arg(Shape.ANY, literal=True),
            "release": Arg(literal=True),
            "rollout": Arg(literal=True),
        }
    )
    yields = MappingProxyType({"changed": Shape.LIST})

    def contract(self, args: Mapping[str, Json]) -> Contract:
        return SET

    def check(self, args: Mapping[str, Json]) -> Iterable[str]:
        for grant in (part.strip() for each in _listed(args["allow"]) for part in each.split(",")):
            if not re.fullmatch(f"({'|'.join(Approval)})(:.+)?", grant):
                yield f"`{grant}` is not an approval. Name each of {', '.join(Approval)} that this may use."
        if (args["release"] is None) != (args["rollout"] is None):
            yield "`release` and `rollout` go together, so that one release's share never ships the next."
        elif args["rollout"] is not None and not re.fullmatch(r"(100|\d\d?(\.\d+)?)%", str(args["rollout"])):
            yield "`rollout` is a share, such as `50%`."

    def authority(self, call: Call) -> str:
        return call.stores.authority(call.stores.selected(_selection(call.args)))

    def effect(self, call: Call) -> Mapping[str, Collection[str]]:
        return {"manifest": [f"the manifest with the digest {call.stores.declared(_selection(call.args))[:16]}"]}

    async def preview(self, call: Call) -> None:
        try:
            builds = await call.stores.builds(_selection(call.args))
        except Unclear as fault:
            raise Later(str(fault)) from None  # A read has no effect, however it ends.
        call.pin("builds", [f"{each.address}: {each.name}" for each in builds if each.name])

    async def run(self, call: Call) -> ActionResult:
        await self.preview(call)
        args = call.args
        edit = partial(_widen, args["release"], args["rollout"]) if args["rollout"] else None
        result = await call.stores.apply(_selection(args), _listed(args["allow"]), edit)
        changed = [each.change.address for each in result.outcomes if each.status == "done"]
        said = f"Applied {counted(len(changed), 'change')}." if changed else "Nothing differed."
        unfinished = [_Unfinished(each.status, each.address, each.message) for each in result.problems]
        for each in result.outcomes:
            if each.status != "done":
                status = "later" if each.block and each.block.waiting_helps else each.status
                unfinished.append(_Unfinished(status, each.change.address, each.message))
        if result.interrupted:
            unfinished.append(_Unfinished("later", "The apply", "Interrupted."))
        if not unfinished:
            return ActionResult({"changed": changed}, said)
        worst = min(unfinished, key=_Unfinished.rank)
        # The engine's messages speak of the command line.
        why = re.sub(r"Read it, then apply with `--allow (\S+)`", r"Give this action `allow: [\1]`", worst.message)
        why = why.replace("`--allow overwrite`", "`allow: [overwrite]`")
        raise _fault(worst.status, f"{said + ' ' if changed else ''}{worst.address}: {why}", bool(changed))


class _Unfinished(NamedTuple):
    status: str
    address: str
    message: str

    def rank(self) -> int:
        """Failures come first, and what only has to wait comes last."""
        return {"failed": 0, "later": 2, "skipped": 2}.get(self.status, 1)


def _widen(version: str, rollout: str, tree: Map) -> None:
    """The release as the manifest has it, with another share wherever it declares one below 100%."""
    apps = tree.child("apps")
    tracks = [each for app in apps for each, _ in apps.child(app).child("releases").child(version).listed("play")]
    staged = [each for each in tracks if each.get("rollout", "100%") != "100%"]
    if not staged:
        raise Refused(f"The manifest has no staged rollout of {version} on Google Play.")
    if any(isinstance(each["rollout"], list) for each in staged):
        raise Refused(f"The rollout of {version} is a ladder, which each apply climbs. Leave `rollout` out here.")
    for each in staged:
        each["rollout"] = rollout


class StoreHalt(Action):
    args = MappingProxyType({"only": Arg(Shape.ANY, required=True, escape=_no_wildcard), "track": Arg()})
    yields = MappingProxyType({"halted": Shape.LIST})
    guards = True

    def contract(self, args: Mapping[str, Json]) -> Contract:
        return SET

    def authority(self, call: Call) -> str:
        return call.stores.authority(self._targets(call))

    def effect(self, call: Call) -> Mapping[str, Collection[str]]:
        return {}  # Only the stores can tell what is rolling out.

    async def preview(self, call: Call) -> None:
        # An urgent look would stop a running apply.
        verdicts = await call.stores.decide(self._targets(call), replace(_halting(call), urgent=False), acting=False)
        if unread := [each.message for each in verdicts if each.status in ("later", "failed")]:
            raise Later(unread[0])

    async def run(self, call: Call) -> ActionResult:
        verdicts = await call.stores.decide(self._targets(call), _halting(call))
        message = " ".join(f"{each.address}: {each.message}" for each in verdicts)
        halted = [each.address for each in verdicts if each.acted]
        if left := [each.status for each in verdicts if each.status != "done"]:
            raise _fault("failed" if "failed" in left else left[0], message, bool(halted))
        return ActionResult({"halted": halted}, message)

    def _targets(self, call: Call) -> Sequence[Target]:
        targets = [each for each in call.stores.identified(_selection(call.args)) if each.store in ("apple", "play")]
        if not targets:
            raise Refused("`only` selects no app. Patterns look like `APP` or `APP/play`.")
        return targets


def _halting(call: Call) -> Decision:
    async def pinned(halt: Callable[[View], Awaitable[list[Proposal]]], view: View) -> list[Proposal]:
        proposals = await halt(view)
        call.pin(view.target.address, [build for each in proposals for build in each.builds])
        return proposals

    options = {"apple": {}, "play": {"track": call.args["track"]}}
    propose = {
        store: partial(pinned, partial(import_module(f"storeplan_providers.{store}.release.decisions").halt, **own))
        for store, own in options.items()
    }
    return Decision("halt", propose, urgent=True)


STORE_APPLY = StoreApply()
STORE_HALT = StoreHalt()
