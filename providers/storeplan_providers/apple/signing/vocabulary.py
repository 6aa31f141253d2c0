"""Apple's words for the manifest's."""

import re
from typing import NamedTuple

RENEW_DAYS = 30

CERTIFICATES = {
    "distribution": "DISTRIBUTION",
    "development": "DEVELOPMENT",
    "mac_installer": "MAC_INSTALLER_DISTRIBUTION",
}


class ProfilePurpose(NamedTuple):
    suffix: str
    certificate: str
    has_devices: bool


PURPOSES = {
    "app_store": ProfilePurpose("APP_STORE", "distribution", False),
    "ad_hoc": ProfilePurpose("APP_ADHOC", "distribution", True),
    "development": ProfilePurpose("APP_DEVELOPMENT", "development", True),
}
# A visionOS app is signed with an iOS profile.
FAMILIES = {"ios": "ios", "visionos": "ios", "macos": "macos", "tvos": "tvos"}
_PREFIXES = {"ios": "IOS", "macos": "MAC", "tvos": "TVOS"}

_NAMED_ALIKE = (
    "access_wifi_information app_groups apple_pay associated_domains autofill_credential_provider classkit "
    "coremedia_hls_low_latency data_protection game_center healthkit homekit hot_spot icloud in_app_purchase "
    "inter_app_audio maps multipath network_custom_protocol network_extensions nfc_tag_reading personal_vpn "
    "push_notifications sirikit system_extension_install user_management wallet wireless_accessory_configuration"
)
CAPABILITIES = {name: name.upper() for name in _NAMED_ALIKE.split()} | {"sign_in_with_apple": "APPLE_ID_AUTH"}
# Capabilities that need a setting: its key, and the option for each value of the manifest's.
SETTINGS: dict[str, tuple[str, dict[str | bool, str]]] = {
    "icloud": ("ICLOUD_VERSION", {True: "XCODE_6"}),
    "sign_in_with_apple": ("APPLE_ID_AUTH_APP_CONSENT", {True: "PRIMARY_APP_CONSENT"}),
    "data_protection": (
        "DATA_PROTECTION_PERMISSION_LEVEL",
        {
            "complete": "COMPLETE_PROTECTION",
            "unless_open": "PROTECTED_UNLESS_OPEN",
            "until_first_unlock": "PROTECTED_UNTIL_FIRST_USER_AUTH",
        },
    ),
}

# The one value that a certificate or a profile is declared to have. Any other says what is wrong with it.
VALID = "valid"


def default_name(identifier: str) -> str:
    """Apple refuses punctuation in a bundle id's name."""
    return re.sub(r"[^A-Za-z0-9]+", " ", identifier)


def profile_type(family: str, purpose: str) -> str:
    return f"{_PREFIXES[family]}_{PURPOSES[purpose].suffix}"


def serial(written: object) -> str:
    """Tools differ in case, colons and leading zeros."""
    return str(written).replace(":", "").upper().lstrip("0")
