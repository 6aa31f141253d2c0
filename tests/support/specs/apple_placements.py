"""The part of the Asset Library (4.5.1) that we read, written in the form of Apple's description."""

_SCHEMAS = "#/components/schemas/"
_PLACEMENTS = "appAssetLibraryPlacements"
_PARENTS = {
    "appStoreVersionLocalizations": "AppStoreVersionLocalization",
    "appCustomProductPageLocalizations": "AppCustomProductPageLocalization",
    "appStoreVersionExperimentTreatmentLocalizations": "AppStoreVersionExperimentTreatmentLocalization",
    "appEventLocalizations": "AppEventLocalization",
}
_TEXT = {"type": "string"}
_FILE = {"fileName": _TEXT, "fileSize": {"type": "integer"}, "state": _TEXT}
_ATTRIBUTES = {
    _PLACEMENTS: dict.fromkeys(("placementType", "placementGroup", "mediaType", "state"), _TEXT),
    "appAssetLibraryImages": _FILE | {"imageAsset": {"$ref": f"{_SCHEMAS}ImageAsset"}},
    "appAssetLibraryVideos": _FILE | {"videoAsset": _TEXT, "previewFrameTimeCode": _TEXT},
}
_FILES = {"image": "appAssetLibraryImages", "video": "appAssetLibraryVideos"}


def _ref(name):
    return {"$ref": _SCHEMAS + name}


def _title(type_name):
    return "A" + type_name[1:-1]


def _object(**properties):
    return {"type": "object", "properties": properties}


def _array(items):
    return {"type": "array", "items": items}


def _identity(type_name):
    return {"type": {"type": "string", "enum": [type_name]}, "id": _TEXT}


def _choice(name, values):
    return {"name": name, "schema": _array({"type": "string", "enum": list(values)})}


def _limit(name, most):
    return {"name": name, "schema": {"type": "integer", "maximum": most}}


def _fields(type_name):
    links = _FILES if type_name == _PLACEMENTS else ()
    return _choice(f"fields[{type_name}]", [*_ATTRIBUTES[type_name], *links])


def add_placements(document):
    schemas = document["components"]["schemas"]
    _add_schemas(schemas)
    for path in document["paths"].values():
        if "get" in path:
            _add_parameters(path["get"])
    parameters = [
        *map(_fields, _ATTRIBUTES),
        _choice("include", _FILES),
        _choice("sort", ["placementGroupPosition", "-placementGroupPosition"]),
        _limit("limit", 200),
    ]
    answer = {"200": {"content": {"application/json": {"schema": _ref("AppAssetLibraryPlacementsResponse")}}}}
    for parent in _PARENTS:
        document["paths"][f"/v1/{parent}/{{id}}/placements"] = {"get": {"parameters": parameters, "responses": answer}}


def _add_schemas(schemas):
    for type_name, attributes in _ATTRIBUTES.items():
        own = {"attributes": _object(**attributes), "links": _ref("ResourceLinks")}
        schemas[_title(type_name)] = _object(**_identity(type_name), **own)
    files = {name: _object(data=_object(**_identity(type_name))) for name, type_name in _FILES.items()}
    schemas[_title(_PLACEMENTS)]["properties"]["relationships"] = _object(**files)
    schemas["AppAssetLibraryPlacementsResponse"] = _object(
        data=_array(_ref(_title(_PLACEMENTS))),
        included=_array({"oneOf": [_ref(_title(type_name)) for type_name in _FILES.values()]}),
        links=_ref("PagedDocumentLinks"),
        meta=_ref("PagingInformation"),
    )
    for title in _PARENTS.values():
        schemas[title]["properties"]["relationships"]["properties"]["placements"] = _object(
            data=_array(_object(**_identity(_PLACEMENTS))),
            links=_ref("RelationshipLinks"),
            meta=_ref("PagingInformation"),
        )
        for name in (f"{title}Response", f"{title}sResponse"):
            schemas[name]["properties"]["included"]["items"]["oneOf"].append(_ref(_title(_PLACEMENTS)))


def _add_parameters(read):
    """A localization's new relationship is among its fields everywhere, and can be included where it is the answer."""
    parameters = {each["name"]: each for each in read.get("parameters", ())}
    answer = read["responses"].get("200", {}).get("content", {}).get("application/json", {}).get("schema")
    for parent, title in _PARENTS.items():
        if f"fields[{parent}]" in parameters:
            parameters[f"fields[{parent}]"]["schema"]["items"]["enum"].append("placements")
        if answer in (_ref(f"{title}Response"), _ref(f"{title}sResponse")):
            parameters["include"]["schema"]["items"]["enum"].append("placements")
            read["parameters"] += [_fields(_PLACEMENTS), _limit("limit[placements]", 50)]
