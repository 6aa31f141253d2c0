"""What `pull` writes under `ads`."""

from collections.abc import Sequence
from dataclasses import replace

from storeplan.api import Diagnostic, Map, Target, bad_input
from storeplan.core.want import Pulled
from storeplan_cli.pulled.values import Block

_ABOVE = {"campaign": "campaigns", "ad_group": "ad_groups", "match": "keywords"}


def ads_targets(stores: Sequence[Target], app: Map, asked: bool, account: str) -> list[Target]:
    """One, if Apple Ads is to be read."""
    apple = [each for each in stores if each.store == "apple"]
    if asked and not apple:
        raise bad_input("which-app", "Apple Ads promotes apps on the App Store.", remedy="Give `--bundle-id ID` too.")
    account = account or app.child("ads").get("account", "")
    return [replace(each, store="ads", account=account) for each in apple if asked or "ads" in app]


def add_ads(app: Block, target: Target, pulled: Sequence[Pulled]) -> list[Diagnostic]:
    """Adds the campaigns that promote this app. Returns a warning for what had to be left out."""
    apple_id = next(each.want.options["id"] for each in pulled if each.want.kind == "apple.app")
    own = [each for each in pulled if each.want.options.get("promotes") == apple_id]
    ads: Block = {"account": target.account} if target.account else {}
    amounts = (each.values.get("daily_budget") or each.values.get("bid") for each in own)
    if amount := next(filter(None, amounts), None):
        ads["currency"] = amount.split()[1]
    for each in (each for each in own if each.values):
        block = ads
        for noun, name in each.want.key.items():
            block = (block.setdefault(_ABOVE[noun], {}) if noun in _ABOVE else block).setdefault(name, {})
        block |= each.values
    if "campaigns" in ads:
        app["ads"] = ads
    # An ad group has no value under automatic bidding. The others have a status unless their name is not theirs alone.
    shared = dict.fromkeys(each.want.address for each in own if not each.values and each.want.kind != "ads.ad_group")
    problems = {f"{each} was not pulled: several have this name.": "Rename them in Apple Ads." for each in shared}
    if not own:
        problems[f"No campaign in the ad account promotes `{target.app}`."] = "Check that it is the right account."
    return [Diagnostic("not-pulled", message, None, remedy, "warning") for message, remedy in problems.items()]
