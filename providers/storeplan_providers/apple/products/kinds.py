"""Every kind of this package, in the order in which `pull` gives them."""

from storeplan_providers.apple.products.availability import Availability
from storeplan_providers.apple.products.codes import CodeBatch, CustomCode
from storeplan_providers.apple.products.grace import GracePeriod
from storeplan_providers.apple.products.introductory import IntroductoryOffer
from storeplan_providers.apple.products.offers import OfferCodeCampaign, PromotionalOffer, WinBackOffer
from storeplan_providers.apple.products.product import Product, SubscriptionGroup
from storeplan_providers.apple.products.promoted import Promoted
from storeplan_providers.apple.products.schedules import OneTimePrice
from storeplan_providers.apple.products.screenshot import ReviewScreenshot
from storeplan_providers.apple.products.subscription_prices import SubscriptionPrice
from storeplan_providers.apple.products.texts import GroupText, ProductText

KINDS = (
    *(
        SubscriptionGroup(),
        GroupText(),
        Product(),
        OneTimePrice(),
        SubscriptionPrice(),
        Availability(),
        ProductText(),
        ReviewScreenshot(),
    ),
    *(IntroductoryOffer(), PromotionalOffer(), WinBackOffer(), OfferCodeCampaign(), CustomCode(), CodeBatch()),
    *(GracePeriod(), Promoted()),
)
