"""What Apple shows for the price schedule and the availability of an app that has never had them."""

from storeplan_sandbox.apple import errors
from storeplan_sandbox.apple.store import AppleStore, Row

TYPE_BEHIND = {"appPriceSchedule": "appPriceSchedules", "appAvailabilityV2": "appAvailabilities"}


def of_app(store: AppleStore, type_name: str, app_id: str) -> Row | None:
    """A row that carries the app's id and is stored nowhere."""
    if app_id not in store.rows["apps"]:
        return None
    if type_name == "appPriceSchedules":
        return Row(type_name, {}, {"app": app_id, "baseTerritory": "USA"}, app_id, hidden={"placeholder": True})
    if type_name == "appAvailabilities" and store.settings.unset_app_availability == "placeholder":
        return Row(type_name, {}, {"app": app_id}, app_id, hidden={"placeholder": True})
    return None


def check_real(row: Row) -> None:
    """Apple answers 404 for the lists of a placeholder, and names the type as 'null'."""
    if row.hidden.get("placeholder"):
        raise errors.error(404, "NOT_FOUND", f"There is no resource of type 'null' with id '{row.id}'")
