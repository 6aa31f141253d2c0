"""The table's rows for small types. One that hangs off the app and has no rules of its own needs no other entry."""

from storeplan_sandbox.apple.schema import ALL_OPERATIONS, ASSET, Attr, Rel, Type, parent

# The console's `describe` shows what each of these leads to.
PLAIN_APP_RELS = {
    "endUserLicenseAgreement": Rel("endUserLicenseAgreements", via="app", includes=False),
}
PLAIN_TYPES = {
    "endUserLicenseAgreements": Type(
        ALL_OPERATIONS,
        {"agreementText": Attr("Cu")},
        {"app": parent("apps"), "territories": Rel("territories", "Cu", many=True, held=True, includes=False)},
    ),
    "appStoreReviewAttachments": Type(ALL_OPERATIONS, ASSET, {"appStoreReviewDetail": parent("appStoreReviewDetails")}),
}
