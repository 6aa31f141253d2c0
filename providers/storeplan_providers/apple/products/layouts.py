"""Where this package's kinds stand in a manifest."""

from storeplan.api import Layout
from storeplan_providers.apple.products.pulling import arrange_products
from storeplan_providers.model.layouts import ByLocale

IN_PRODUCT = "products/{product}/{store}"
IN_APP = "{store}"
IN_CAMPAIGN = "products/{product}/offer_codes/{offer}"


def selling_layout(*blocks: str, keys: dict[str, str] | None = None, one_file: bool = False) -> Layout:
    """The first `pull` hands all these kinds to one function, because a product may be on both stores."""
    return ByLocale(*blocks, keys=keys, one_file=one_file, arrange=arrange_products)
