"""The sandbox's settings for what nobody has confirmed, and the sets of them that `--readings` chooses.

Every setting is a reading unless it is listed here, so a new one is flipped without anybody remembering to.
"""

import argparse
import random
from dataclasses import fields
from typing import Literal, get_args, get_origin

from storeplan_sandbox.settings import Settings

# What differs from one day, account or test to the next. A limit that is off by default is one of these too.
CONDITIONS = {
    *("added_age_question", "added_display_type", "key_reads_library"),
    *("latency_ms", "list_lag", "quotas", "upload_part_bytes", "processing_seconds", "clock_skew_seconds"),
    *("checksum_delay_reads", "complete_without_checksum_reads", "rewrite_text", "unknown_fields", "unknown_values"),
    *("play_review_holds", "play_managed_publishing", "app_privacy_published", "response_publish_seconds"),
    *("ads_currency", "telegram_moved_chats", "x_allows_edits", "x_allows_reads", "x_refuses_duplicates"),
    *("play_bundle_seconds", "bad_day_seed", "outage_seconds"),
    "play_email_list_track",
    *("play_reporting_enabled", "play_vitals_stall_seconds"),
    *("play_reader_converts_prices", "play_reader_opens_edits"),  # They only refuse an account.
    "review_screenshot_one_size",  # One team's report. It only refuses a file.
}
# A number has no opposite, so its other reading is named.
NUMBERS = {
    "distribution_certificate_limit": 2,
    "device_limit": 200,
    "upload_list_404_every": 0,
    "event_archive_days": 60,
    "ads_token_seconds": 1800,
    "ads_page_limit": 5000,
    "ads_bulk_limit": 5000,
}
SETS = ("usual", "other", "third", "fourth")
HELP = f"how the sandbox reads unverified facts: {', '.join(SETS)}, or a number that seeds a mix"


def _values(setting):
    if setting.type is bool:
        others = [not setting.default]
    elif get_origin(setting.type) is Literal:
        others = [value for value in get_args(setting.type) if value != setting.default]
    else:
        assert setting.name in NUMBERS, f"Add {setting.name} to CONDITIONS or NUMBERS in {__file__}."
        others = [NUMBERS[setting.name]]
    return [setting.default, *others]


def table():
    """Each reading's values, with the default first."""
    settings = (each for each in fields(Settings) if each.name not in CONDITIONS and each.default is not None)
    return {setting.name: _values(setting) for setting in settings}


def named(name):
    """A setting with fewer values than there are sets starts again from its default."""
    if name in SETS:
        return {setting: values[SETS.index(name) % len(values)] for setting, values in table().items()}
    if not name.isdecimal():
        raise argparse.ArgumentTypeError(HELP)
    return {setting: random.Random(f"{name} {setting}").choice(values) for setting, values in table().items()}


def of(test):
    """The run's readings, less those that the test is about."""
    pinned = {name for marker in test.iter_markers("usual_readings") for name in marker.args}
    assert not pinned or pinned <= table().keys(), f"No such reading: {pinned - table().keys()}"
    return {name: value for name, value in test.config.getoption("readings").items() if name not in pinned}
