"""The checklist as text, Markdown and JSON."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from storeplan.api import Json, counted, plain
from storeplan.reports.markup import code as markdown_code
from storeplan_cli.console.checklist import ChecklistRow, ConsoleStep
from storeplan_cli.terminal import Terminal

_CONSOLES = {"apple": "App Store Connect", "play": "Play Console"}


def as_json(steps: Sequence[ConsoleStep]) -> Json:
    return {
        "steps": [
            {
                "address": step.address,
                "store": step.store,
                "title": step.title,
                "note": step.note,
                "link": step.link,
                "direct": not step.needs,
                "done": step.done,
                "occasional": step.occasional,
                "fillable": any(page.answered for page in step.pages),
                "answers": [row._asdict() for row in step.rows],
            }
            for step in steps
        ]
    }


def as_text(steps: Sequence[ConsoleStep]) -> Iterator[str]:
    ink = Terminal().ink
    for app, console, launch, occasional in _sections(steps):
        yield ink(f"{app}: {console}", bold=True)
        for step in launch:
            yield f"{ink('[x]', 'green') if step.done else '[ ]'} {step.title}  {ink(step.address, dim=True)}"
            if not step.done:
                yield f"    {ink(step.link, 'cyan')}"
                if step.note:
                    yield f"    {step.note}"
                yield from (f"    {_asked(row)} {ink(plain(row.answer), bold=True)}" for row in step.rows if row.answer)
                yield from (ink(f"    {each}", "yellow") for each in _open(step))
        if occasional:
            yield "When the need arises:"
        for step in occasional:
            yield from (f"  - {step.title}", f"    {ink(step.link, 'cyan')}")
        yield from (ink(each, "yellow") for each in _hint([*launch, *occasional]))
        yield ""
    yield _summary(steps)


def as_markdown(steps: Sequence[ConsoleStep]) -> Iterator[str]:
    for app, console, launch, occasional in _sections(steps):
        yield from (f"## {markdown_code(app)}: {console}", "")
        for step in launch:
            yield f"- [{'x' if step.done else ' '}] [{step.title}]({step.link}){step.note and '. '}{step.note}"
            yield from (f"  - {_asked(row)} {markdown_code(row.answer)}" for row in step.rows if row.answer)
            yield from (f"  - {each}" for each in ([] if step.done else _open(step)))
        if occasional:
            yield from ("", "When the need arises:", "")
        yield from (f"- [{step.title}]({step.link})" for step in occasional)
        for each in _hint([*launch, *occasional]):
            yield from ("", each)
        yield ""
    yield _summary(steps)


def _sections(steps: Sequence[ConsoleStep]) -> Iterator[tuple[str, str, list[ConsoleStep], list[ConsoleStep]]]:
    for (app, store), group in groupby(steps, lambda step: (step.address.partition("/")[0], step.store)):
        own = list(group)
        yield app, _CONSOLES[store], [each for each in own if not each.occasional], [e for e in own if e.occasional]


def _asked(row: ChecklistRow) -> str:
    return row.question if row.question.endswith("?") else f"{row.question}:"


def _open(step: ConsoleStep) -> Iterator[str]:
    keys = [row.key for row in step.rows if row.answer is None]
    if len(keys) > 3 and len(parents := {key.rpartition(".")[0] for key in keys}) == 1:
        yield f"{counted(len(keys), 'question')} with no answer under `{parents.pop()}`."
    elif keys:
        yield f"No answer in {', '.join(f'`{key}`' for key in keys)}."


def _hint(steps: Sequence[ConsoleStep]) -> list[str]:
    return [f"For links to the app's own pages, write {each}." for each in {step.needs for step in steps} if each]


def _summary(steps: Sequence[ConsoleStep]) -> str:
    launch = [step for step in steps if not step.occasional]
    return (
        f"{sum(step.done for step in launch)} of {counted(len(launch), 'step')} marked as done. No API can tell:"
        " name the finished ones under `console.done`, as in `done: [apple/record]`."
    )
