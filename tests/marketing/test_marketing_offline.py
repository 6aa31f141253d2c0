import re

import pytest

from support import media
from support.apple_marketing import write
from support.world import APP

HEAD = f"format: 1\napps:\n  tide:\n    apple:\n      bundle_id: {APP}\n"


def schedule(start, end, more=""):
    return f"events:\n  E:\n    schedules:\n      - start: {start}\n        end: {end}\n        {more}"


NINE, NEXT_DAY = "2040-03-01T09:00Z", "2040-03-02T09:00Z"
FAULTS = [
    (schedule("2040-03-01 09:00", NEXT_DAY), 4, "not a time with a zone"),
    (schedule("2040-03-01", NEXT_DAY), 4, "not a time with a zone"),
    (schedule("2040-03-25 02:30 Europe/Berlin", "2040-03-26T09:00Z"), 4, "skips or has twice"),
    (schedule(NINE, "2040-03-01T09:14Z"), 5, "lasts 14 minutes"),
    (schedule(NINE, "2040-04-01T10:00Z"), 5, "lasts 31 days and 1 hour"),
    (schedule(NEXT_DAY, NINE), 5, "ends before it starts"),
    (schedule(NINE, NEXT_DAY, "publish: 2040-02-15T09:00Z"), 6, "published 15 days before"),
    (schedule(NINE, NEXT_DAY, "publish: 2040-03-01T10:00Z"), 6, "published after it starts"),
    (schedule(NINE, NEXT_DAY, "territories: [US, Narnia]"), 6, "`Narnia` is not a territory"),
    (
        schedule(NINE, NEXT_DAY, f"\n      - {{start: {NINE}, end: {NEXT_DAY}, territories: [DE]}}"),
        7,
        "DE would have two",
    ),
    ("events:\n  E:\n    schedules:\n      - start: 2040-03-01T09:00Z", 4, "end"),
    (f"events:\n  E:\n    locales:\n      en-US: {{name: {'x' * 31}}}", 4, "31 characters"),
    ("events:\n  E:\n    locales:\n      en-US: {details: wide.png}", 4, "`details` takes 9:16"),
    ("events:\n  E:\n    locales:\n      en-US: {card_video: wide.png}", 4, "takes a video"),
    ("events:\n  E:\n    primary_locale: xx", 3, "`xx` is not a locale"),
    (f"events:\n  {'E' * 65}: {{}}", 2, "1 to 64 characters"),
    ("tests:\n  T:\n    treatments:\n      A: {}\n      B: {}\n      C: {}\n      D: {}", 7, "4 treatments"),
    ("tests:\n  T:\n    traffic: 100%", 3, "from 1% to 99%"),
    ("tests:\n  T:\n    platform: macos", 3, "not among the platforms"),
    ("pages:\n  P:\n    deep_link: surf", 3, "not a link"),
    ("pages:\n  P:\n    locales:\n      en-US:\n        screenshots: {iphone-6.9: wide.png}", 5, "is 1920x1080"),
    ("pages:\n  P:\n    locales:\n      en-US:\n        screenshots: {mac: wide.png}", 5, "this page is for ios"),
    ("pages:\n" + "".join(f"  P{number}: {{}}\n" for number in range(71)), 72, "71 pages"),
]


@pytest.mark.parametrize(("block", "line", "words"), FAULTS, ids=[each[2] for each in FAULTS])
def test_bad_input_is_refused_with_its_line(world, block, line, words):
    media.png(world.folder / "wide.png", (1920, 1080))
    (world.folder / "storeplan.yaml").write_text(HEAD + re.sub("(?m)^", " " * 6, block))
    said = " ".join(world.apply().expect(2).text.split())
    assert f"storeplan.yaml:{line + HEAD.count(chr(10))}:" in said and words in said
    assert world.store.requests() == []


@pytest.mark.slow
def test_a_manifest_without_them_neither_asks_for_them_nor_imports_them(world):
    write(world, submit=["products"], copyright="2027 Example")
    world.extra_env["PYTHONVERBOSE"] = "1"
    _, imports = world.spawn("plan").communicate()
    assert "apple.release.contents" in imports and "apple.marketing" not in imports
    assert not [each for each in world.store.requests() if re.search("ProductPage|Experiment|appEvent", each["path"])]


def test_a_name_that_is_another_pages_locale_is_refused(world):
    world.write({"apple": {"bundle_id": APP, "pages": {"A": {"locales": {"en-US": {}}}, "A/en-US": {}, "A/B": {}}}})
    found = world.run("validate", "--format", "json").expect(2).json["diagnostics"]
    assert [(each["code"], each["line"]) for each in found] == [("set-twice", 10)]
