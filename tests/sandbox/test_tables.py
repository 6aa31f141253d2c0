"""The sandbox's own tables say what the stores' specs say."""

import pytest

from storeplan_sandbox.apple.api import accepts_list, accepts_related
from storeplan_sandbox.apple.query import Accepts
from storeplan_sandbox.apple.rules import RULES
from storeplan_sandbox.apple.table import TYPES, WRITE_ONLY, wire_name
from storeplan_sandbox.play import table as play
from storeplan_sandbox.play.products.dispatch import handler_of
from storeplan_sandbox.play.releases import ReleaseHandlers
from support import spec, specs
from support.specs.apple import INLINE_LIKE
from support.specs.apple_newer import apple_spec

pytestmark = spec.needs_shared

# What the spec has and the table leaves out, since it concerns types that the sandbox does not hold.
LEFT_OUT = {
    "filter[reviewSubmissions.state]",
    "filter[reviewSubmissions.platform]",
    "exists[gameCenterEnabledVersions]",
}
# A new version could be handed localizations that exist already, but each of those has its version.
NOT_LINKABLE = {"appStoreVersionLocalizations"}
# The deprecated lists of purchases and tests, which are always empty here.
OLD_LISTS = ("/v1/apps/{id}/inAppPurchases", "/v1/appStoreVersions/{id}/appStoreVersionExperiments")
# Schemas whose name has a version that the type's paths do not give away.
TITLES = {
    "appPrices": "AppPriceV2",
    "appPricePoints": "AppPricePointV3",
    "preReleaseVersions": "PrereleaseVersion",
    "customerReviewResponses": "CustomerReviewResponseV1",
}


def resolved(schema):
    while "$ref" in schema:
        schema = apple_spec()["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    return schema


def base(name):
    return f"/{TYPES[name].version}/{wire_name(name)}"


def title(name):
    singular = name[0].upper() + wire_name(name)[1:].replace("ies", "ys")[:-1]
    return TITLES.get(name, singular + ("V2" if TYPES[name].version == "v2" else ""))


def resource(name, suffix=""):
    schema = apple_spec()["components"]["schemas"][INLINE_LIKE.get(title(name) + suffix, title(name) + suffix)]
    return (schema["properties"]["data"] if suffix.endswith("Request") else schema)["properties"]


def members(properties, section):
    return properties.get(section, {}).get("properties", {})


def test_every_type_has_rules():
    assert RULES.keys() == TYPES.keys()


@pytest.mark.parametrize("name", TYPES)
def test_operations(name):
    paths = apple_spec()["paths"]
    where = {
        "GET_COLLECTION": ("", "get"),
        "CREATE": ("", "post"),
        "GET_INSTANCE": ("/{id}", "get"),
        "UPDATE": ("/{id}", "patch"),
        "DELETE": ("/{id}", "delete"),
    }
    offered = {key for key, (tail, method) in where.items() if method in paths.get(base(name) + tail, {})}
    # The deprecated localizations can only be read.
    assert set(TYPES[name].operations) == (offered & {"GET_INSTANCE"} if TYPES[name].alias else offered)


@pytest.mark.parametrize("name", TYPES)
def test_attributes_and_relationships(name):
    kind, properties = TYPES[name], resource(name)
    assert kind.attrs.keys() - set(WRITE_ONLY) == members(properties, "attributes").keys()
    linked = {key: rel for key, rel in members(properties, "relationships").items() if "data" in rel["properties"]}
    assert kind.includable.keys() == linked.keys()
    for key, rel in kind.includable.items():
        data = linked[key]["properties"]["data"]
        assert rel.many == (data["type"] == "array"), key
        assert [wire_name(rel.target)] == data.get("items", data)["properties"]["type"]["enum"], key
    paths = apple_spec()["paths"]
    for key, rel in kind.rels.items():
        assert rel.routed == (f"{base(name)}/{{id}}/{key}" in paths), key
        if rel.routed and rel.target in TYPES:
            verbs = {verb.upper() for verb in paths.get(f"{base(name)}/{{id}}/relationships/{key}", ())}
            assert {*rel.verbs, *(["PATCH"] if rel.ordered else [])} == verbs - {"PARAMETERS"}, key


@pytest.mark.parametrize(
    ("name", "operation"),
    [(name, operation) for name in TYPES for operation in ("CREATE", "UPDATE") if operation in TYPES[name].operations],
)
def test_bodies(name, operation):
    kind, properties, letter = TYPES[name], resource(name, f"{operation.title()}Request"), operation[0].lower()
    for section, ours in (("attributes", kind.attrs), ("relationships", kind.rels)):
        theirs = members(properties, section).keys() - NOT_LINKABLE
        assert {key for key in ours if letter in ours[key].access.lower()} == theirs
        required = {key for key in ours if operation == "CREATE" and "C" in ours[key].access}
        assert required == set(properties.get(section, {}).get("required", ()))
    for key, schema in members(properties, "attributes").items():
        schema = resolved(schema)
        assert kind.attrs[key].kind == schema.get("format", schema["type"]), key
        assert sorted(kind.attrs[key].enum) == sorted(resolved(schema.get("items", schema)).get("enum", ())), key


@pytest.mark.parametrize("name", sorted({r.target for kind in TYPES.values() for r in kind.rels.values() if r.inline}))
def test_inline_bodies(name):
    kind, properties = TYPES[name], resource(name, "InlineCreate")
    for section, ours in (("attributes", kind.attrs), ("relationships", kind.rels)):
        assert {key for key in ours if "c" in ours[key].access.lower()} == members(properties, section).keys()


def reads():
    for name, kind in TYPES.items():
        if "GET_COLLECTION" in kind.operations:
            yield base(name), accepts_list(name)
        if "GET_INSTANCE" in kind.operations:
            yield f"{base(name)}/{{id}}", Accepts(name)
        for key, rel in kind.rels.items():
            path = f"{base(name)}/{{id}}/{key}"
            if rel.routed and (rel.target in TYPES or rel.csv) and path not in OLD_LISTS:
                yield path, accepts_related(rel, ids_only=False)
                if rel.verbs:
                    yield f"{base(name)}/{{id}}/relationships/{key}", accepts_related(rel, ids_only=True)


@pytest.mark.parametrize(("path", "accepts"), list(reads()), ids=[path for path, _ in reads()])
def test_query_parameters(path, accepts):
    theirs = {p["name"]: p["schema"] for p in apple_spec()["paths"][path]["get"].get("parameters", ())}
    ours = accepts.parameters()
    ours.pop("cursor", None)
    # The spec lists this one on only one of the two routes that can include keywords.
    ours.pop("fields[appKeywords]", None)
    assert ours.keys() == theirs.keys() - LEFT_OUT - {"fields[appKeywords]"}
    for name, allowed in ours.items():
        listed = set(theirs[name].get("items", {}).get("enum", ()))
        if name.startswith("limit"):
            assert theirs[name]["maximum"] == accepts.most(name)
        elif name.startswith("fields"):
            assert set(allowed) <= listed, name
        elif not name.startswith("exists"):
            assert set(allowed) == listed, name


@pytest.mark.parametrize("method", play.METHODS, ids=lambda method: method.id)
def test_play_methods(method):
    theirs = next(each for each in spec.play_methods() if each["id"] == f"androidpublisher.{method.id}")
    path = theirs["mediaUpload"]["protocols"]["simple"]["path"] if method.media else "/" + theirs["path"]
    path = path.replace("{+parent}", "applications/{packageName}/tracks/{track}")
    if method.media:
        upload = theirs["mediaUpload"]
        assert (list(method.media.accept), method.media.max_bytes) == (upload["accept"], int(upload["maxSize"]))
    assert (method.verb, method.template) == (theirs["httpMethod"], path)
    assert method.body == theirs.get("request", {}).get("$ref")
    assert {name: set(values or ()) for name, values in method.query.items() if name != "uploadType"} == {
        name: set(play.BOOLEAN if p["type"] == "boolean" else p.get("enum", ()))
        for name, p in theirs["parameters"].items()
        if p["location"] == "query"
    }
    assert hasattr(ReleaseHandlers, method.id.replace(".", "_")) or handler_of(method.id)


def test_play_bodies_and_images():
    document = spec.play_spec()
    for name, fields in play.BODIES.items():
        kinds = {key: value["type"] for key, value in document["schemas"][name]["properties"].items()}
        assert dict.fromkeys(fields, "string") == kinds
    upload = document["resources"]["edits"]["resources"]["images"]["methods"]["upload"]
    assert {*play.IMAGE_RULES, "appImageTypeUnspecified"} == set(upload["parameters"]["imageType"]["enum"])
    assert int(upload["mediaUpload"]["maxSize"]) == play.UPLOAD_MAX_BYTES
    assert play.COMMON_QUERY.keys() <= document["parameters"].keys()


EDIT = "/androidpublisher/v3/applications/a.b/edits/1"


def update(kind, **data):
    return "apple", "PATCH", f"/v1/{kind}/1", {}, {"data": {"type": kind, "id": "1", **data}}


@pytest.mark.parametrize(
    ("logged", "complaint"),
    [
        (("apple", "GET", "/v1/appInfos", {}, None), "no such operation"),
        (("apple", "GET", "/v1/apps", {"filter[x]": "1"}, None), "unknown parameter"),
        (("apple", "GET", "/v1/apps", {"limit": "201"}, None), "out of range"),
        (("apple", "GET", "/v1/apps", {"include": "appInfos,nope"}, None), "'nope'"),
        (("apple", "PATCH", "/v1/apps/1", {}, None), "body is missing"),
        (update("apps", attributes={"name": "x"}), "'name'"),
        (update("apps", attributes={"contentRightsDeclaration": "MAYBE"}), "MAYBE"),
        (update("apps", attributes={"contentRightsDeclaration": None}), None),
        (update("ageRatingDeclarations", attributes={"kidsAgeBand": None}), None),
        (update("appInfos", relationships={"primaryCategory": {"data": None}}), None),
        (("play", "POST", f"{EDIT}:publish", {}, None), "no such method"),
        (("play", "POST", f"{EDIT}:validate", {"changesNotSentForReview": "true"}, None), "unknown parameter"),
        (("play", "POST", f"{EDIT}:commit", {"changesNotSentForReview": "True"}, None), "cannot be"),
        (("play", "GET", f"{EDIT}/listings/en-US/promoGraphic", {}, None), "promoGraphic"),
        (("play", "PUT", f"{EDIT}/listings/en-US", {}, {"name": "x"}), "'name'"),
        (("play", "PUT", f"{EDIT}/tracks/wear:beta", {}, {"releases": [{"versionCodes": ["2"]}]}), None),
        (("play", "PUT", f"{EDIT}/tracks/beta", {}, {"releases": [{"versionCodes": [2]}]}), "versionCodes"),
        (("play", "POST", f"{EDIT}/bundles", {}, None), "under /upload"),
        (("play", "POST", f"/upload{EDIT}/bundles", {}, None), "uploadType"),
        (("play", "PUT", f"/upload{EDIT}/bundles", {"uploadType": "resumable"}, None), "upload_id"),
        (("play", "PUT", f"/upload{EDIT}/bundles", {"uploadType": "resumable", "upload_id": "1"}, None), None),
    ],
)
def test_the_spec_checker_finds_what_it_should(logged, complaint):
    found = specs.request_violations(dict(zip(("service", "method", "path", "query", "body"), logged, strict=True)))
    assert [complaint in line for line in found] == ([True] if complaint else [])
