"""App Store Connect's OpenAPI description."""

import re
from collections import defaultdict
from functools import cache

from support.specs.apple_newer import apple_spec
from support.specs.common import body_problems, invalid, link_problems, or_null, query_problems, validator

INLINE_LIKE = {"WinBackOfferPriceInlineCreate": "SubscriptionOfferCodePriceInlineCreate"}
_CLEARABLE = re.compile(r"(primary|secondary)(Category|SubcategoryOne|SubcategoryTwo)|build")
_SCHEMAS = "#/components/schemas/"
_SAME = ("type", "enum", "required", "minimum", "maximum", "format")


@cache
def _paths(allowed):
    by_type = defaultdict(list)
    for template, operations in apple_spec(allowed)["paths"].items():
        by_type[tuple(template.split("/")[:3])].append((re.compile(template.replace("{id}", "[^/]+")), operations))
    return dict(by_type)


def _operation(request, allowed):
    for pattern, operations in _paths(allowed).get(tuple(request["path"].split("/")[:3]), ()):
        if pattern.fullmatch(request["path"]):
            return operations.get(request["method"].lower())
    return None


def request_problems(request, allowed):
    operation = _operation(request, allowed)
    if operation is None:
        yield "no such operation"
        return
    parameters = {parameter["name"]: parameter for parameter in operation.get("parameters", ())}
    if "limit" in parameters and "apple.cursor" in allowed:
        parameters["cursor"] = {"schema": {"type": "string"}}
    yield from query_problems(request["query"], parameters)
    body = operation.get("requestBody")
    schema = body and _validator(body["content"]["application/json"]["schema"]["$ref"], False, allowed)
    yield from body_problems(request, schema, required=body is not None)


def answer_problems(request, allowed):
    status, answer = request["status"], request["answer"]
    if status >= 400:
        # Each operation lists only its usual errors, and all have one shape.
        yield from invalid(_validator(f"{_SCHEMAS}ErrorResponse", True, allowed), answer)
        return
    response = (_operation(request, allowed) or {}).get("responses", {}).get(str(status))
    if response is None:
        yield f"the spec has no answer with status {status}"
    elif "application/json" in (content := response.get("content", {})):
        yield from invalid(_validator(content["application/json"]["schema"]["$ref"], True, allowed), answer)
        if isinstance(answer, dict) and (link := answer.get("links", {}).get("next")):
            yield from link_problems(link, lambda following: request_problems(following, allowed))
    elif not isinstance(answer, str if content else type(None)):
        yield f"the answer should be {', '.join(content) or 'empty'}"


@cache
def _validator(reference, answer, allowed):
    """OpenAPI 3.0 as JSON Schema, with unknown properties refused."""
    definitions = {}

    def convert(schema, path):
        result = {key: schema[key] for key in _SAME if key in schema}
        if "$ref" in schema:
            name = schema["$ref"].removeprefix(_SCHEMAS)
            if name not in definitions:
                definitions[name] = {}
                definitions[name] = convert(_named(name, allowed), (name,))
            result = {"$ref": f"#/$defs/{name}"}
        if "properties" in schema:
            result["properties"] = {key: convert(value, (*path, key)) for key, value in schema["properties"].items()}
            result["additionalProperties"] = False
        if "items" in schema:
            result["items"] = convert(schema["items"], (*path, "[]"))
        if "oneOf" in schema:
            result["anyOf"] = [convert(choice, (*path, "|")) for choice in _choices(schema["oneOf"], allowed)]
        return or_null(result) if schema.get("nullable") or _null_departure(schema, path, answer) in allowed else result

    return validator(convert({"$ref": reference}, ()) | {"$defs": definitions})


def _named(name, allowed):
    schemas = apple_spec(allowed)["components"]["schemas"]
    properties = dict(schemas[name].get("properties", {}))
    if name == "Certificate" and "apple.csr" in allowed:
        attributes = properties["attributes"]["properties"] | {"csrContent": {"type": "null"}}
        properties["attributes"] = {"type": "object", "properties": attributes}
    if name in INLINE_LIKE and "apple.win-back-price" in allowed:
        properties["relationships"] = schemas[INLINE_LIKE[name]]["properties"]["relationships"]
    return schemas[name] | ({"properties": properties} if properties else {})


def _choices(choices, allowed):
    older = {"$ref": f"{_SCHEMAS}AppStoreVersionExperiment"}
    newer = older in choices and "apple.included-test" in allowed
    return [*choices, {"$ref": f"{older['$ref']}V2"}] if newer else choices


def _null_departure(schema, path, answer):
    """The departure that would let this value be null."""
    owner, name = ("", "", *path)[-2:]
    if answer and owner == "attributes":
        return "apple.null-attribute"
    if name != "data" or schema.get("type") == "array":
        return None
    if answer:
        return "apple.null-data"
    return "apple.clear-link" if _CLEARABLE.fullmatch(owner) or owner == "AppStoreVersionBuildLinkageRequest" else None
