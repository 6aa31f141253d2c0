"""Apple's closed lists: states, locales, categories and screen sizes."""

from storeplan_sandbox.apple.schema import words

PLATFORMS = words("IOS MAC_OS TV_OS VISION_OS")

# Each version state, with the state that the app info is in alongside it.
INFO_STATE_OF = {
    "PREPARE_FOR_SUBMISSION": "PREPARE_FOR_SUBMISSION",
    "READY_FOR_REVIEW": "READY_FOR_REVIEW",
    "WAITING_FOR_REVIEW": "WAITING_FOR_REVIEW",
    "WAITING_FOR_EXPORT_COMPLIANCE": "IN_REVIEW",
    "IN_REVIEW": "IN_REVIEW",
    "ACCEPTED": "ACCEPTED",
    "DEVELOPER_REJECTED": "DEVELOPER_REJECTED",
    "REJECTED": "REJECTED",
    "METADATA_REJECTED": "REJECTED",
    "INVALID_BINARY": "REJECTED",
    "PENDING_APPLE_RELEASE": "PENDING_RELEASE",
    "PENDING_DEVELOPER_RELEASE": "PENDING_RELEASE",
    "PROCESSING_FOR_DISTRIBUTION": "PENDING_RELEASE",
    "READY_FOR_DISTRIBUTION": "READY_FOR_DISTRIBUTION",
    "REPLACED_WITH_NEW_VERSION": "REPLACED_WITH_NEW_INFO",
}
VERSION_STATES = tuple(INFO_STATE_OF)
DRAFT = "PREPARE_FOR_SUBMISSION"
LIVE = "READY_FOR_DISTRIBUTION"
REPLACED = "REPLACED_WITH_NEW_VERSION"
RELEASED = (LIVE, REPLACED)
EDITABLE = (DRAFT, *words("DEVELOPER_REJECTED REJECTED METADATA_REJECTED INVALID_BINARY"))
TEXT_EDITABLE = (*EDITABLE, "READY_FOR_REVIEW", "WAITING_FOR_REVIEW")

# The deprecated appStoreState has other names for two states, and five of its own.
OLD_NAME_OF = {LIVE: "READY_FOR_SALE", "PROCESSING_FOR_DISTRIBUTION": "PROCESSING_FOR_APP_STORE"}
OLD_STATES = (
    *(OLD_NAME_OF.get(state, state) for state in VERSION_STATES),
    *words("DEVELOPER_REMOVED_FROM_SALE REMOVED_FROM_SALE PENDING_CONTRACT PREORDER_READY_FOR_SALE NOT_APPLICABLE"),
)

# A product's state follows from what it has until it is submitted.
PRODUCT_UNSUBMITTED = words("MISSING_METADATA READY_TO_SUBMIT")
PRODUCT_IN_REVIEW = words("WAITING_FOR_REVIEW IN_REVIEW PENDING_BINARY_APPROVAL")
PRODUCT_APPROVED = words("APPROVED DEVELOPER_REMOVED_FROM_SALE REMOVED_FROM_SALE")
PRODUCT_STATES = (*PRODUCT_UNSUBMITTED, *PRODUCT_IN_REVIEW, *PRODUCT_APPROVED, "DEVELOPER_ACTION_NEEDED", "REJECTED")
PRODUCT_VERSION_EDITABLE = (DRAFT, "REJECTED", "DEVELOPER_REJECTED")
PRODUCT_VERSION_SETTLED = ("APPROVED", REPLACED)
PRODUCT_VERSION_STATES = (
    *PRODUCT_VERSION_EDITABLE,
    *PRODUCT_VERSION_SETTLED,
    *words("READY_FOR_REVIEW WAITING_FOR_REVIEW IN_REVIEW ACCEPTED"),
)
PLAN_TYPES = ("MONTHLY", "UPFRONT")

LOCALES = words("""
    ar-SA bn-BD ca cs da de-DE el en-AU en-CA en-GB en-US es-ES es-MX fi fr-CA fr-FR gu-IN he hi hr hu id it ja kn-IN
    ko ml-IN mr-IN ms nl-NL no or-IN pa-IN pl pt-BR pt-PT ro ru sk sl-SI sv ta-IN te-IN th tr uk ur-PK vi zh-Hans
    zh-Hant
""")

CATEGORIES = words("""
    BOOKS BUSINESS DEVELOPER_TOOLS EDUCATION ENTERTAINMENT FINANCE FOOD_AND_DRINK GAMES GRAPHICS_AND_DESIGN
    HEALTH_AND_FITNESS LIFESTYLE MAGAZINES_AND_NEWSPAPERS MEDICAL MUSIC NAVIGATION NEWS PHOTO_AND_VIDEO PRODUCTIVITY
    REFERENCE SHOPPING SOCIAL_NETWORKING SPORTS STICKERS TRAVEL UTILITIES WEATHER
""")
SUBCATEGORIES = {
    "GAMES": words("""
        ACTION ADVENTURE BOARD CARD CASINO CASUAL FAMILY MUSIC PUZZLE RACING ROLE_PLAYING SIMULATION SPORTS STRATEGY
        TRIVIA WORD
    """),
    "STICKERS": words("""
        ANIMALS ART CELEBRATIONS CELEBRITIES CHARACTERS EATING_AND_DRINKING EMOJI_AND_EXPRESSIONS FASHION GAMING
        KIDS_AND_FAMILY MOVIES_AND_TV MUSIC PEOPLE PLACES_AND_OBJECTS SPORTS_AND_ACTIVITIES
    """),
}
CATEGORY_SLOTS = tuple(
    rank + slot for rank in ("primary", "secondary") for slot in ("Category", "SubcategoryOne", "SubcategoryTwo")
)

FREQUENCY_QUESTIONS = words("""
    alcoholTobaccoOrDrugUseOrReferences contests gamblingSimulated gunsOrOtherWeapons horrorOrFearThemes
    matureOrSuggestiveThemes medicalOrTreatmentInformation profanityOrCrudeHumor sexualContentGraphicAndNudity
    sexualContentOrNudity violenceCartoonOrFantasy violenceRealistic violenceRealisticProlongedGraphicOrSadistic
""")
YES_NO_QUESTIONS = words("""
    advertising ageAssurance gambling healthOrWellnessTopics lootBox messagingAndChat parentalControls socialMedia
    unrestrictedWebAccess userGeneratedContent
""")
# Asked since November 2026. An app that was published before then has no answers to them.
RECENT_QUESTIONS = words("datingAndRelationships sharedLocation")
REQUIRED_QUESTIONS = (*FREQUENCY_QUESTIONS, *YES_NO_QUESTIONS, *RECENT_QUESTIONS)


def _sizes(either_way: str = "", exactly: str = "") -> frozenset[str]:
    turned = ("x".join(reversed(size.split("x"))) for size in either_way.split())
    return frozenset((*either_way.split(), *turned, *exactly.split()))


SCREEN_SIZES = {
    "IPHONE_67": _sizes("1260x2736 1290x2796 1320x2868"),
    "IPHONE_65": _sizes("1242x2688 1284x2778"),
    "IPHONE_61": _sizes("1179x2556 1206x2622"),
    "IPHONE_DUO": _sizes("1398x2034 2007x2853"),
    "IPHONE_58": _sizes("1080x2340 1125x2436 1170x2532"),
    "IPHONE_55": _sizes("1242x2208"),
    "IPHONE_47": _sizes("750x1334"),
    "IPHONE_40": _sizes("640x1136", "640x1096 1136x600"),
    "IPHONE_35": _sizes("640x960", "640x920 960x600"),
    "IPAD_PRO_3GEN_129": _sizes("2048x2732 2064x2752"),
    "IPAD_PRO_129": _sizes("2048x2732"),
    "IPAD_PRO_3GEN_11": _sizes("1488x2266 1640x2360 1668x2388 1668x2420"),
    "IPAD_105": _sizes("1668x2224"),
    "IPAD_97": _sizes("768x1024 1536x2048", "768x1004 1536x2008 1024x748 2048x1496"),
    "DESKTOP": _sizes(exactly="1280x800 1440x900 2560x1600 2880x1800"),
    "APPLE_TV": _sizes(exactly="1920x1080 3840x2160"),
    "APPLE_VISION_PRO": _sizes(exactly="3840x2160"),
    "WATCH_ULTRA": _sizes(exactly="410x502 422x514"),
    "WATCH_SERIES_10": _sizes(exactly="416x496"),
    "WATCH_SERIES_7": _sizes(exactly="396x484"),
    "WATCH_SERIES_4": _sizes(exactly="368x448"),
    "WATCH_SERIES_3": _sizes(exactly="312x390"),
}
# The Asset Library's group for each screen. Any other screen's is named after it.
PLACEMENT_GROUPS = {
    "IPHONE_67": "IPHONE_DYNAMIC_ISLAND_LARGE",
    "IPHONE_65": "IPHONE_FACE_ID_LARGE",
    "IPHONE_61": "IPHONE_DYNAMIC_ISLAND_MEDIUM",
    "IPHONE_58": "IPHONE_FACE_ID_MEDIUM",
    "IPHONE_55": "IPHONE_HOME_BUTTON_LARGE",
    "IPHONE_47": "IPHONE_HOME_BUTTON_MEDIUM",
    "IPHONE_40": "IPHONE_HOME_BUTTON_40",
    "IPHONE_35": "IPHONE_HOME_BUTTON_35",
    "IPAD_PRO_3GEN_129": "IPAD_13",
    "IPAD_PRO_129": "IPAD_129",
    "IPAD_PRO_3GEN_11": "IPAD_11",
    "DESKTOP": "MAC",
    "APPLE_TV": "TV",
    "APPLE_VISION_PRO": "VISION_PRO",
}
# Every other screen belongs to IOS.
SCREEN_PLATFORM = {"DESKTOP": "MAC_OS", "APPLE_TV": "TV_OS", "APPLE_VISION_PRO": "VISION_OS"}
PREVIEW_TYPES = tuple(screen for screen in SCREEN_SIZES if not screen.startswith("WATCH"))
DISPLAY_TYPES = (
    *(f"APP_{screen}" for screen in SCREEN_SIZES),
    *(f"IMESSAGE_APP_{screen}" for screen in SCREEN_SIZES if screen.startswith("IP") and screen != "IPHONE_35"),
)
