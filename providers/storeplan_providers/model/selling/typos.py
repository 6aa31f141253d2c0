"""An entitlement or a subscription group is made from a product's mention of it, so a typo would make one too."""

import re
from collections.abc import Iterable

from storeplan.api import Diagnostic, Origin


def entitlement_typo(key: str, origin: Origin, others: Iterable[str]) -> Diagnostic | None:
    """For an entitlement that is not listed under `revenuecat.entitlements`."""
    if not (meant := _meant(key, others)):
        return None
    message = f"`{key}` is nearly the entitlement `{meant}`. A purchase with the wrong one unlocks nothing."
    remedy = f"Correct it. If both are meant, list `{key}` under `revenuecat.entitlements`."
    return Diagnostic("unknown-entitlement", message, origin, remedy)


def group_typo(name: str, origin: Origin, others: Iterable[str]) -> Diagnostic | None:
    """For a group that is not listed under `groups`."""
    if not (meant := _meant(name, others)):
        return None
    message = f"`{name}` is nearly the group `{meant}`, and a subscription can never change its group."
    return Diagnostic("unknown-group", message, origin, f"Correct it. If both are meant, list `{name}` under `groups`.")


def _meant(name: str, others: Iterable[str]) -> str | None:
    return next((other for other in others if other != name and _is_near(name, other)), None)


def _is_near(one: str, other: str) -> bool:
    """They differ in case or punctuation, by one letter, or by two that are swapped. `tier1` is not near `tier2`."""
    one, other = (re.sub(r"[\W_]", "", each.casefold()) for each in (one, other))
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    while one and other and one[-1] == other[-1]:
        one, other = one[:-1], other[:-1]
    if one.isdigit() and other.isdigit():
        return False
    return max(len(one), len(other)) <= 1 or (len(one) == 2 and one == other[::-1])
