import pytest

from storeplan.manifest.load import load
from storeplan.plugins import declare
from support.world import APP

TEXT = {"name": "Tide", "description": "Long"}
PRODUCT = {"type": "consumable", "price": "1.99 USD", "prices": {"IN": "99 INR"}}


def declared(world, app):
    world.write({"apple": {"bundle_id": APP}, "play": {"package": APP}, **app})
    manifest = load(world.folder)
    wants = [want for target in declare(manifest) for want in target.wants]
    manifest.found.raise_errors()
    written = ((want, name) for want in wants for name in want.fields if name not in want.implied)
    return {f"{want.address.removeprefix('tide/')} {name}" for want, name in written}


def listing(top=(), german=()):
    return {"listing": {"defaults": TEXT, "locales": {"de-DE": dict(german), "fr-FR": {}}, **dict(top)}}


def product(top=(), german=()):
    return {"products": {"coins": {**PRODUCT, "locales": {"de-DE": TEXT | dict(german)}, **dict(top)}}}


NAME = {"unmanaged": ["name"]}
APPLE_TEXT, PLAY_TEXT = "apple/product/coins/locale/de-DE", "play/product/coins/locale/de-DE"


@pytest.mark.parametrize(
    ("make", "top", "german", "handed"),
    [
        (listing, {"play": NAME}, {}, {"play/listing/de-DE name", "play/listing/fr-FR name"}),
        (listing, {}, NAME, {"apple/info/de-DE name", "play/listing/de-DE name"}),
        (listing, {}, {"apple": NAME}, {"apple/info/de-DE name"}),
        (listing, {"play": {"locales": {"de-DE": NAME}}}, {}, {"play/listing/de-DE name"}),
        (product, NAME, {}, {f"{APPLE_TEXT} name", f"{PLAY_TEXT} name"}),
        (product, {}, {"play": NAME}, {f"{PLAY_TEXT} name"}),
        (product, {"play": {"unmanaged": ["price"]}}, {}, {"play/product/coins/price prices"}),
        (product, {"apple": {"unmanaged": ["locales"]}}, {}, {f"{APPLE_TEXT} name", f"{APPLE_TEXT} description"}),
    ],
)
def test_a_field_is_handed_over_just_where_it_is_said(world, make, top, german, handed):
    assert declared(world, make()) ^ declared(world, make(top, german)) == handed
