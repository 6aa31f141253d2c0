"""What the App Store's survey tells of the app itself, for another service that knows the app by Apple's id."""

from storeplan.api import WantOptions


class SurveyedAppOptions(WantOptions):
    id: str  # Apple's id of the app.
