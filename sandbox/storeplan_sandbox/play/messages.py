"""The messages that Play takes, and Google's way of reading JSON into them."""

import re
from collections.abc import Callable
from typing import Any

from storeplan_sandbox.play import errors, table
from storeplan_sandbox.wire import Json


def _enum(prefix: str, names: str) -> tuple[str, ...]:
    return tuple(prefix + name for name in names.split())


# The first value of each is the same as leaving the field out.
ENUMS = {
    "latency": table.LATENCY,
    "state": _enum("", "STATE_UNSPECIFIED DRAFT ACTIVE INACTIVE"),
    "optionState": _enum("", "STATE_UNSPECIFIED DRAFT ACTIVE INACTIVE INACTIVE_PUBLISHED"),
    "newAvailability": _enum("", "AVAILABILITY_UNSPECIFIED AVAILABLE NO_LONGER_AVAILABLE"),
    "availability": _enum(
        "", "AVAILABILITY_UNSPECIFIED AVAILABLE NO_LONGER_AVAILABLE AVAILABLE_IF_RELEASED AVAILABLE_FOR_OFFERS_ONLY"
    ),
    "withdrawal": _enum("WITHDRAWAL_RIGHT_", "TYPE_UNSPECIFIED DIGITAL_CONTENT SERVICE"),
    "age": _enum(
        "PRODUCT_AGE_RATING_TIER_", "UNKNOWN EVERYONE THIRTEEN_AND_ABOVE SIXTEEN_AND_ABOVE EIGHTEEN_AND_ABOVE"
    ),
    "streaming": _enum(
        "STREAMING_TAX_TYPE_",
        "UNSPECIFIED TELCO_VIDEO_RENTAL TELCO_VIDEO_SALES TELCO_VIDEO_MULTI_CHANNEL "
        "TELCO_AUDIO_RENTAL TELCO_AUDIO_SALES TELCO_AUDIO_MULTI_CHANNEL",
    ),
    "tier": _enum("TAX_TIER_", "UNSPECIFIED BOOKS_1 NEWS_1 NEWS_2 MUSIC_OR_AUDIO_1 LIVE_OR_BROADCAST_1"),
    "proration": _enum(
        "SUBSCRIPTION_PRORATION_MODE_", "UNSPECIFIED CHARGE_ON_NEXT_BILLING_DATE CHARGE_FULL_PRICE_IMMEDIATELY"
    ),
    "resubscribe": _enum("RESUBSCRIBE_STATE_", "UNSPECIFIED ACTIVE INACTIVE"),
    "renewal": _enum("RENEWAL_TYPE_", "UNSPECIFIED RENEWS_WITHOUT_COMMITMENT RENEWS_WITH_COMMITMENT"),
    "extension": _enum("TIME_EXTENSION_", "UNSPECIFIED ACTIVE INACTIVE"),
    "offerState": _enum("", "STATE_UNSPECIFIED DRAFT ACTIVE CANCELLED INACTIVE"),
    "priceChange": _enum("PRE_ORDER_PRICE_CHANGE_BEHAVIOR_", "UNSPECIFIED TWO_POINT_LOWEST NEW_ORDERS_ONLY"),
    "increase": _enum("PRICE_INCREASE_TYPE_", "UNSPECIFIED OPT_IN OPT_OUT"),
    "status": _enum("", "statusUnspecified draft inProgress halted completed"),
    "formFactor": _enum("", "FORM_FACTOR_UNSPECIFIED DEFAULT WEAR AUTOMOTIVE"),
    "trackType": _enum("", "TRACK_TYPE_UNSPECIFIED CLOSED_TESTING"),
}

_TARGET = "packageName productId latencyTolerance:latency"
_UPDATE = "allowMissing:boolean latencyTolerance:latency regionsVersion:Version updateMask"
_PRODUCT = "packageName productId restrictedPaymentCountries:Countries"
_TAXED = "isTokenizedDigitalAsset:boolean productTaxCategoryCode regionalProductAgeRatingInfos:[AgeRating]"
_TAX_RATE = "eligibleForStreamingServiceTaxRate:boolean streamingTaxType:streaming taxTier:tier"
_RENEWING = (
    "billingPeriodDuration gracePeriodDuration accountHoldDuration prorationMode:proration resubscribeState:resubscribe"
)
_BOTH_PRICES = "usdPrice:Money eurPrice:Money"

# A field is `name` for a string or `name:kind`; [kind] is a list and {kind} a map. Whole bodies have Google's names.
_FIELDS = {name: " ".join(fields) for name, fields in table.BODIES.items()} | {
    "Empty": "",
    "MetricsQuery": "timelineSpec:Timeline dimensions:[string] metrics:[string] filter pageSize:int32 pageToken",
    "Timeline": "aggregationPeriod startTime:DateTime endTime:DateTime",
    "DateTime": "year:int32 month:int32 day:int32 hours:int32 minutes:int32 seconds:int32 timeZone:TimeZone",
    "TimeZone": "id version",
    "Track": "track releases:[Release]",
    "Release": "name status:status versionCodes:[int64] userFraction:double releaseNotes:[Note] "
    "countryTargeting:ReleaseCountries inAppUpdatePriority:int32",
    "Note": "language text",
    "ReleaseCountries": "countries:[string] includeRestOfWorld:boolean",
    "TrackConfig": "track type:trackType formFactor:formFactor",
    "Testers": "googleGroups:[string]",
    "SafetyLabelsUpdateRequest": "safetyLabels",
    "Money": "currencyCode units:int64 nanos:int32",
    "Version": "version",
    "Tag": "tag",
    "Countries": "regionCodes:[string]",
    "AgeRating": "regionCode productAgeRatingTier:age",
    "ConvertRegionPricesRequest": "price:Money productTaxCategoryCode",
    "OneTimeProduct": f"{_PRODUCT} listings:[ProductListing] offerTags:[Tag] purchaseOptions:[Option] "
    "regionsVersion:Version taxAndComplianceSettings:ProductTax",
    "ProductListing": "languageCode title description",
    "ProductTax": f"{_TAXED} regionalTaxConfigs:[RegionalTax]",
    "RegionalTax": f"regionCode {_TAX_RATE}",
    "Option": "purchaseOptionId state:optionState buyOption:Buy rentOption:Rent offerTags:[Tag] "
    "regionalPricingAndAvailabilityConfigs:[OptionRegion] newRegionsConfig:OptionElsewhere "
    "taxAndComplianceSettings:OptionTax",
    "Buy": "legacyCompatible:boolean multiQuantityEnabled:boolean",
    "Rent": "rentalPeriod expirationPeriod",
    "OptionRegion": "regionCode price:Money availability:availability",
    "OptionElsewhere": f"{_BOTH_PRICES} availability:newAvailability",
    "OptionTax": "withdrawalRightType:withdrawal",
    "BatchUpdateOneTimeProductsRequest": "requests:[ProductUpdate]",
    "ProductUpdate": f"{_UPDATE} oneTimeProduct:OneTimeProduct",
    "BatchUpdatePurchaseOptionStatesRequest": "requests:[OptionSwitch]",
    "OptionSwitch": "activatePurchaseOptionRequest:OptionTarget deactivatePurchaseOptionRequest:OptionTarget",
    "OptionTarget": f"{_TARGET} purchaseOptionId",
    "OneTimeProductOffer": "packageName productId purchaseOptionId offerId state:offerState offerTags:[Tag] "
    "discountedOffer:Discounted preOrderOffer:PreOrder gameRewardOffer:Reward regionsVersion:Version "
    "regionalPricingAndAvailabilityConfigs:[DiscountRegion]",
    "Discounted": "startTime endTime redemptionLimit:int64",
    "PreOrder": "startTime endTime releaseTime priceChangeBehavior:priceChange",
    "Reward": "redemptionLimit:int64",
    "DiscountRegion": "regionCode availability:newAvailability noOverride:Empty absoluteDiscount:Money "
    "relativeDiscount:double",
    "BatchGetOneTimeProductOffersRequest": "requests:[DiscountName]",
    "DiscountName": "packageName productId purchaseOptionId offerId",
    "BatchUpdateOneTimeProductOffersRequest": "requests:[DiscountUpdate]",
    "DiscountUpdate": f"{_UPDATE} oneTimeProductOffer:OneTimeProductOffer",
    "BatchUpdateOneTimeProductOfferStatesRequest": "requests:[DiscountSwitch]",
    "DiscountSwitch": "activateOneTimeProductOfferRequest:DiscountTarget "
    "deactivateOneTimeProductOfferRequest:DiscountTarget cancelOneTimeProductOfferRequest:DiscountTarget",
    "DiscountTarget": f"{_TARGET} purchaseOptionId offerId",
    "Subscription": f"{_PRODUCT} archived:boolean listings:[SubscriptionListing] basePlans:[Plan] "
    "taxAndComplianceSettings:SubscriptionTax",
    "SubscriptionListing": "languageCode title description benefits:[string]",
    "SubscriptionTax": f"{_TAXED} eeaWithdrawalRightType:withdrawal taxRateInfoByRegionCode:{{TaxRate}}",
    "TaxRate": _TAX_RATE,
    "Plan": "basePlanId state:state offerTags:[Tag] regionalConfigs:[PlanRegion] otherRegionsConfig:PlanElsewhere "
    "autoRenewingBasePlanType:Renewing prepaidBasePlanType:Prepaid installmentsBasePlanType:Installments "
    "transitionTargetConfig:Transition",
    "Renewing": f"{_RENEWING} legacyCompatible:boolean legacyCompatibleSubscriptionOfferId",
    "Installments": f"{_RENEWING} committedPaymentsCount:int32 renewalType:renewal",
    "Prepaid": "billingPeriodDuration timeExtension:extension",
    "Transition": "productId basePlanId",
    "PlanRegion": "regionCode price:Money newSubscriberAvailability:boolean",
    "PlanElsewhere": f"{_BOTH_PRICES} newSubscriberAvailability:boolean",
    "BatchUpdateSubscriptionsRequest": "requests:[SubscriptionUpdate]",
    "SubscriptionUpdate": f"{_UPDATE} subscription:Subscription",
    "ActivateBasePlanRequest": f"{_TARGET} basePlanId",
    "DeactivateBasePlanRequest": f"{_TARGET} basePlanId",
    "BatchUpdateBasePlanStatesRequest": "requests:[PlanSwitch]",
    "PlanSwitch": "activateBasePlanRequest:ActivateBasePlanRequest deactivateBasePlanRequest:DeactivateBasePlanRequest",
    "MigrateBasePlanPricesRequest": f"{_TARGET} basePlanId regionsVersion:Version regionalPriceMigrations:[Migration]",
    "Migration": "regionCode oldestAllowedPriceVersionTime priceIncreaseType:increase",
    "BatchMigrateBasePlanPricesRequest": "requests:[MigrateBasePlanPricesRequest]",
    "SubscriptionOffer": "packageName productId basePlanId offerId state:state startTime endTime offerTags:[Tag] "
    "phases:[Phase] regionalConfigs:[OfferRegion] otherRegionsConfig:OfferElsewhere targeting:Targeting",
    "OfferRegion": "regionCode newSubscriberAvailability:boolean",
    "OfferElsewhere": "otherRegionsNewSubscriberAvailability:boolean",
    "Phase": "duration recurrenceCount:int32 regionalConfigs:[PhaseRegion] otherRegionsConfig:PhaseElsewhere",
    "PhaseRegion": "regionCode free:Empty price:Money absoluteDiscount:Money relativeDiscount:double",
    "PhaseElsewhere": "free:Empty otherRegionsPrices:BothPrices absoluteDiscounts:BothPrices relativeDiscount:double",
    "BothPrices": _BOTH_PRICES,
    "Targeting": "acquisitionRule:Acquisition upgradeRule:Upgrade retentionRule:Retention retentionPerUserRule:Empty",
    "Acquisition": "scope:Scope",
    "Upgrade": "scope:Scope billingPeriodDuration oncePerUser:boolean",
    "Retention": "scope:Scope allowMultipleClaims:boolean minDuration minOfferCooldownDuration",
    "Scope": "thisSubscription:Empty anySubscriptionInApp:Empty specificSubscriptionInApp",
    "BatchGetSubscriptionOffersRequest": "requests:[OfferName]",
    "OfferName": "packageName productId basePlanId offerId",
    "BatchUpdateSubscriptionOffersRequest": "requests:[OfferUpdate]",
    "OfferUpdate": f"{_UPDATE} subscriptionOffer:SubscriptionOffer",
    "ActivateSubscriptionOfferRequest": f"{_TARGET} basePlanId offerId",
    "DeactivateSubscriptionOfferRequest": f"{_TARGET} basePlanId offerId",
    "BatchUpdateSubscriptionOfferStatesRequest": "requests:[OfferSwitch]",
    "OfferSwitch": "activateSubscriptionOfferRequest:ActivateSubscriptionOfferRequest "
    "deactivateSubscriptionOfferRequest:DeactivateSubscriptionOfferRequest",
}
MESSAGES = {
    name: {field.partition(":")[0]: field.partition(":")[2] or "string" for field in fields.split()}
    for name, fields in _FIELDS.items()
}

_PRODUCTS = ("Subscription", "OneTimeProduct", "SubscriptionOffer", "OneTimeProductOffer")
_INT64 = re.compile(r"-?[0-9]{1,18}")
_SCALARS: dict[str, Callable[[Any], object]] = {
    "string": lambda value: type(value) is str,
    "boolean": lambda value: type(value) is bool,
    "int32": lambda value: type(value) is int and abs(value) < 2**31,
    # Google writes these as strings, and reads numbers too.
    "int64": lambda value: type(value) in (str, int) and _INT64.fullmatch(str(value)),
    "double": lambda value: type(value) in (int, float),
}


def read(kind: str, value: Any, where: str = "") -> Any:
    """The value as Google would send it back: with no zero, false or empty field. An empty message stays."""
    if kind in MESSAGES:
        if isinstance(value, dict):
            return _message(MESSAGES[kind], value)
    elif kind in _SCALARS:
        if _SCALARS[kind](value):
            return str(int(value) or "") if kind == "int64" else value
    elif kind in ENUMS:
        if value in ENUMS[kind]:
            return "" if value == ENUMS[kind][0] else value
    elif kind[0] == "[" and isinstance(value, list):
        return [read(kind[1:-1], item, where) for item in value]
    elif kind[0] == "{" and isinstance(value, dict):
        return {key: read(kind[1:-1], item, where) for key, item in value.items()} or None
    raise errors.refusal(400, f"Invalid value at '{where}' (TYPE_{kind.upper()}), {str(value)[:100]}")


def spelled_out(value: Any, kind: str = "") -> Any:
    """The same answer, with every false flag and empty list of its products and offers written out."""
    if isinstance(value, list):
        return [spelled_out(item, kind[1:-1]) for item in value]
    if not isinstance(value, dict):
        return value
    if not kind and "productId" in value:
        kind = next((name for name in _PRODUCTS if value.keys() <= MESSAGES[name].keys()), "")
    fields = MESSAGES.get(kind, {})
    defaults: Json = {name: False for name, of in fields.items() if of == "boolean"}
    defaults |= {name: [] for name, of in fields.items() if of[0] == "["}
    return defaults | {name: spelled_out(inner, fields.get(name, "")) for name, inner in value.items()}


def _message(fields: dict[str, str], sent: Json) -> Json:
    message = {}
    for name, value in sent.items():
        if name not in fields:
            raise errors.refusal(400, f'Invalid JSON payload received. Unknown name "{name}": Cannot find field.')
        if value is not None and ((kept := read(fields[name], value, name)) or kept == {}):
            message[name] = kept
    return message
