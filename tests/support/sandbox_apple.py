"""Handles on the App Store's products in a sandbox."""

from support.sandbox import Json, Sandbox


def apple_products(store: Sandbox, bundle_id: str, automatic: bool = False) -> Json:
    """The truth, regardless of lag. Store ids are under `id` only, and attributes have Apple's names.

    The app:      priceSchedule, availability, purchases, groups, order (promoted product ids), gracePeriod
    A product:    state, versions (oldest first, with localizations), screenshot, availability, promoted,
                  offerCodes (with prices, customCodes, oneTimeUseCodes)
    A purchase:   also priceSchedule (baseTerritory, prices)
    A group:      versions, subscriptions
    Subscription: also prices, monthlyAvailability, introductoryOffers, promotionalOffers, winBackOffers

    An availability lists its `territories`. A price has `territory`, `customerPrice` and its dates.
    Schedules show their manual prices, and with `automatic` also those that follow the exchange rates.
    """
    return store._tell("apple_products", bundle_id=bundle_id, automatic=automatic)


def set_product_state(store: Sandbox, bundle_id: str, product_id: str, state: str) -> None:
    """The product's version follows, and on approval its group's too.

    MISSING_METADATA and READY_TO_SUBMIT both withdraw the product, which then has whichever of the two it earns.
    """
    store._tell("set_product_state", bundle_id=bundle_id, product_id=product_id, state=state)


def shift_apple_rates(store: Sandbox, factor: float) -> None:
    """A dollar buys `factor` times as much of every other currency. Equalizations and automatic prices move."""
    store._tell("shift_apple_rates", factor=factor)


def set_apple_territory(store: Sandbox, territory: str, currency: str) -> None:
    """Opens a storefront, such as ETH, or gives one another currency. Apple converts the prices that there are."""
    store._tell("set_apple_territory", territory=territory, currency=currency)
