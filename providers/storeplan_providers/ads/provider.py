"""Apple Ads' entry point."""

from collections.abc import Mapping, Sequence
from typing import Any

from storeplan.api import Assumptions, Json, Kind, Manifest, Provider, Reader, Service, Target, View, Vocabulary


class AppleAds(Provider):
    def declare(self, manifest: Manifest) -> list[Target]:
        if not any("ads" in app for app in manifest.tree.child("apps").values()):
            return []
        from storeplan_providers.ads.declared import declare

        return declare(manifest)

    def identify(self, manifest: Manifest) -> list[Target]:
        """None. Apple Ads has no part in a release, so commands such as `halt` must not need its key."""
        return []

    def rehearsal(self, target: Target) -> list[tuple[str, Json]]:
        if not target.wants:
            return []
        from storeplan_providers.ads.options import AdsOptions
        from storeplan_providers.ads.spending import number

        bids = [number(want.values["bid"]) for want in target.wants if want.kind == "ads.ad_group"]
        arguments = {
            "bundle_id": target.identifier,
            "currency": target.wants[0].options_as(AdsOptions)["currency"],
            "names": [list(want.key.values()) for want in target.wants],
            "least_budget": str(max(bids, default=0)),
        }
        return [("advertise", arguments)]

    def assumptions(self) -> Assumptions:
        status = Vocabulary("state", r"result\[\].status", ("ENABLED", "PAUSED"))
        return Assumptions([status, Vocabulary("value", "matchType", ("EXACT", "BROAD"))])

    def kinds(self) -> Sequence[Kind[Any]]:
        from storeplan_providers.ads.kinds import KINDS

        return KINDS

    def service(self, target: Target, environ: Mapping[str, str], writing: bool) -> Service:
        from storeplan_providers.ads.service import AdsApi

        return AdsApi(environ, target.account)

    def view(self, target: Target, reader: Reader) -> View:
        from storeplan_providers.ads.view import AdsView

        return AdsView(target, reader)


PROVIDER = AppleAds()
