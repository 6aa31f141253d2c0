"""What rules did, as trees."""

from collections.abc import Sequence

from storeplan.core.want import Json
from storeplan.reports.ink import Ink, plain
from storeplan.reports.outline import ReportRemark

_COLOURS = {"done": "green", "kept": "green", "failed": "red", "refused": "red", "partial": "red", "blocked": "red"}
_WORDS = {
    "open": "no outcome",
    "kept": "not repeated",
    "later": "not sent",
    "void": "no effect",
    "eligible": "would run",
}


def firing_lines(firings: Sequence[Json], ink: Ink, run: str) -> list[str]:
    lines = []
    for firing in firings:
        event = firing["event"]
        what = "Step" if "/" in firing["rule"] else "Rule"
        cause = "" if what == "Step" else f" on {event['name']} ({plain(event['subject_ref'])})"
        elsewhere = f", in run {firing['run']}" if firing["run"] != run else ""
        lines.append(f"{ink(f'{what} ' + firing['rule'], bold=True)}{cause}{elsewhere}: {_status(firing, ink)}")
        lines += [f"  {plain(firing['message'])}"] if firing["message"] else []
        for action in firing["actions"]:
            path = action["position"].split(".")
            margin = "  " + "    " * (len(path) // 2)
            branch = f"{margin[:-3]}└─ {path[-2]} " if path[1:] else margin
            message = f": {plain(action['message'])}" if action["message"] else ""
            lines.append(f"{branch}{_status(action, ink)} {action['kind']}{message}")
            lines += [f"{margin}    {ink(name, 'red')}: {plain(why)}" for name, why in action["blockers"].items()]
    return lines


def firing_remarks(firings: Sequence[Json]) -> list[ReportRemark]:
    """A rule's outcome, and that of each of its actions that did not go well."""
    remarks = []
    for firing in firings:
        odd = [each for each in firing["actions"] if each["status"] != "done"]
        parts = [f"{_status(firing, Ink())}.", firing["message"]]
        parts += [f"`{each['kind']}` {_status(each, Ink())}. {each['message'] or ''}".strip() for each in odd]
        remarks.append(ReportRemark(firing["rule"], " ".join(filter(None, parts))))
    return remarks


def retry_hint(firings: Sequence[Json], run: str) -> list[str]:
    unsent = any(each["status"] in ("refused", "later", "skipped") for own in firings for each in own["actions"])
    unknown = any(each["status"] == "unknown" for own in firings for each in own["actions"])
    hints = []
    if run and unsent:
        hints.append(f"`storeplan retry {run}` runs the actions that had no effect, and no others.")
    if run and unknown:
        hints.append(f"Once you know whether it arrived, run `storeplan settle {run} done`, or with `not-done`.")
    return hints


def fired_lines(firings: Sequence[Json], ink: Ink, run: str) -> list[str]:
    return ["", *firing_lines(firings, ink, run), *retry_hint(firings, run)] if firings else []


def _status(entry: Json, ink: Ink) -> str:
    return ink(_WORDS.get(entry["status"], entry["status"]), _COLOURS.get(entry["status"], "yellow"))
