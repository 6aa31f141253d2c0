"""The names of the product kinds, and of the fields that hold an offer's prices phase by phase."""

PRODUCT = "play.product"
PRICE = "play.product_price"
LOCALE = "play.product_locale"
OFFER = "play.offer"

PHASE_PRICES = ("prices", "second_prices")
AMOUNTS_OFF = "amounts_off"

# Fields that follow from the others. No manifest has them.
DISCOUNTED = "discounted"
SCHEDULE = "schedule"
WIDENED = "widened"
REMOVED_SALES = "removed_sales"
