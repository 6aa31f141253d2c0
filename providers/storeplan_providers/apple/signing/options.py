"""What the wants of signing carry besides their fields."""

from storeplan.api import WantOptions


class BundleOptions(WantOptions):
    mac_only: bool  # The app has no platform but macOS.


class DeviceOptions(WantOptions):
    written: str  # The UDID as the manifest spells it. The want's key has it in capitals.
    family: str


class RevocationOptions(WantOptions):
    revoked: list[str]  # The serial numbers under `revoke`.


class CertificateOptions(WantOptions):
    variable: str | None  # The environment variable that holds the private key.
    serial: str | None  # Use this very certificate, even without its key.
    ignored: list[str]  # The serial numbers of certificates that are not ours.
    revoked: list[str]
    renew_days: int


class ProfileOptions(WantOptions):
    devices: list[str]  # Their UDIDs.
    renew_days: int
