from convergence.scenarios import Scenario
from support.editing import put
from support.sandbox_growth import apple_growth
from support.world import APP

CONTACT = {"first_name": "Ada", "last_name": "Example", "phone": "+1 555 0100", "email": "review@example.com"}


def write(world, edition, territories=("US",), **app):
    put(world, "rights.pdf", f"%PDF-1.7 edition {edition}")
    agreement = {"text": f"Terms\n\nEdition {edition}.", "territories": territories}
    apple = {"bundle_id": APP, "review": CONTACT, "review_attachment": "rights.pdf", "license_agreement": agreement}
    world.write({"version": "1.1", "apple": apple} | app)


def first_push(world):
    write(world, 1, ["US", "DE"])


def changed(world):
    first_push(world)
    world.apply().expect(0)
    write(world, 2, {"except": ["CN"]})


def truth(store):
    told = apple_growth(store, APP)
    return {name: told[name] for name in ("endUserLicenseAgreement", "reviewAttachments")}


KINDS = ("apple.license_agreement", "apple.review_attachment")
SCENARIOS = [Scenario("plain", KINDS, first_push, truth), Scenario("plain-changed", KINDS, changed, truth)]
