"""From an app's `signing` block to what it wants of its team."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from storeplan.api import Declared, Json, Map, Origin, Want, WantOptions
from storeplan_providers.apple.signing.options import (
    BundleOptions,
    CertificateOptions,
    DeviceOptions,
    ProfileOptions,
    RevocationOptions,
)
from storeplan_providers.apple.signing.vocabulary import FAMILIES, PURPOSES, RENEW_DAYS, VALID, serial
from storeplan_providers.model.apps import App

# The first want at each account and address below the app. Later apps of that account have to agree with it.
SharedWants = dict[tuple[str, str], Want]


def wants(app: App, platforms: list[str], shared: SharedWants) -> Iterator[Want]:
    for want in _Signing(app, app.store_block.child("signing"), platforms).wants():
        path = want.address.partition("/")[2]
        first = shared.setdefault((app.store_block.get("account", ""), path), want)
        if (first.values, first.options) != (want.values, want.options):
            # Each apply would undo the other app's.
            message = f"This differs from {first.origin}, and the two apps share it with their whole team."
            remedy = "Make the two agree. If the apps are in different teams, give each its `account`."
            app.found.error("apps-disagree", message, want.origin, remedy)
        yield want


class _Signing:
    def __init__(self, app: App, block: Map, platforms: list[str]) -> None:
        self._app, self._block = app, block
        self._families = list(dict.fromkeys(FAMILIES[each] for each in platforms))
        self._renew_days = block.get("renew_days", RENEW_DAYS)
        self._revoked = sorted({serial(each) for each, _ in block.listed("revoke")})
        self._devices: dict[str, list[str]] = {}  # By family.
        self._needed: dict[str, Origin] = {}  # The certificates that profiles ask for.

    def wants(self) -> Iterator[Want]:
        block, identifier = self._block, self._app.store_block.get("bundle_id", "")
        yield from self._device_wants()
        yield from self._bundle(identifier, block, self._app.store_block.at["signing"])
        extensions = block.child("extensions")
        for name in extensions:
            if name.casefold() == identifier.casefold():
                remedy = "Write its keys directly under `signing`."
                self._app.found.error("bad-value", f"{name} is the app itself.", extensions.at[name], remedy)
            else:
                yield from self._bundle(name, extensions.child(name), extensions.at[name])
        if self._revoked:
            yield self._want(
                "revocation",
                "revoke",
                block.at["revoke"],
                {"certificates": []},
                {},
                RevocationOptions(revoked=self._revoked),
            )
        certificates = block.child("certificates")
        for name, origin in (self._needed | {name: certificates.at[name] for name in certificates}).items():
            yield self._certificate(name, certificates.child(name), origin)

    def _device_wants(self) -> Iterator[Want]:
        devices, seen = self._block.child("devices"), set()
        for written, value in devices.items():
            udid, origin = written.upper(), devices.at[written]
            if udid in seen:
                self._app.found.error("bad-value", f"The device {udid} is listed twice.", origin, "Remove one.")
                continue
            seen.add(udid)
            device = value if isinstance(value, Map) else {"name": value}
            family = FAMILIES[device.get("platform", "ios")]
            if device.get("enabled", True):
                self._devices.setdefault(family, []).append(udid)
            values = {name: value for name, value in device.items() if name != "platform"}
            yield self._want(
                "device",
                f"device/{udid}",
                origin,
                values,
                {"udid": udid},
                DeviceOptions(written=written, family=family),
            )

    def _bundle(self, identifier: str, block: Map, origin: Origin) -> Iterator[Want]:
        path, key = f"bundle/{identifier}", {"identifier": identifier}
        want = self._want("bundle_id", path, origin, {}, key, BundleOptions(mac_only=self._families == ["macos"]))
        yield replace(want, fields=self._app.values([block], ["name"]))
        if capabilities := block.child("capabilities"):
            want = self._want("capabilities", f"capabilities/{identifier}", block.at["capabilities"], {}, key)
            yield replace(want, fields=self._app.values([capabilities], capabilities))
        # An extension that lists no profiles gets the app's.
        listing_profiles = block if "profiles" in block else self._block
        for purpose, at in dict(listing_profiles.listed("profiles")).items():
            yield from self._profiles(identifier, purpose, at)

    def _profiles(self, identifier: str, purpose: str, origin: Origin) -> Iterator[Want]:
        families = [each for each in self._families if (each, purpose) != ("macos", "ad_hoc")]
        if not families:
            self._app.found.error("bad-value", "macOS has no ad hoc profiles.", origin, "Use `development`.")
        for family in families:
            devices = sorted(self._devices.get(family, ())) if PURPOSES[purpose].has_devices else []
            if PURPOSES[purpose].has_devices and not devices:
                message = f"A profile for `{purpose}` needs a device, and none is listed for {family}."
                remedy = f"Add `devices: {{UDID: {{name: NAME, platform: {family}}}}}` under `signing`."
                self._app.found.error("no-devices", message, origin, remedy)
            self._needed.setdefault(PURPOSES[purpose].certificate, origin)
            yield self._want(
                "profile",
                f"profile/{identifier}/{family}/{purpose}",
                origin,
                {"profile": VALID},
                {"identifier": identifier, "family": family, "purpose": purpose},
                ProfileOptions(devices=devices, renew_days=self._renew_days),
            )

    def _certificate(self, name: str, block: Map, origin: Origin) -> Want:
        pinned = serial(block["serial"]) if "serial" in block else None
        if pinned in self._revoked:
            message = f"The certificate {pinned} is also listed under `revoke`."
            self._app.found.error("bad-value", message, block.at["serial"], "Remove one of the two.")
        options = CertificateOptions(
            variable=block.child("key").get("env"),
            serial=pinned,
            ignored=sorted({serial(each) for each, _ in block.listed("ignore")}),
            revoked=self._revoked,
            renew_days=self._renew_days,
        )
        return self._want("certificate", f"certificate/{name}", origin, {"certificate": VALID}, {"type": name}, options)

    def _want(
        self,
        kind: str,
        path: str,
        at: Origin,
        values: Mapping[str, Json],
        key: dict[str, str],
        options: WantOptions | None = None,
    ) -> Want:
        fields = {name: Declared(value, at) for name, value in values.items()}
        return self._app.want(kind, f"signing/{path}", fields, key, at).with_options(options or WantOptions())
