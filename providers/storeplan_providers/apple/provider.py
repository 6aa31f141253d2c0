"""The App Store's entry point."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

from storeplan.api import Assumptions, Kind, Manifest, Provider, Reader, Service, Target, View
from storeplan_providers.apple.declared import declare
from storeplan_providers.model.identities import identities
from storeplan_providers.model.replies import with_replies
from storeplan_providers.model.stores import APPLE

# A run imports these only as far as the last kind that it needs.
_KINDS = (
    "app_info",
    "age_rating",
    "listing",
    "media",
    "products.kinds",
    "release.kinds",
    "testflight.kinds",
    "signing.kinds",
    "replies",
    "marketing.kinds",
    "settings.kinds",
)


class Apple(Provider):
    def declare(self, manifest: Manifest) -> list[Target]:
        return with_replies(manifest, declare(manifest))

    def identify(self, manifest: Manifest) -> list[Target]:
        return identities(manifest, APPLE)

    def unpublished(self, target: Target) -> bool:
        return any(want.options.get("everywhere") for want in target.wants if want.kind == "apple.pre_order")

    def assumptions(self) -> Assumptions:
        from storeplan_providers.apple.assumptions import assumptions

        return assumptions(self.kinds())

    def kinds(self) -> Iterator[Kind[Any]]:
        for module in _KINDS:
            yield from import_module(f"{__package__}.{module}").KINDS

    def service(self, target: Target, environ: Mapping[str, str], writing: bool) -> Service:
        from storeplan_providers.apple.service import AppStoreConnect

        return AppStoreConnect(environ, target.account)

    def view(self, target: Target, reader: Reader) -> View:
        from storeplan_providers.apple.view import AppleView

        return AppleView(target, reader)


PROVIDER = Apple()
