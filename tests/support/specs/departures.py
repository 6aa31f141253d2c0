"""Every place where traffic may differ from the stores' API descriptions, with the fact behind it.

`tests/evidence/test_specs.py` takes each one away in turn, and fails unless real traffic then breaks the spec.
"""

DEPARTURES = {
    "apple.cursor": "Clients must follow `links.next` unchanged. It carries a `cursor`, which no operation lists.",
    "apple.null-attribute": "Apple answers null for an unset attribute, such as a checksum that is still to come.",
    "apple.null-data": 'Clients have seen `{"data": null}` for an absent to-one relationship.',
    "apple.clear-link": 'A category or a build is taken away with `{"data": null}`, as fastlane does it.',
    "apple.win-back-price": "The spec omits the territory and price point of this inline price. Clients send them.",
    "apple.included-test": "`included` has only version 1 of a page test, while `fields` offers version 2.",
    "apple.csr": "codemagic-cli-tools cannot read a certificate that lacks `csrContent`. The spec has it in requests.",
    "apple.age-rating": "Version 4.6.1 has two more questions, two more Korean overrides and the Korean rating number.",
    "apple.placements": "Version 4.5.1 has the Asset Library. A file that is placed there shows in no set.",
    "apple.iphone-duo": "Live clients make sets for the iPhone Duo, although no published list of types has it.",
    "apple.price-tiers": "Version 4.6.1 lets a subscription's price have volume tiers.",
    "apple.price-preview": "Version 4.6.1 previews a change of a subscription's price.",
    "play.errors": "The discovery document describes no errors. They are held to Google's common envelope.",
    "play.resumable": "The document names the resumable protocol, but not its PUT, `upload_id` or empty answers.",
    "play.masked": "An update leaves out the required lists that its `updateMask` does not name, as other clients' do.",
    "play.no-content": "A list with nothing in it may come as an empty 204. This is unverified.",
    "revenuecat.last-page": "The schema requires `next_page`, and its description says that the last page has none.",
}
ALL = frozenset(DEPARTURES)
