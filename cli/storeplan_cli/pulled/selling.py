"""Hands what was pulled from Google Play and RevenueCat to the list of products."""

from storeplan.api import PulledApp
from storeplan_cli.pulled import play_products
from storeplan_cli.pulled.revenuecat_products import Paywalls
from storeplan_providers.model.selling.pulling import PulledProducts
from storeplan_providers.model.stores import PLAY, STORES


def add_selling(app: PulledApp) -> None:
    identifiers = {each.store: each.identifier for each in app.targets if each.store in STORES}
    for target in app.targets:
        if target.store == PLAY.key:
            app.joint(PulledProducts).add(target, play_products.fragment(list(app.pulled)))
        elif target.store == "revenuecat":
            app.joint(PulledProducts).add_paywalls(target, Paywalls(app.pulled, identifiers))
