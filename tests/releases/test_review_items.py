"""A submission has no list of kinds, so these hold the kinds' own statements together."""

import json
from importlib.resources import files

from storeplan.api import Reviewed
from storeplan_providers.apple.provider import PROVIDER
from storeplan_providers.apple.review_items import Submittable

KINDS = list(PROVIDER.kinds())
ITEMS = [kind for kind in KINDS if isinstance(kind, Submittable)]


def test_a_manifest_can_ask_for_exactly_the_sorts_that_kinds_are_submitted_as():
    schema = json.loads(files("storeplan_schemas").joinpath("manifest.schema.json").read_text(encoding="utf-8"))
    assert set(schema["$defs"]["appleReviewSorts"]["items"]["enum"]) == {kind.submitted_as.name for kind in ITEMS}


def test_whatever_is_reviewed_with_an_item_stands_below_one():
    items = tuple(f"{kind.address_form}/" for kind in ITEMS)
    parts = [kind for kind in KINDS if kind.reviewed is Reviewed.WITH_ITEM]
    orphans = [
        kind.name for kind in parts if not any(f"{form}/".startswith(items) for form in kind.address_form.split(" or "))
    ]
    assert parts and orphans == []
