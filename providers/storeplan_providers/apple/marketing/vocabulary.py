"""The limits and closed lists of pages, tests and events, under the names that manifests use."""

from datetime import timedelta

MOST_PAGES = 70
MOST_TREATMENTS = 3
LONGEST_NAME = 64
SHORTEST_EVENT, LONGEST_EVENT, EARLIEST_PUBLISHING = timedelta(minutes=15), timedelta(days=31), timedelta(days=14)
STARTS_WITHIN = timedelta(hours=48)

_BADGES = ("live_event", "premiere", "challenge", "competition", "new_season", "major_update", "special_event")
BADGES = {name: name.upper() for name in _BADGES}
PRIORITIES = {"normal": "NORMAL", "high": "HIGH"}
PURCHASES = {False: "NO_COST_ASSOCIATED", True: "IN_APP_PURCHASE"}
PURPOSES = {
    "all_users": "APPROPRIATE_FOR_ALL_USERS",
    "new_users": "ATTRACT_NEW_USERS",
    "active_users": "KEEP_ACTIVE_USERS_INFORMED",
    "lapsed_users": "BRING_BACK_LAPSED_USERS",
}
EVENT_SLOTS = ("card", "card_video", "details", "details_video")
