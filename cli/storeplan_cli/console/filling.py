"""Leads a person through the steps, and types the answers on each page that they bring into view."""

import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import click
from playwright.sync_api import Error
from playwright.sync_api import Page as Tab

from storeplan.api import Fault, bad_input, counted, plain
from storeplan.core.outcome import Exit
from storeplan_cli.console import hands
from storeplan_cli.console.browser import opened_tab, origins, reason
from storeplan_cli.console.checklist import ConsoleStep
from storeplan_cli.console.forms import FormPage
from storeplan_cli.terminal import show

CAUTION = "This has met only local test pages, never a real console. Check every answer before you save it."
_TURN_SECONDS = 3


def fill(steps: Sequence[ConsoleStep], program: Path | None, port: int | None) -> Exit:
    where, due = origins(), _due(steps)
    _say(CAUTION)
    ended = dict.fromkeys((step.address for step in due), "skipped")
    with opened_tab(program, port) as tab:
        for step in due:
            try:
                if not _attend(tab, where[step.store], step, ended):
                    break
            except Error as error:
                _say(f"error: The browser gave up: {reason(error)}.")
                ended[step.address] = "stopped"
                break
    show([*(f"{how} {address}" for address, how in ended.items()), "storeplan saved and submitted nothing."])
    if "stopped" in ended.values():
        return Exit.FAILED
    return Exit.DIFFERENCES if "skipped" in ended.values() else Exit.DONE


def _due(steps: Sequence[ConsoleStep]) -> list[ConsoleStep]:
    answered = [step for step in steps if not step.done and any(page.answered for page in step.pages)]
    lacking = [f"Write {each}." for each in dict.fromkeys(step.needs for step in answered) if each]
    if not (due := [step for step in answered if step.within]):
        remedy = " ".join(lacking) or "Give answers in the app's `console` block. `storeplan console` shows which."
        raise bad_input("nothing-to-fill", "No open step has both answers and an address.", remedy=remedy)
    for step in (each for each in answered if each.needs):
        _say(f"Left out {step.address}, which needs {step.needs}.")
    return due


def _attend(tab: Tab, origin: str, step: ConsoleStep, ended: dict[str, str]) -> bool:
    """False once the person wants to quit."""
    _say("", f"{step.address}: {step.title}", f"Sign in if the browser asks. {step.opening}".strip())
    tab.goto(origin + step.path, wait_until="domcontentloaded")
    while (reply := _ask()) == "":
        try:
            _fill_pages(tab, origin, step)
            ended[step.address] = "filled"
        except hands.UnknownPage as fault:
            _say(f"error: {fault} Nothing on it was changed.")
            ended[step.address] = "stopped"
        except Fault as fault:
            _say(f"error: {fault} Check what the page holds now.")
            ended[step.address] = "stopped"
    return reply == "n"


def _fill_pages(tab: Tab, origin: str, step: ConsoleStep) -> None:
    page, acts = hands.recognise(tab, origin, step)
    for _ in step.pages:
        for act in acts:
            act()
        _say(f"{page.heading}: {counted(len(page.answered), 'answer')} in place, {counted(len(acts), 'change')} made.")
        if not _leads_on(page, step) or not hands.go_on(tab, page.onward):
            break
        page, acts = _turned(tab, origin, step, page)
    _say("Check the page, and save it yourself before you go on.")


def _leads_on(page: FormPage, step: ConsoleStep) -> bool:
    """Whether to press Next: this page is fully answered, and a later one has answers too."""
    later = step.pages[step.pages.index(page) + 1 :]
    return bool(page.onward) and page.answered == page.fields and any(each.answered for each in later)


def _turned(tab: Tab, origin: str, step: ConsoleStep, before: FormPage) -> tuple[FormPage, list[hands.Act]]:
    deadline = time.monotonic() + _TURN_SECONDS
    while time.monotonic() < deadline:
        with suppress(hands.UnknownPage, Error):  # The page may be half drawn, or on its way out.
            if (seen := hands.recognise(tab, origin, step))[0] != before:
                return seen
        tab.wait_for_timeout(200)
    if (seen := hands.recognise(tab, origin, step))[0] == before:
        raise Fault(f"“{before.onward}” led nowhere.")
    return seen


def _ask() -> str:
    while True:
        click.echo("Enter fills the page in view, n goes to the next step, q quits: ", err=True, nl=False)
        line = sys.stdin.readline() if sys.stdin else ""
        if not (line and sys.stdin.isatty()):
            click.echo(err=True)
        if (reply := line.strip().lower()[:1] if line else "q") in ("", "n", "q"):
            return reply


def _say(*lines: str) -> None:
    show(map(plain, lines), err=True)
