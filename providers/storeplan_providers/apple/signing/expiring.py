"""For `status`: the team's certificates and the app's profiles that are about to stop working."""

from collections.abc import Callable, Hashable, Iterable
from datetime import datetime, timedelta

from storeplan.api import Refused, Standing
from storeplan_providers.apple.jsonapi import Row
from storeplan_providers.apple.signing.keys import key_id
from storeplan_providers.apple.signing.team import UNDATED, describe_expiry, expiry, team_of
from storeplan_providers.apple.signing.vocabulary import RENEW_DAYS
from storeplan_providers.apple.view import AppleView


async def expiring(view: AppleView) -> list[Standing]:
    team, app = await team_of(view), view.target.identifier
    try:
        now, certificates, profiles = await team.now.get(), await team.certificates.all(), await team.profiles.all()
    except Refused as refusal:
        # An individual key, or one with a lesser role, may not see signing. The rest of the status still counts.
        if refusal.status != 403:
            raise
        return [Standing("signing", "This key may not read certificates and profiles, so their expiry is not checked.")]
    own = [row for row in profiles if f"{_identifier(row)}.".startswith(f"{app}.")]
    return [
        *(
            _standing("certificate", f"{row['name']}” ({row['serialNumber']})", row, now)
            for row in _needing_attention(certificates, lambda row: (row["certificateType"], key_id(row)), now)
        ),
        *(
            _standing("profile", f"{row['name']}”", row, now)
            for row in _needing_attention(own, lambda row: (row["profileType"], _identifier(row)), now)
        ),
    ]


def _needing_attention(rows: Iterable[Row], succession: Callable[[Row], Hashable], now: datetime) -> list[Row]:
    """The rows that are invalid or about to expire, and have no successor. What expired long ago is left out.

    Rows for which `succession` gives the same value replace one another, so only the best of them counts.
    """
    last = {succession(row): row for row in sorted(rows, key=lambda row: (not _invalid(row), expiry(row)))}
    window = timedelta(RENEW_DAYS)
    return [
        row for row in last.values() if now - window < expiry(row) and (_invalid(row) or expiry(row) < now + window)
    ]


def _standing(topic: str, name: str, row: Row, now: datetime) -> Standing:
    if expiry(row) <= now:
        state = "expired"
    elif _invalid(row):
        state = "invalid"
    else:
        state = "expiring"
    text = f"The {topic} “{name} {'is invalid' if state == 'invalid' else describe_expiry(row, now)}."
    expires = None if expiry(row) == UNDATED else f"{expiry(row):%Y-%m-%d}"
    facts = {"state": state, "name": row["name"], "type": row[f"{topic}Type"], "expires": expires}
    return Standing(topic, text, attention=True, facts=facts)


def _invalid(row: Row) -> bool:
    return row["profileState"] not in (None, "ACTIVE")


def _identifier(profile: Row) -> str:
    return next((str(row["identifier"]) for row in profile.included("bundleId") or ()), "")
