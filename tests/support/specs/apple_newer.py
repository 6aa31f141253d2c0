"""What App Store Connect has gained since the description that the tests read, which is 4.4.1.

Each amendment is one of the departures, under the same name.
"""

import json
from functools import cache

from support.spec import SHARED
from support.specs.apple_placements import add_placements
from support.specs.apple_pricing import price_previews, price_tiers

_RATINGS = ("AgeRatingDeclaration", "AgeRatingDeclarationUpdateRequest")


def _attributes(schema):
    resource = schema["properties"].get("data", schema)
    return resource["properties"]["attributes"]["properties"]


def _enums(node):
    """Every closed list below this part of the description."""
    if isinstance(node, dict):
        if "enum" in node:
            yield node["enum"]
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _enums(child)


def _add_beside(document, additions):
    """Puts new values into each list that has the older one which they are given under."""
    for listed in list(_enums(document)):
        for older, newer in additions.items():
            if older in listed:
                listed.extend(newer)


def _age_rating(document):
    added = {
        "sharedLocation": "boolean",
        "datingAndRelationships": "boolean",
        "gracRatingClassificationNumber": "string",
    }
    for name in _RATINGS:
        attributes = _attributes(document["components"]["schemas"][name])
        attributes |= {question: {"type": sort, "nullable": True} for question, sort in added.items()}
        attributes["koreaAgeRatingOverride"]["enum"] += ["ALL", "TWELVE_PLUS"]
    _add_beside(document["paths"], {"koreaAgeRatingOverride": added})


def _iphone_duo(document):
    beside = {f"{prefix}IPHONE_67": [f"{prefix}IPHONE_DUO"] for prefix in ("", "APP_", "IMESSAGE_APP_")}
    _add_beside(document, beside)


AMENDMENTS = {
    "apple.price-tiers": price_tiers,
    "apple.price-preview": price_previews,
    "apple.placements": add_placements,
    "apple.age-rating": _age_rating,
    "apple.iphone-duo": _iphone_duo,
}


def apple_spec(allowed=AMENDMENTS):
    """The description with those amendments that are among the allowed departures."""
    return _amended(tuple(name for name in AMENDMENTS if name in allowed))


@cache
def _amended(names):
    document = json.loads((SHARED / "api" / "app-store-connect.openapi.json").read_bytes())
    for name in names:
        AMENDMENTS[name](document)
    return document
