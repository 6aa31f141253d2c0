"""Tracks, versions and rollouts as people write them."""

import re
from decimal import Decimal

from storeplan.api import Json
from storeplan_providers.model.versions import rank

STANDARD_TRACKS = ("production", "beta", "alpha", "internal")
DRAFT, EVERYONE = "draft", "100%"
# Play Console names a release `412 (2.10)`, the API `2.10`, and people `v2.10` or `2.10 (412)`.
_NAMED = re.compile(r"\d+ \((.+)\)|v?(\d\S*) \(\d+\)|v(\d.*)")


def form_factor(track: str) -> str:
    """`wear` for the track `wear:beta`. Empty for phones."""
    return track.rpartition(":")[0]


def stage(track: str) -> str:
    """The track's name without its form factor."""
    return track.rpartition(":")[2]


def version_of(name: str) -> str:
    return next(filter(None, found.groups())) if (found := _NAMED.fullmatch(name)) else name


def is_later(other: str, version: str) -> bool:
    """Whether `other` is a later version. A release's name is free text, and a build number or a date is no version."""
    form = r"[0-9]+\.[0-9].*" if "." in version else r"[0-9]+"
    return bool(re.fullmatch(form, other)) and rank(other)[0] > rank(version)[0]


def percent(share: Decimal) -> str:
    return f"{round(share, 4).normalize():f}%"


def share(rollout: str) -> Decimal:
    """The number in `20%` or `halted at 20%`. A draft has 0."""
    return Decimal(found[0]) if (found := re.search(r"[0-9.]+", rollout)) else Decimal(0)


def rollout_of(release: Json) -> str:
    if release["status"] == "draft":
        return DRAFT
    reach = percent(Decimal(str(release.get("userFraction", 1))) * 100)
    return f"halted at {reach}" if release["status"] == "halted" else reach
