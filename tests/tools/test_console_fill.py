"""`storeplan console fill`, in a real browser that reaches only local pages."""

import shlex
import subprocess
import time

import pytest
import yaml
from click.testing import CliRunner

from storeplan_cli.main import cli
from support.browser import CHROMIUM, FLAGS, needs_chromium
from support.consoles import Consoles, boxes, menu, page, section, text
from support.world import APP

pytestmark = [pytest.mark.slow, needs_chromium]

HEADLESS = [CHROMIUM, "--headless", "--no-sandbox", "--disable-gpu", *FLAGS]
ADS = "/console/developers/7/app/9/app-content/ads-declaration"
RATING = "/console/developers/7/app/9/app-content/content-rating-overview"
PRIVACY = "/apps/123/distribution/privacy"
ADS_FORM = section(
    "Ads", boxes("Does your app contain ads?", "radio", "Yes, my app contains ads", "No, my app does not contain ads")
)
CATEGORY = text("Email address"), boxes("Category", "radio", "Game", "Social or Communication", "All Other App Types")
QUESTIONS = boxes("Violence", "radio", "Yes", "No"), boxes("Fear", "radio", "Yes", "No")


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    """A browser that the user has started."""
    profile = tmp_path_factory.mktemp("profile")
    command = [*HEADLESS, "--remote-debugging-port=0", f"--user-data-dir={profile}", "about:blank"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as browser:
        try:
            written = profile / "DevToolsActivePort"
            while browser.poll() is None and not (written.exists() and written.read_text()):
                time.sleep(0.1)
            yield written.read_text().split()[0]
        finally:
            browser.terminate()


@pytest.fixture
def consoles():
    with Consoles() as server:
        yield server


@pytest.fixture
def fill(world, consoles, port):
    data = {"crash_data": {"purposes": ["analytics"], "linked": False, "tracking": False}}
    rating = {"email": "a@example.com", "category": "other", "violence": True}
    play = {"developer_id": 7, "app_id": 9, "ads": False, "content_rating": rating}
    world.write(
        {
            "default_locale": "en-US",
            "apple": {"bundle_id": APP, "app_id": 123},
            "play": {"package": APP},
            "listing": {"locales": {"en-US": {"name": "Tide"}}},
            "console": {"apple": {"sku": "T1", "data": data}, "play": play},
        }
    )

    def run(step, *words, code, keys="\nn\n", browser=("--attach", port)):
        words = ["-C", str(world.folder), "console", "fill", "--only", f"tide/{step}", *browser, *words]
        env = {"STOREPLAN_CONSOLE_URL": consoles.url, "XDG_CONFIG_HOME": str(world.folder.parent / "settings")}
        result = CliRunner().invoke(cli, words, input=keys, env=env, catch_exceptions=False)
        assert result.exit_code == code and "fault in storeplan" not in result.output, result.output
        return result.output

    return run


def test_it_starts_a_browser_and_filling_twice_changes_nothing_more(fill, consoles, tmp_path):
    program = tmp_path / "browser"
    program.write_text(f'#!/bin/sh\nexec {shlex.join(HEADLESS)} "$@"\n')
    program.chmod(0o755)
    form = (
        boxes("Platforms", "checkbox", "iOS", "macOS", "tvOS", "visionOS", checked=["tvOS"]),
        text("Name"),
        menu("Primary Language", {"de-DE": "German", "en-US": "English (U.S.)"}),
        menu("Bundle ID", {"1": f"Tide Pro - {APP}.pro", "2": f"Tide - {APP}"}),
        text("SKU"),
    )
    consoles.pages["/apps"] = page(section("New App", *form, button="Create"))
    said = fill("apple/record", code=0, keys="\n\nn\n", browser=("--browser", str(program)))
    assert "only local test pages" in said and "6 changes" in said and "0 changes" in said
    assert consoles.events == [
        *[("iOS", True), ("tvOS", False), ("Name", "Tide")],
        *[("Primary Language", "en-US"), ("Bundle ID", "2"), ("SKU", "T1")],
    ]


def test_it_presses_next_and_leaves_what_has_no_answer(fill, consoles):
    first = section("Category", *CATEGORY, button="Next")
    consoles.pages[RATING] = page(first, section("Questionnaire", *QUESTIONS, hidden=True))
    fill("play/content-rating", code=0)
    assert consoles.pressed == ["Next"]
    assert consoles.changed == [("Email address", "a@example.com"), ("All Other App Types", True), ("Yes", True)]


def test_a_data_types_dialog_is_filled_up_to_its_last_button(fill, consoles):
    purposes = "Third-Party Advertising", "Developer’s Advertising or Marketing", "Analytics"
    purposes += "Product Personalization", "App Functionality", "Other Purposes"
    linked = boxes("Is the crash data collected from this app linked to the user’s identity?", "radio", "Yes", "No")
    tracking = boxes("Do you use crash data for tracking purposes?", "radio", "Yes", "No")
    dialog = (
        section("Crash Data", boxes("Use", "checkbox", *purposes), button="Next")
        + section("Crash Data", linked, button="Next", hidden=True)
        + section("Crash Data", tracking, button="Publish", hidden=True)
    )
    consoles.pages[PRIVACY] = page(f'<div role="dialog">{dialog}</div>')
    fill("apple/privacy", code=0)
    assert consoles.pressed == ["Next", "Next"]
    assert consoles.changed == [("Analytics", True), ("No", True), ("No", True)]


def test_a_page_is_checked_whole_before_its_first_field(fill, consoles):
    consoles.pages[RATING] = page(section("Category", CATEGORY[0], boxes("Category", "radio", "Game"), button="Next"))
    assert "no “Social or Communication”" in fill("play/content-rating", code=1)
    assert consoles.events == []


@pytest.mark.parametrize(
    ("pages", "said"),
    [
        ({ADS: page(ADS_FORM.replace("<h1>Ads", "<h1>Anzeigen"))}, "not recognised"),
        ({ADS: page(ADS_FORM, app="Tide Pro")}, "another app"),
        ({ADS: ADS.replace("/9/", "/90/"), ADS.replace("/9/", "/90/"): page(ADS_FORM)}, "another app"),
    ],
    ids=["heading", "name", "address"],
)
def test_it_stops_on_any_other_page(fill, consoles, pages, said):
    consoles.pages = pages
    assert said in fill("play/ads", code=1)
    assert consoles.events == []


def test_no_label_can_make_it_press_a_final_button(fill, world, consoles):
    labels = yaml.safe_load(world.run("console", "labels").out)
    labels["play/content-rating"][0]["next"] = "Save"
    (world.folder / "labels.yaml").write_text(yaml.safe_dump(labels))
    consoles.pages[RATING] = page(section("Category", *CATEGORY))
    assert "“Save” was not pressed" in fill("play/content-rating", "--labels", "labels.yaml", code=1)
    assert consoles.pressed == []


def test_no_page_can_pass_off_a_final_button(fill, consoles):
    disguised = '<button aria-label="Next">Submit</button>'
    consoles.pages[RATING] = page(section("Category", *CATEGORY, disguised))
    assert "was not pressed" in fill("play/content-rating", code=1)
    answer = '<button role="radio" aria-checked="false" aria-label="No, my app does not contain ads">Publish</button>'
    consoles.pages[ADS] = page(ADS_FORM.replace("No, my app", "Other").replace("</fieldset>", f"{answer}</fieldset>"))
    assert "was not pressed" in fill("play/ads", code=1)
    assert consoles.pressed == []
