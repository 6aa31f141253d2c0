"""Folds the App Store's pulled pre-orders, declarations, webhooks and feeds into the shape of a manifest."""

from collections.abc import Sequence

from storeplan.api import Diagnostic, Target
from storeplan.core.want import Pulled
from storeplan_cli.pulled.trial import passing
from storeplan_cli.pulled.values import Block
from storeplan_providers.model.stores import APPLE


def add_settings(app: Block, targets: Sequence[Target], pulled: Sequence[Pulled]) -> list[Diagnostic]:
    """Adds to `app`, which is what goes under `apps.APP`. Returns a warning for each thing that had to be left out."""
    own: Block = {}
    for each in pulled:
        key = each.want.key
        match each.want.kind:
            case "apple.pre_order":
                own.setdefault("pre_orders", {})[key["territory"]] = each.values["release_date"]
            case "apple.accessibility":
                own.setdefault("accessibility", {}).setdefault(key["device"], {}).update(each.values)
            case "apple.accessibility_label":
                own.setdefault("accessibility", {}).setdefault(key["device"], {})["publish"] = True
            case "apple.webhook" if each.values:
                own.setdefault("webhooks", {})[key["webhook"]] = {**each.values, "enabled": "enabled" in each.values}
            case "apple.server_notifications" if each.values:
                own["server_notifications"] = each.values
            case "apple.analytics":
                own["analytics"] = True
    if not own:
        return []
    own |= {"platforms": app[APPLE.key]["platforms"]} if "platforms" in app[APPLE.key] else {}
    warnings = passing(next(each for each in targets if each.store == APPLE.key), {APPLE.key: own})
    app[APPLE.key] |= own
    return warnings
