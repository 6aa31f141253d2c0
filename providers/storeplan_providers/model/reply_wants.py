"""From a file of replies to wants, with the offline checks, and what both stores' replies have in common."""

import re
from collections.abc import Sequence
from dataclasses import replace

from storeplan.api import (
    Approval,
    BadInput,
    Block,
    Declared,
    Diagnostics,
    Json,
    Landing,
    Manifest,
    PerField,
    Seen,
    Target,
    View,
    Want,
    did_you_mean,
    shown,
)
from storeplan_providers.model.reply_file import MAX_BYTES, ReplyEntry, mark_of, parse
from storeplan_providers.model.stores import STORES

_LONGEST = {"apple": 5970, "play": 350}
_EVER = 20 * 365 * 86400
TAG = re.compile(r"<[^<>]*>")


def declared(manifest: Manifest, target: Target) -> Target:
    apps = manifest.tree["apps"]
    if "replies" not in (app := apps[target.app]):
        return target
    try:
        path = manifest.files.locate(app["replies"], app.at["replies"])
        entries = parse(manifest.files.text(path, app.at["replies"], MAX_BYTES), shown(path), manifest.found)
    except BadInput as fault:
        manifest.found.extend(fault.diagnostics)
        return target
    check_apps(entries, [f"{name}/{store}" for name in apps for store in STORES if store in apps[name]], manifest.found)
    return replace(target, wants=(*target.wants, *wants(target, entries, manifest.found)))


def check_apps(entries: Sequence[ReplyEntry], known: Sequence[str], found: Diagnostics) -> None:
    for entry in entries:
        if entry.due and (address := f"{entry.app}/{entry.store}") not in known:
            remedy = did_you_mean(address, known, "Correct the heading.")
            found.error("which-app", f"The manifest has no `{address}`.", entry.origin, remedy)


def wants(target: Target, entries: Sequence[ReplyEntry], found: Diagnostics) -> tuple[Want, ...]:
    own = [each for each in entries if (each.app, each.store) == (target.app, target.store) and each.due]
    for entry in own:
        _check(entry, found)
    return tuple(
        Want(
            f"{target.store}.reply",
            f"{target.address}/reply/{each.id}",
            each.origin,
            {"reply": Declared(each.reply, each.reply_at or each.origin)},
            {"review": each.id},
        )
        for each in own
    )


def _check(entry: ReplyEntry, found: Diagnostics) -> None:
    reply, at, limit = entry.reply, entry.reply_at, _LONGEST[entry.store]
    if len(reply) > limit:
        message = f"This reply has {len(reply):,} characters, and {STORES[entry.store].title} takes {limit:,}."
        found.error("too-long", message, at, f"Shorten it by {len(reply) - limit:,}.")
    if control := re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff\ufffd]", reply):
        found.error("bad-character", f"This reply holds the character U+{ord(control[0]):04X}.", at, "Remove it.")
    if entry.store == "play" and (tag := TAG.search(reply)):
        report = found.warn if TAG.sub("", reply).strip() else found.error
        report("html-tag", f"Google Play removes what looks like HTML, such as `{tag[0][:40]}`.", at, "Use plain text.")


def reply_key(want: Want) -> str:
    """The key under which the journal records this reply to this review."""
    return f"reply {want.key['review']} {mark_of(want.values['reply'])}"


def was_sent(view: View, want: Want) -> bool:
    """Whether the journal shows that the store took this text for this review."""
    return view.fate(reply_key(want), _EVER) == "done"


def seen_gone(view: View, want: Want, block: Block) -> Seen:
    """For a review that the store no longer shows. The reply is blocked, unless it is known to have been sent."""
    if not was_sent(view, want):
        return Seen({"reply": None}, block)
    return Seen(want.values, Landing.LIVE, notes=("It was sent, and the store no longer shows the review.",))


def seen_reply(live: Json) -> Seen:
    """Customers have read a reply, so replacing one takes `overwrite` even if it is our own."""
    if not live:
        return Seen({"reply": None}, Landing.LIVE)
    caution = "This review has a reply. To keep that, remove yours from the file."
    return Seen(
        {"reply": live}, Landing.LIVE, cautions=(caution,), per_field=PerField(needs={"reply": [Approval.OVERWRITE]})
    )
