"""Google's discovery documents: those of Play's publishing and reporting APIs."""

import re
from functools import cache

from support.spec import play_methods, play_spec, reporting_spec
from support.specs.common import body_problems, invalid, validator

# Allows a body without its "required" fields, as Google does for those that the path gives too. We do not rely on it.
PARTIAL = "partial bodies"
_FORMATS = {
    "int32": {"minimum": -(2**31), "maximum": 2**31 - 1},
    "uint32": {"minimum": 0, "maximum": 2**32 - 1},
    "int64": {"format": "int64"},
    "double": {},
    "byte": {"pattern": "^[A-Za-z0-9+/_-]*=*$"},
    "google-datetime": {"format": "date-time"},
    "google-duration": {"pattern": r"^-?\d+(\.\d{1,9})?s$"},
    "google-fieldmask": {"pattern": r"^[\w.]+(,[\w.]+)*$"},
}
_TEXT = {"type": "string"}
_ERROR = {
    "type": "object",
    "required": ["code", "message", "status"],
    "additionalProperties": False,
    "properties": {
        "code": {"type": "integer"},
        "message": _TEXT,
        "status": {"type": "string", "pattern": "^[A-Z_]+$"},
        "errors": {"type": "array", "items": {"type": "object", "required": ["message", "domain", "reason"]}},
        "details": {"type": "array", "items": {"type": "object", "required": ["@type"]}},
    },
}
_ENVELOPE = validator({"type": "object", "required": ["error"], "properties": {"error": _ERROR}, "maxProperties": 1})


def _document(service):
    return reporting_spec() if service == "reporting" else play_spec()


@cache
def _routes(service):
    routes = []
    for method in play_methods(_document(service)):
        uploads = [protocol["path"] for protocol in method.get("mediaUpload", {}).get("protocols", {}).values()]
        for template in ("/" + method["path"], *uploads):
            pattern = re.sub(r"\{(\w+)\}", r"(?P<\1>[^/:]+)", template)
            # A form factor's track has a colon in its name.
            pattern = pattern.replace("<track>[^/:]", "<track>[^/]")
            # Such a parameter spans several segments, and only its own pattern keeps it from matching every path.
            for name in re.findall(r"\{\+(\w+)\}", template):
                pattern = pattern.replace(f"{{+{name}}}", method["parameters"][name]["pattern"].strip("^$"))
            routes.append((re.compile(pattern), method, template in uploads))
    return routes


def _route(request, allowed):
    for pattern, method, upload in _routes(request["service"]):
        # The chunks of a resumable upload are PUT to the address where it began.
        verbs = (method["httpMethod"], "PUT" if upload and "play.resumable" in allowed else None)
        if request["method"] in verbs and (match := pattern.fullmatch(request["path"])):
            return method, match.groupdict(), upload
    return None


def _required(field):
    """Google says so only in words."""
    return field.get("required") or field.get("description", "").startswith("Required.")


def request_problems(request, allowed):
    route = _route(request, allowed)
    if route is None:
        yield "no such method"
        return
    method, in_path, upload = route
    parameters = _document(request["service"])["parameters"] | method.get("parameters", {})
    if upload:
        yield from _upload_problems(request, int(method["mediaUpload"]["maxSize"]))
        parameters = parameters | {"upload_id": {"location": "query", "type": "string"}}
    elif "mediaUpload" in method:
        yield "a file goes to the path under /upload"
    yield from _parameter_problems(request["query"], in_path, parameters)
    if not upload:
        spared = _unmasked(request) if "play.masked" in allowed else frozenset()
        whole = PARTIAL not in allowed
        schema = "request" in method and _validator(request["service"], method["request"]["$ref"], whole, spared)
        yield from body_problems(request, schema or None, required=False)


def _unmasked(request):
    """The required lists that some update in the request does not touch."""
    updates = (request["query"], *(request["body"] or {}).get("requests", ()))
    masks = [each["updateMask"].split(",") for each in updates if "updateMask" in each]
    return frozenset(name for name in ("listings", "purchaseOptions") for mask in masks if name not in mask)


def _parameter_problems(query, in_path, parameters):
    for name in query:
        if parameters.get(name, {}).get("location") != "query":
            yield f"unknown parameter {name}"
    for name, parameter in parameters.items():
        if (value := (query | in_path).get(name)) is None:
            if parameter["location"] == "query" and _required(parameter):
                yield f"parameter {name} is missing"
        elif not _fits(value, parameter):
            yield f"{name} cannot be {value!r}"


def _fits(value, parameter):
    if parameter["type"] == "integer":
        return value.isdecimal()
    pattern = _FORMATS.get(parameter.get("format"), {}).get("pattern", "")
    choices = parameter.get("enum", ("true", "false") if parameter["type"] == "boolean" else (value,))
    return value in choices and re.search(pattern, value)


def _upload_problems(request, most):
    kind, chunk = request["query"].get("uploadType"), request["method"] == "PUT"
    if kind not in (("resumable",) if chunk else ("media", "multipart", "resumable")):
        yield f"uploadType cannot be {kind!r}"
    if chunk != ("upload_id" in request["query"]):
        yield "upload_id goes with PUT, and only with PUT"
    if kind == "resumable" and not chunk and request.get("size"):
        yield "a resumable upload starts with an empty body"
    if request.get("size", 0) > most:
        yield "the upload is too large"


def answer_problems(request, allowed):
    status, answer, route = request["status"], request["answer"], _route(request, allowed)
    if status >= 400 and "play.errors" in allowed:
        yield from invalid(_ENVELOPE, answer)
    elif route is None or status >= 400:
        yield "the spec has no answer for this call"
    elif answer is not None and "response" in route[0]:
        yield from invalid(_validator(request["service"], route[0]["response"]["$ref"], False), answer)
    elif answer is not None:
        yield "the answer should be empty"
    elif "response" in route[0] and _empty_departure(route, status) not in allowed:
        yield "the answer is missing"


def _empty_departure(route, status):
    method, _, upload = route
    if upload:
        return "play.resumable"
    return "play.no-content" if status == 204 and method["id"].endswith(".list") else None


@cache
def _validator(service, name, whole, spared=frozenset()):
    definitions = {}

    def convert(schema):
        if "$ref" in schema:
            if schema["$ref"] not in definitions:
                definitions[schema["$ref"]] = {}
                definitions[schema["$ref"]] = convert(_document(service)["schemas"][schema["$ref"]])
            return {"$ref": f"#/$defs/{schema['$ref']}"}
        result = {key: schema[key] for key in ("type", "enum") if schema.get(key, "any") != "any"}
        result |= _FORMATS[schema["format"]] if "format" in schema else {}
        if schema.get("type") == "object":
            fields = schema.get("properties", {})
            result["properties"] = {key: convert(value) for key, value in fields.items()}
            # In an answer, Google leaves out whatever is zero or empty.
            result["required"] = [
                key for key, value in fields.items() if whole and _required(value) and key not in spared
            ]
            others = schema.get("additionalProperties")
            result["additionalProperties"] = convert(others) if others else False
        if "items" in schema:
            result["items"] = convert(schema["items"])
        return result

    return validator(convert({"$ref": name}) | {"$defs": definitions})
