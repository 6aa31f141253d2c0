"""Bundle ids, capabilities, devices, certificates and profiles."""

import base64
import re
import secrets
import uuid
from collections.abc import Iterable
from datetime import UTC, datetime

from storeplan_sandbox.apple import authority, errors
from storeplan_sandbox.apple.documents import Change
from storeplan_sandbox.apple.rules.base import Members, Rules
from storeplan_sandbox.apple.signing_table import CAPABILITY_SETTINGS, ISSUED
from storeplan_sandbox.apple.store import AppleStore, Row
from storeplan_sandbox.wire import Call, Json

_IDENTIFIER = re.compile(r"([A-Za-z0-9-]+\.)*([A-Za-z0-9-]+|\*)")
_UDID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{8}-[0-9a-f]{16}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def portal_id() -> str:
    return secrets.token_hex(5).upper()


def _now(store: AppleStore) -> datetime:
    return datetime.fromtimestamp(int(store.conditions.now()), UTC)


def expired(store: AppleStore, row: Row) -> bool:
    return datetime.fromisoformat(row["expirationDate"]) <= _now(store)


def _invalidate(profiles: Iterable[Row]) -> None:
    for profile in profiles:
        profile.attrs["profileState"] = "INVALID"


def _invalidate_users(store: AppleStore, row: Row) -> None:
    _invalidate(profile for profile in store.rows["profiles"].values() if row.id in profile.hidden[row.type])


def tick(store: AppleStore) -> None:
    if store.settings.expired_profiles_turn_invalid:
        _invalidate(profile for profile in store.rows["profiles"].values() if expired(store, profile))


def register(store: AppleStore, row: Row) -> Row:
    row.id = portal_id()
    row.attrs |= {"platform": "UNIVERSAL", "seedId": authority.TEAM_ID}
    return store.add(row)


class BundleIds(Rules):
    def create(self, store: AppleStore, row: Row) -> None:
        name = row["identifier"]
        if not _IDENTIFIER.fullmatch(name):
            raise errors.invalid("identifier", f"'{name}' is not a valid identifier.")
        if any(other["identifier"].lower() == name.lower() for other in store.rows["bundleIds"].values()):
            raise errors.invalid("identifier", f"An App ID with Identifier '{name}' is not available.")
        register(store, row)

    def delete(self, store: AppleStore, row: Row) -> None:
        if "app" in row.links:
            raise errors.state("The App ID is in use by the App Store, so it cannot be removed.")
        store.remove(row)


def _check_settings(capability: str, settings: list[object] | None) -> None:
    for setting in settings or ():
        match setting:
            case {"key": str(key), "options": list(options)} if key in CAPABILITY_SETTINGS:
                owner, known = CAPABILITY_SETTINGS[key]
                if owner == capability and all(isinstance(each, dict) and each.get("key") in known for each in options):
                    continue
        raise errors.invalid("settings", f"The settings are not valid for {capability}.")


class Capabilities(Rules):
    def arrive(self, store: AppleStore, row: Row, call: Call) -> None:
        # Of two overlapping writes to one bundle id, Apple loses the second. This request has been on its way for as
        # long as the latency, so it overlaps any write that landed in that time.
        waited = 0 if call.console else store.settings.latency_ms / 1000
        row.hidden["lost"] = store.conditions.now() - waited < store.one(row, "bundleId").hidden.get("written", 0)

    def create(self, store: AppleStore, row: Row) -> None:
        _check_settings(row["capabilityType"], row["settings"])
        row.id = f"{row.links['bundleId']}_{row['capabilityType']}"
        if row.hidden.pop("lost"):
            return
        store.one(row, "bundleId").hidden["written"] = store.conditions.now()
        if old := store.find(row.type, row.id):
            self.update(store, old, Change(row.attrs, {}))
        else:
            self._changed(store, store.add(row))

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        if change.attrs.get("capabilityType", row["capabilityType"]) != row["capabilityType"]:
            raise errors.invalid("capabilityType", "The type of a capability cannot be changed.")
        _check_settings(row["capabilityType"], change.attrs.get("settings"))
        if change.attrs.get("settings", row["settings"]) != row["settings"]:
            self._changed(store, row)
        super().update(store, row, change)

    def delete(self, store: AppleStore, row: Row) -> None:
        self._changed(store, row)
        store.remove(row)

    def _changed(self, store: AppleStore, row: Row) -> None:
        if store.settings.capabilities_invalidate_profiles:
            _invalidate(store.related(store.one(row, "bundleId"), "profiles"))


class Devices(Rules):
    def create(self, store: AppleStore, row: Row) -> None:
        udid, others = row["udid"], store.rows["devices"].values()
        family = "MAC" if row["platform"] == "MAC_OS" else "IPHONE"
        if not _UDID.fullmatch(udid):
            raise errors.invalid("udid", f"An invalid value '{udid}' was provided for the parameter 'deviceNumber'.")
        if any(other["udid"].lower() == udid.lower() for other in others):
            raise errors.invalid("udid", f"A device with number '{udid}' already exists on this team.")
        # A disabled device keeps its slot.
        if sum(other["deviceClass"] == family for other in others) >= store.settings.device_limit:
            raise errors.state("Your development team has reached the maximum number of registered devices.")
        row.id = portal_id()
        row.attrs |= {"status": "ENABLED", "deviceClass": family, "addedDate": authority.stamp(_now(store))}
        store.add(row)

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        super().update(store, row, change.without_nulls())
        if row["status"] == "DISABLED":
            _invalidate_users(store, row)


class _Expiring(Rules):
    def show(self, store: AppleStore, row: Row, call: Call) -> Json:
        return row.attrs if store.settings.signing_shows_expiry else row.attrs | {"expirationDate": None}


class Certificates(_Expiring):
    def create(self, store: AppleStore, row: Row) -> None:
        kind = row["certificateType"]
        if kind not in ISSUED:
            raise errors.usual(403)
        key = authority.requested_key(row.attrs.pop("csrContent"))
        current = [each for each in store.rows[row.type].values() if not expired(store, each)]
        alike = sum(each["certificateType"] == kind for each in current)
        if "DISTRIBUTION" in kind and alike >= store.settings.distribution_certificate_limit:
            detail = "You already have a current Distribution certificate or a pending certificate request."
            raise errors.error(409, "ENTITY_ERROR", detail)
        title, platform = ISSUED[kind]
        row.id = portal_id()
        row.attrs |= authority.issue(store, title, key) | {"platform": platform}
        store.add(row)

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        raise errors.state("Only a payment processing certificate can be activated.")

    def delete(self, store: AppleStore, row: Row) -> None:
        _invalidate_users(store, row)
        # A row of no API type, so that the truth can tell how many were revoked.
        store.add(Row("revocations", {"certificateType": row["certificateType"]}, id=row.id))
        store.remove(row)


class Profiles(_Expiring):
    def create_with(self, store: AppleStore, row: Row, members: Members) -> None:
        system, _, use = row["profileType"].partition("_APP_")
        certificates, devices = members["certificates"], members.get("devices", [])
        row.attrs["platform"] = "MAC_OS" if system.startswith("MAC") else "IOS"
        if any(other["name"] == row["name"] for other in store.rows["profiles"].values()):
            detail = f"Multiple profiles found with the name '{row['name']}'. Please remove the duplicate profiles."
            raise errors.error(409, "ENTITY_ERROR", detail)
        self._check_members(store, row, use, certificates, devices)
        now = _now(store)
        end = now + authority.LIFE
        if store.settings.profiles_end_with_certificates:
            end = min(end, max(datetime.fromisoformat(each["expirationDate"]) for each in certificates))
        row.id = portal_id()
        row.hidden = {"certificates": [each.id for each in certificates], "devices": [each.id for each in devices]}
        row.attrs |= {
            "profileState": "ACTIVE",
            "uuid": str(uuid.uuid4()),
            "createdDate": authority.stamp(now),
            "expirationDate": authority.stamp(end),
        }
        row.attrs["profileContent"] = authority.signed(store, _plist(store, row, now, end))
        store.add(row)

    def _check_members(
        self, store: AppleStore, row: Row, use: str, certificates: list[Row], devices: list[Row]
    ) -> None:
        if use in ("INHOUSE", "DIRECT"):
            raise errors.usual(403)
        purpose = "DEVELOPMENT" if use == "DEVELOPMENT" else "DISTRIBUTION"
        fitting = (purpose, f"MAC_APP_{purpose}" if row["platform"] == "MAC_OS" else f"IOS_{purpose}")
        if not certificates or any(
            each["certificateType"] not in fitting or expired(store, each) for each in certificates
        ):
            detail = f"There are no current certificates on this team compatible with {row['profileType']} profiles."
            raise errors.invalid_link("certificates", detail)
        if purpose == "DISTRIBUTION" and len(certificates) > 1:
            raise errors.invalid_link("certificates", "A distribution profile takes one certificate.")
        needs_devices = use != "STORE"
        if needs_devices != bool(devices):
            raise errors.invalid_link("devices", "Development and ad hoc profiles need devices, and others take none.")
        if any(
            each["status"] != "ENABLED" or each["platform"] not in (row["platform"], "UNIVERSAL") for each in devices
        ):
            raise errors.invalid_link("devices", "There are no current devices on this team matching the device IDs.")


def _plist(store: AppleStore, profile: Row, start: datetime, end: datetime) -> Json:
    bundle, team = store.one(profile, "bundleId"), authority.TEAM_ID
    certificates, devices = store.related(profile, "certificates"), store.related(profile, "devices")
    plist = {
        "AppIDName": bundle["name"],
        "ApplicationIdentifierPrefix": [team],
        "CreationDate": start.replace(tzinfo=None),
        "DeveloperCertificates": [base64.b64decode(each["certificateContent"]) for each in certificates],
        "Entitlements": {
            "application-identifier": f"{team}.{bundle['identifier']}",
            "com.apple.developer.team-identifier": team,
            "get-task-allow": profile["profileType"].endswith("DEVELOPMENT"),
        },
        "ExpirationDate": end.replace(tzinfo=None),
        "Name": re.sub(r"[\x00-\x1f]", " ", profile["name"]),
        "Platform": [{"IOS": "iOS", "TVOS": "tvOS", "MAC": "OSX"}[profile["profileType"].partition("_")[0]]],
        "TeamIdentifier": [team],
        "TeamName": authority.TEAM_NAME,
        "TimeToLive": (end - start).days,
        "UUID": profile["uuid"],
        "Version": 1,
    }
    return plist | ({"ProvisionedDevices": [each["udid"] for each in devices]} if devices else {})
