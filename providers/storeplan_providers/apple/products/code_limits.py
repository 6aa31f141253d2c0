"""How many offer codes the App Store makes at a time."""

from typing import NamedTuple


class Sizes(NamedTuple):
    least: int
    most: int


CUSTOM_CODE_MOST = 25_000
BATCH_SIZES = {"production": Sizes(500, 25_000), "sandbox": Sizes(10, 10_000)}


def custom_code_problem(count: int) -> str | None:
    if count > CUSTOM_CODE_MOST:
        return f"The App Store makes a custom code with at most {CUSTOM_CODE_MOST:,} redemptions, not {count:,}."
    return None


def batch_problem(count: int, environment: str) -> str | None:
    """More than one batch holds is no problem, since apply then makes several."""
    least = BATCH_SIZES[environment].least
    if count < least:
        return f"The App Store makes at least {least} one-time codes at a time, not {count}."
    return None


def next_batch_size(missing: int, environment: str) -> int:
    """As many as a batch holds, short of leaving too few for the next."""
    least, most = BATCH_SIZES[environment]
    return missing if missing <= most else min(most, missing - least)
