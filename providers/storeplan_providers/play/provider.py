"""Google Play's entry point."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

from storeplan.api import Assumptions, Kind, Manifest, Provider, Reader, Service, Target, View
from storeplan_providers.model.identities import identities
from storeplan_providers.model.replies import with_replies
from storeplan_providers.model.stores import PLAY
from storeplan_providers.play.declared import declare, with_sales


class Play(Provider):
    def declare(self, manifest: Manifest) -> list[Target]:
        return with_replies(manifest, declare(manifest))

    def identify(self, manifest: Manifest) -> list[Target]:
        return identities(manifest, PLAY)

    def for_status(self, manifest: Manifest, target: Target) -> Target:
        return with_sales(manifest, target)

    def app_in(self, path: str) -> str:
        named = path.partition("/applications/")[2].removeprefix("internalappsharing/").partition("/")[0]
        return named if PLAY.id_form.fullmatch(named) else ""

    def assumptions(self) -> Assumptions:
        from storeplan_providers.play.assumptions import ASSUMPTIONS

        return ASSUMPTIONS

    def kinds(self) -> Iterator[Kind[Any]]:
        for module in ("listing", "images", "products.kinds", "release.kinds", "replies"):
            yield from import_module(f"{__package__}.{module}").KINDS

    def service(self, target: Target, environ: Mapping[str, str], writing: bool) -> Service:
        from storeplan_providers.play.service import GooglePlay

        return GooglePlay(environ, target.account, writing)

    def view(self, target: Target, reader: Reader) -> View:
        from storeplan_providers.play.view import PlayView

        return PlayView(target, reader)


PROVIDER = Play()
