"""The user's own visible browser."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click
from playwright.sync_api import BrowserContext, Error, Playwright, sync_playwright
from playwright.sync_api import Page as Tab

from storeplan.api import bad_input
from storeplan_cli.console.checklist import ORIGINS

_STAND_IN = "STOREPLAN_CONSOLE_URL"


def origins() -> dict[str, str]:
    if not (url := os.environ.get(_STAND_IN, "").rstrip("/")):
        return ORIGINS
    if not re.fullmatch(r"http://(127\.0\.0\.1|localhost):\d{1,5}", url):
        remedy = "Write it like `http://127.0.0.1:8080`, or unset it."
        raise bad_input("bad-address", f"{_STAND_IN} is not an origin on this machine.", remedy=remedy)
    return dict.fromkeys(ORIGINS, url)


@contextmanager
def opened_tab(program: Path | None, port: int | None) -> Iterator[Tab]:
    """A browser that was running already keeps its tab, with all that was typed there."""
    with sync_playwright() as playwright:
        context = _attached(playwright, port) if port else _launched(playwright, program)
        try:
            tab = context.new_page() if port or not context.pages else context.pages[0]
            tab.set_default_timeout(15_000)
            # With no listener Playwright would answer the page's questions, such as whether to leave unsaved answers.
            tab.on("dialog", lambda _: None)
            yield tab
        finally:
            if not port:
                with suppress(Error):
                    context.close()


def reason(error: Error) -> str:
    return error.message.partition("\n")[0].partition(": ")[2].rstrip(".") or error.message


def _launched(playwright: Playwright, program: Path | None) -> BrowserContext:
    # It holds a sign-in, so it lies with the user's settings and never in a checkout.
    profile = Path(click.get_app_dir("storeplan"), "browser")
    profile.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        return playwright.chromium.launch_persistent_context(
            profile,
            channel=None if program else "chrome",
            executable_path=program,
            headless=False,
            no_viewport=True,
            chromium_sandbox=True,
        )
    except Error as error:
        remedy = "It needs a display, and Google Chrome or `--browser PATH` to another browser built on Chromium."
        raise bad_input("no-browser", f"The browser did not start: {reason(error)}.", remedy=remedy) from None


def _attached(playwright: Playwright, port: int) -> BrowserContext:
    try:
        return playwright.chromium.connect_over_cdp(f"http://127.0.0.1:{port}", timeout=15_000).contexts[0]
    except Error as error:
        remedy = f"Start it with `--remote-debugging-port={port} --user-data-dir=DIR`."
        raise bad_input("no-browser", f"No browser answers on port {port}: {reason(error)}.", remedy=remedy) from None
