"""Adds reviews to a file of replies, and sends what was typed there."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from storeplan.api import BadInput, Diagnostics, Files, Origin, Selection, Target, counted, plain, shown
from storeplan.core.outcome import Result
from storeplan.workflows.options import Options
from storeplan_cli.reviews.listing import ListedReview, ReviewSearch, apps, finish
from storeplan_cli.saving import save
from storeplan_cli.terminal import print_diagnostics, show, show_json
from storeplan_cli.work.apply import run_targets
from storeplan_providers.model import reply_file
from storeplan_providers.model.reply_file import ReplyEntry
from storeplan_providers.model.reply_wants import check_apps, wants


def draft(file: Path, search: ReviewSearch) -> NoReturn:
    """Only ever adds to the end of the file."""
    found = Diagnostics()
    known = {each.name for each in _entries(file, found)} if file.exists() else set()
    found.raise_errors()
    findings = search.run(lambda each: each.name not in known)
    added = {each.name: reply_file.section(each.name, _paragraphs(each)) for each in findings.reviews}
    if added:
        _rewrite(search.location, file, lambda text: _extended(text, "".join(added.values())))
    name = plain(shown(file))
    said = f"Added {counted(len(added), 'review')} to {name}. Type the replies, then: `storeplan reviews send {name}`."
    finish(search, findings, [said if added else "There is no review to add."], {"added": list(added)})


def send(
    file: Path,
    location: Path,
    app: str | None,
    store: str | None,
    sandbox: bool,
    output: str,
    yes: bool,
    allow: Sequence[str],
    resend: tuple[str, ...],
    force_unlock: bool,
) -> NoReturn:
    manifest, known, chosen = apps(location, app, store)
    found = Diagnostics()
    entries = _entries(file, found)
    check_apps(entries, [each.address for each in known], found)
    targets = [replace(each, wants=own) for each in chosen if (own := wants(each, entries, found))]
    found.raise_errors()
    print_diagnostics(found)
    if not targets:
        if output == "json":
            show_json({"changes": [], "outcomes": [], "problems": [], "run": None, "exit": 0})
        else:
            show([f"{plain(shown(file))} has no reply that is still to be sent."])
        sys.exit(0)
    options = Options(location, Selection(resend=resend), sandbox, force_unlock=force_unlock)
    result = run_targets(manifest, targets, options, yes, allow, output == "json")
    if public := _public(targets, result):
        try:
            _rewrite(location, file, lambda text: reply_file.marked(text, public))
        except BadInput as fault:
            show([f"warning: The replies were sent, but are not marked as sent. {plain(str(fault))}"], err=True)
    sys.exit(result.exit)


def _public(targets: Sequence[Target], result: Result) -> dict[str, str]:
    """The replies that the stores have now. Their marks are all that another checkout may have to go by."""
    unread = {each.address for each in (*result.plan.problems, *result.problems)}
    differing = {each.address for each in result.plan.changes}
    done = {each.change.address for each in result.outcomes if each.status == "done"}
    whole = {each.address for each in result.plan.targets} - unread if result.run and not result.interrupted else ()
    return {
        f"{target.address}/{want.key['review']}": want.values["reply"]
        for target in targets
        for want in target.wants
        if want.address in done
        or (target.address in whole and target.app not in unread and want.address not in differing)
    }


def _entries(file: Path, found: Diagnostics) -> list[ReplyEntry]:
    real = file.resolve()
    text = Files(real.parent, real.parent).text(real, Origin(shown(file)), reply_file.MAX_BYTES)
    return reply_file.parse(text, shown(file), found)


def _paragraphs(each: ListedReview) -> list[str]:
    review = each.review
    return [each.byline, review.title, review.body, review.reply and f"The reply so far: {review.reply}"]


def _extended(text: str, sections: str) -> str:
    start = "" if text.endswith(("\n", "\r")) else "\n" if text.strip("\ufeff") else reply_file.PREAMBLE
    return text + (start + sections).replace("\n", "\r\n" if "\r\n" in text else "\n")


def _rewrite(location: Path, file: Path, change: Callable[[str], str]) -> None:
    """From the file as it is now, since someone may have typed on while the stores were read."""
    text = file.read_bytes().decode(errors="surrogateescape") if file.exists() else ""
    # Both changes only add to what was typed.
    save(location, {file: change(text).encode(errors="surrogateescape")}, lossless=[file])
