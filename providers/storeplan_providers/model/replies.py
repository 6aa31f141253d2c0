"""Adds the replies from an app's `replies` file to its wants. The code for that loads only if an app has one."""

from storeplan.api import Manifest, Target


def with_replies(manifest: Manifest, targets: list[Target]) -> list[Target]:
    if not any("replies" in manifest.tree["apps"][each.app] for each in targets):
        return targets
    from storeplan_providers.model.reply_wants import declared

    return [declared(manifest, each) for each in targets]
