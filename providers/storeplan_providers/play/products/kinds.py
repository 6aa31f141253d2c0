"""The product kinds, for the provider to register."""

from storeplan_providers.play.products.locale import PlayProductText
from storeplan_providers.play.products.offer import PlayOffer
from storeplan_providers.play.products.price import PlayPrice
from storeplan_providers.play.products.product import PlayProduct

KINDS = (PlayProduct(), PlayPrice(), PlayProductText(), PlayOffer())
