"""Apple's error bodies."""

import uuid

from storeplan_sandbox.wire import Json, Refusal

_TITLES = {
    "ENTITY_ERROR.ATTRIBUTE.INVALID": "An attribute value is invalid.",
    "ENTITY_ERROR.ATTRIBUTE.INVALID.DUPLICATE": (
        "The provided entity includes an attribute with a value that has already been used"
    ),
    "ENTITY_ERROR.ATTRIBUTE.INVALID.INVALID_CHARACTERS": "An attribute value has invalid characters.",
    "ENTITY_ERROR.ATTRIBUTE.INVALID.TOO_LONG": "An attribute value is too long.",
    "ENTITY_ERROR.ATTRIBUTE.INVALID.TOO_SHORT": "An attribute value is too short.",
    "ENTITY_ERROR.ATTRIBUTE.REQUIRED": "The provided entity is missing a required attribute",
    "ENTITY_ERROR.RELATIONSHIP.INVALID": "The provided entity includes a relationship with an invalid value",
    "ENTITY_ERROR.RELATIONSHIP.REQUIRED": "The provided entity is missing a required relationship",
    "ENTITY_ERROR": "There is a problem with the request entity",
    "ENTITY_UNPROCESSABLE": "The request entity is valid JSON but in an unexpected form",
    "FORBIDDEN_ERROR": "The given operation is not allowed",
    "METHOD_NOT_ALLOWED": "The request method is not valid for the resource path.",
    "NOT_AUTHORIZED": "Authentication credentials are missing or invalid.",
    "NOT_FOUND": "The specified resource does not exist",
    "PARAMETER_ERROR.ILLEGAL": "A given parameter is not allowed for this request",
    "PARAMETER_ERROR": "A parameter has an invalid value",
    "PATH_ERROR": "The URL path is not valid",
    "RATE_LIMIT_EXCEEDED": "The request rate limit has been reached.",
    "STATE_ERROR": "The request cannot be fulfilled because of the state of another resource.",
    "UNEXPECTED_ERROR": "An unexpected error occurred.",
    "UNSUPPORTED_MEDIA_TYPE": "The request entity has an unsupported media type.",
}
_USUAL = {
    400: ("PARAMETER_ERROR.INVALID", "A parameter has an invalid value."),
    401: (
        "NOT_AUTHORIZED",
        "Provide a properly configured and signed bearer token, and make sure that it has not expired.",
    ),
    403: ("FORBIDDEN_ERROR", "The API key in use does not allow this request"),
    404: ("NOT_FOUND", "The path provided does not match a defined resource type."),
    409: ("STATE_ERROR", "The resource cannot be changed in its current state."),
    429: ("RATE_LIMIT_EXCEEDED", "We've received too many requests for this API. Please wait and try again."),
}


def entry(status: int, code: str, detail: str, **source: str) -> Json:
    family = code
    while family not in _TITLES:
        family = family.rpartition(".")[0] or "UNEXPECTED_ERROR"
    error = {"id": str(uuid.uuid4()), "status": str(status), "code": code, "title": _TITLES[family], "detail": detail}
    return error | {"source": source} if source else dict(error)


def refusal(*entries: Json) -> Refusal:
    return Refusal(int(entries[0]["status"]), {"errors": list(entries)})


def error(status: int, code: str, detail: str, **source: str) -> Refusal:
    return refusal(entry(status, code, detail, **source))


def usual(status: int) -> Refusal:
    if status == 502:
        return Refusal(status, "<html><title>502 Bad Gateway</title></html>")
    return error(status, *_USUAL.get(status, ("UNEXPECTED_ERROR", "An unexpected error occurred on the server side.")))


def attribute(name: str, code: str, detail: str) -> Json:
    return entry(409, f"ENTITY_ERROR.ATTRIBUTE.{code}", detail, pointer=f"/data/attributes/{name}")


def required(name: str) -> Json:
    return attribute(name, "REQUIRED", f"You must provide a value for the attribute '{name}' with this request")


def relationship(name: str, code: str, detail: str) -> Json:
    return entry(409, f"ENTITY_ERROR.RELATIONSHIP.{code}", detail, pointer=f"/data/relationships/{name}")


def required_link(name: str) -> Json:
    return relationship(name, "REQUIRED", f"You must provide a value for the relationship '{name}' with this request")


def invalid(name: str, detail: str, code: str = "INVALID") -> Refusal:
    return refusal(attribute(name, code, detail))


def invalid_link(name: str, detail: str) -> Refusal:
    return refusal(relationship(name, "INVALID", detail))


def unreadable_price() -> Refusal:
    """All that Apple says to a subscription price that comes too early, or with empty attributes."""
    return invalid_link("subscriptionPricePoint", "An error occurred while processing the pricing information.")


def state(detail: str) -> Refusal:
    return error(409, "STATE_ERROR", detail)


def state_entry(code: str, detail: str) -> Json:
    return entry(409, f"STATE_ERROR.{code}", detail)


def refuse_any(entries: list[Json]) -> None:
    if entries:
        raise refusal(*entries)
