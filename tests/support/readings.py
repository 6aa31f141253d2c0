"""The sandbox's settings for what nobody has confirmed, and the sets of them that `--readings` chooses.

Every setting that is not among the `Circumstances` is a reading, so nobody has to remember to list a new one here.
"""

import argparse
import random
from dataclasses import fields
from typing import Literal, get_args, get_origin

from storeplan_sandbox.settings import Settings
from storeplan_sandbox.settings.circumstances import Circumstances

CONDITIONS = {setting.name for setting in fields(Circumstances)}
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
        assert setting.name in NUMBERS, f"Add {setting.name} to NUMBERS in {__file__}, or make it a circumstance."
        others = [NUMBERS[setting.name]]
    return [setting.default, *others]


def table():
    """Each reading's values, with the default first."""
    settings = (each for each in fields(Settings) if each.name not in CONDITIONS)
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
