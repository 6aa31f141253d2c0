"""Which tracks take Google Groups as their testers. No call tells, so Play's refusal has to be recognised."""

from storeplan.api import Block, Refused

# Internal testing takes e-mail lists only, and open testing takes anyone.
STAGES_WITHOUT_GROUPS = ("internal", "beta")

NO_GROUPS = Block(
    "Google Play takes no Google Groups for internal or open testing.",
    "Remove `testers` from this track, and use a closed track such as `alpha` for the groups.",
)
USES_EMAIL_LISTS = Block(
    "Google Play refuses Google Groups for this track, whose testers are set to e-mail lists.",
    "Choose Google Groups on the track's Testers tab in Play Console, or remove `testers` from the track.",
)


def refuses_groups(refusal: Refused) -> bool:
    """Clients report this answer both to the write and to the commit that follows it."""
    return "communities-based testing" in str(refusal)
