"""An age rating question or a display type that Apple has added since its clients were written."""

from dataclasses import replace

from storeplan_sandbox.apple import values
from storeplan_sandbox.apple.schema import Attr, Type
from storeplan_sandbox.apple.table import TYPES
from storeplan_sandbox.settings import Settings


def type_named(name: str, settings: Settings) -> Type:
    """The table's row, with what the settings add to it."""
    kind, screen = TYPES[name], settings.added_display_type
    if name == "ageRatingDeclarations" and settings.added_age_question:
        added = {settings.added_age_question: Attr("u", "boolean")}
    elif name == "appScreenshotSets" and screen:
        added = {"screenshotDisplayType": Attr("C", enum=(*values.DISPLAY_TYPES, screen))}
    elif name == "appPreviewSets" and screen:
        added = {"previewType": Attr("C", enum=(*values.PREVIEW_TYPES, screen.removeprefix("APP_")))}
    else:
        return kind
    return replace(kind, attrs={**kind.attrs, **added})


def required_questions(settings: Settings) -> tuple[str, ...]:
    return (*values.REQUIRED_QUESTIONS, *filter(None, [settings.added_age_question]))
