"""What TestFlight's wants carry besides their fields."""

from typing import NotRequired

from storeplan.api import WantOptions


class TesterOptions(WantOptions):
    """The keys are Apple's attributes. They are no fields, so that no plan shows them."""

    email: str
    firstName: str
    lastName: str


class OtherTestersOptions(WantOptions):
    kept: list[str]  # The addresses of the listed testers, in lower case.


class ExpiryOptions(WantOptions):
    older: NotRequired[bool]  # It expires the builds before the release's own, and not that one.
