"""The kinds of TestFlight."""

from storeplan_providers.apple.testflight.builds import Distribution, WhatToTest
from storeplan_providers.apple.testflight.groups import BetaDetails, BetaGroup, BetaInfo
from storeplan_providers.apple.testflight.review import BetaReview, Expiry
from storeplan_providers.apple.testflight.testers import OtherTesters, Tester

KINDS = (
    BetaGroup(),
    Tester(),
    OtherTesters(),
    BetaInfo(),
    BetaDetails(),
    WhatToTest(),
    Distribution(),
    BetaReview(),
    Expiry(),
)
