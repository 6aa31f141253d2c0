"""For the modules beside this one, until they have become arrangers."""

from storeplan.api import Values as Block
from storeplan_providers.model.pulled_listing import joined_locales

__all__ = ["Block", "joined_locales"]
