"""The kinds of an app's settings."""

from storeplan_providers.apple.settings import accessibility, analytics, pre_orders

KINDS = (
    pre_orders.PreOrder(),
    accessibility.AccessibilityDeclaration(),
    accessibility.AccessibilityLabel(),
    analytics.Analytics(),
)
