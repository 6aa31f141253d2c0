"""The kinds of an app's settings."""

from storeplan_providers.apple.settings import accessibility, feeds, pre_orders

KINDS = (
    pre_orders.PreOrder(),
    accessibility.AccessibilityDeclaration(),
    accessibility.AccessibilityLabel(),
    feeds.Webhook(),
    feeds.ServerNotifications(),
    feeds.Analytics(),
)
