"""Volume tiers and the preview of a price change, which App Store Connect gained in 4.6.1, by Apple's guides."""

_TEXT = {"type": "string"}
_POINT_FIELDS = ["customerPrice", "proceeds", "proceedsYear2", "territory", "equalizations", "adjustedEqualizations"]
_TIERS = "additionalPriceTiers"


def _ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def _object(required=(), **properties):
    return {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})


def _array(items):
    return {"type": "array", "items": items}


def _one_of(*values):
    return {"type": "string", "enum": list(values)}


def _linkage(kind):
    return _object(("type", "id"), type=_one_of(kind), id=_TEXT)


def _resource(kind, attributes, **more):
    return _object(("type",), type=_one_of(kind), id=_TEXT, attributes=attributes, **more)


def _list_parameter(name, *allowed):
    return {"name": name, "schema": _array(_one_of(*allowed) if allowed else _TEXT)}


def _limit(name, most):
    return {"name": name, "schema": {"type": "integer", "maximum": most}}


def _json(schema):
    return {"content": {"application/json": {"schema": _ref(schema)}}}


def _page(items, **more):
    return _object(data=_array(items), links=_ref("PagedDocumentLinks"), meta=_ref("PagingInformation"), **more)


def _read(answer, *parameters):
    return {"get": {"parameters": [_limit("limit", 200), *parameters], "responses": {"200": _json(answer)}}}


def _allow_included(schema, name):
    included = schema["properties"].setdefault("included", _array({"oneOf": []}))
    included["items"] = {"oneOf": [*included["items"].get("oneOf", [included["items"]]), _ref(name)]}


def price_tiers(document):
    schemas, paths = document["components"]["schemas"], document["paths"]
    kind, linked = "subscriptionPriceTiers", _array(_linkage("subscriptionPriceTiers"))
    quantity = _object(minQuantity={"type": "integer"})
    point = _object(subscriptionPricePoint=_object(data=_linkage("subscriptionPricePoints")))
    schemas["SubscriptionPriceTier"] = _resource(kind, quantity, relationships=point, links=_ref("ResourceLinks"))
    schemas["SubscriptionPriceTierInlineCreate"] = _resource(kind, quantity, relationships=point)
    schemas["TiersResponse"] = _page(_ref("SubscriptionPriceTier"), included=_array(_ref("SubscriptionPricePoint")))
    schemas["TierLinkagesResponse"] = _page(_linkage(kind))
    relationship = _object(links=_ref("RelationshipLinks"), meta=_ref("PagingInformation"), data=linked)
    create = schemas["SubscriptionPriceCreateRequest"]["properties"]["data"]
    for price in (schemas["SubscriptionPrice"], schemas["SubscriptionPriceInlineCreate"], create):
        price["properties"]["relationships"]["properties"][_TIERS] = relationship
    _allow_included(schemas["SubscriptionPricesResponse"], "SubscriptionPriceTier")
    for request in ("SubscriptionPriceCreateRequest", "SubscriptionUpdateRequest"):
        _allow_included(schemas[request], "SubscriptionPriceTierInlineCreate")

    fields = _list_parameter(f"fields[{kind}]", "minQuantity", "subscriptionPricePoint")
    shown = fields, _list_parameter("include", "subscriptionPricePoint")
    shown += (_list_parameter("fields[subscriptionPricePoints]", *_POINT_FIELDS),)
    filters = map(_list_parameter, ("filter[subscription]", "filter[territory]"))
    paths[f"/v1/{kind}"] = _read("TiersResponse", *shown, *filters)
    paths[f"/v1/subscriptionPrices/{{id}}/{_TIERS}"] = _read("TiersResponse", *shown)
    paths[f"/v1/subscriptionPrices/{{id}}/relationships/{_TIERS}"] = _read("TierLinkagesResponse")
    of_prices = paths["/v1/subscriptions/{id}/prices"]["get"]["parameters"]
    next(each for each in of_prices if each["name"] == "include")["schema"]["items"]["enum"].append(_TIERS)
    of_prices += [fields, _limit(f"limit[{_TIERS}]", 50)]
    for parameter in (each for path in paths.values() for each in path.get("get", {}).get("parameters", ())):
        if parameter["name"] == "fields[subscriptionPrices]":
            parameter["schema"]["items"]["enum"].append(_TIERS)


def price_previews(document):
    kind = "subscriptionPriceChangePreviews"
    tier = _object(minQuantity={"type": "integer"}, subscriptionPricePointId=_TEXT)
    day = {"type": "string", "format": "date"}
    proposed = _array(_object(territoryId=_TEXT, startDate=day, basePricePointId=_TEXT, **{_TIERS: _array(tier)}))
    types = _one_of("INCREASE_PRESERVABLE", "DECREASE_NOT_PRESERVABLE", "MIXED_NOT_PRESERVABLE", "NO_CHANGE")
    answered = _object(proposedChanges=proposed, changeResults=_array(_object(territoryId=_TEXT, changeType=types)))
    subscription = _object(("subscription",), subscription=_object(data=_linkage("subscriptions")))
    request = _resource(kind, _object(proposedChanges=proposed), relationships=subscription)
    document["components"]["schemas"] |= {
        "SubscriptionPriceChangePreview": _resource(kind, answered, links=_ref("ResourceLinks")),
        "SubscriptionPriceChangePreviewCreateRequest": _object(("data",), data=request),
        "PreviewResponse": _object(data=_ref("SubscriptionPriceChangePreview"), links=_ref("DocumentLinks")),
    }
    body = _json("SubscriptionPriceChangePreviewCreateRequest")
    document["paths"][f"/v1/{kind}"] = {"post": {"requestBody": body, "responses": {"201": _json("PreviewResponse")}}}
