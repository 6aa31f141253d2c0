"""Lengths of time as people write them, in a manifest or on the command line."""

import re
from datetime import timedelta

_UNITS = {"w": "weeks", "d": "days", "h": "hours", "m": "minutes", "s": "seconds"}


def duration(written: str, units: str = "dhms") -> timedelta:
    """Reads `90s`, `1.5h` or `1d12h`, and empty text as no time. Raises `ValueError` for anything else."""
    part = rf"([0-9]{{1,6}}(?:\.[0-9]+)?)([{units}])"
    if not re.fullmatch(f"(?:{part}){{0,{len(_UNITS)}}}", written):
        raise ValueError(f"`{written}` is not a length of time.")
    total = timedelta()
    for number, unit in re.findall(part, written):
        total += timedelta(**{_UNITS[unit]: float(number)})
    return total
