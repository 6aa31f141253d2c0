"""What the filters' words mean."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from storeplan.api import bad_input, duration, now
from storeplan_providers.model.territories import territory


def ratings(written: str) -> set[int]:
    spans = [re.fullmatch(r"([1-5])(?:-([1-5]))?", each) for each in _words(written)]
    ends = [sorted(map(int, span.groups(span[1]))) for span in spans if span]
    if len(ends) < len(spans):
        raise bad_input("bad-value", f"`--rating {written}` is not stars from 1 to 5.", remedy="Write 1, 1-3 or 1,5.")
    return {stars for low, high in ends for stars in range(low, high + 1)}


def moment(written: str) -> float:
    """A day or an age, as a timestamp. An age takes no `m`, which people would write for months."""
    with suppress(ValueError):
        return now().timestamp() - duration(written, units="wdh").total_seconds()
    try:
        given = datetime.fromisoformat(written)
    except ValueError:
        remedy = "Write a day as 2027-01-31, or an age as 12h, 7d or 2w."
        raise bad_input("bad-value", f"`--since {written}` is not a time.", remedy=remedy) from None
    return given.replace(tzinfo=given.tzinfo or UTC).timestamp()


def territories(written: str) -> set[str | None]:
    for each in _words(written):
        if not territory(each):
            raise bad_input("bad-value", f"`{each}` is not a territory.", remedy="Write a code such as US or DEU.")
    return set(map(territory, _words(written)))


def speaks(language: str, written: str) -> bool:
    """Whether a review's language is among the written ones. `de` covers `de_AT`."""
    own, *asked = (f"{each.lower().replace('_', '-')}-" for each in (language, *_words(written)))
    return own.startswith(tuple(asked))


def _words(written: str) -> list[str]:
    return [each.strip() for each in written.split(",")]
