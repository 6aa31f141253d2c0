"""The stores' own API descriptions. `support.specs` checks traffic against them."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from support.programs import needs

Json = dict[str, Any]

SHARED = Path(__file__).resolve().parents[3] / "shared"


def available() -> bool:
    return (SHARED / "api").is_dir()


# Where the folder is required but absent, the test runs and fails on the first file that it opens.
needs_shared = needs(available(), "the stores' API descriptions and the corpus in ../shared")


@cache
def play_spec() -> Json:
    return json.loads((SHARED / "api" / "androidpublisher.v3.json").read_bytes())


@cache
def reporting_spec() -> Json:
    return json.loads((SHARED / "api" / "playdeveloperreporting.v1beta1.json").read_bytes())


@cache
def revenuecat_spec() -> Json:
    return yaml.load((SHARED / "api" / "revenuecat.v2.openapi.yaml").read_bytes(), yaml.CSafeLoader)


def play_methods(resource: Json | None = None) -> Iterator[Json]:
    resource = resource or play_spec()
    yield from resource.get("methods", {}).values()
    for inner in resource.get("resources", {}).values():
        yield from play_methods(inner)


def revenuecat_resolved(schema: Json) -> Json:
    while "$ref" in schema:
        section, name = schema["$ref"].split("/")[-2:]
        schema = revenuecat_spec()["components"][section][name]
    return schema
