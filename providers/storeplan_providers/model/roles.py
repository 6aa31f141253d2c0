"""States of one store's resources that another service's changes wait for."""

IN_STORE = "in the store"  # Under the identifier that the manifest gives it, on sale or not.
ON_SALE = "on sale"
OFF_THE_PAYWALL = "out of the current offering"  # Of a product in RevenueCat.
REVIEWABLE = "reviewable"  # An App Store product or group has all that a review needs.


def on_sale_address(app: str, store: str, key: str) -> str:
    """Where the role of the product with this manifest key is found. On Play, that change also activates its plan."""
    return f"{app}/{store}/product/{key}"
