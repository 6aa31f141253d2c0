"""Each of our kinds says where it stands in a manifest, whether a submission waits for it, and what can be undone."""

import pytest

from convergence.conduct import registered
from everything.example import EXAMPLE
from storeplan.api import REVERSIBLE, Kind, Layout
from storeplan.core.description import placeholders
from storeplan.manifest.load import load
from storeplan.plugins import declare
from storeplan_providers.model.layouts import ByLocale


def unsaid(kind):
    """The engine's defaults do not count. A base class of the provider's does."""
    own = [each for each in type(kind).__mro__ if not each.__module__.startswith("storeplan.")]
    said = {name for each in (kind, *own) for name in vars(each)}
    return [name for name in ("layout", "reviewed", "undo") if name not in said]


def test_every_kind_makes_all_three_statements():
    assert {name: unsaid(kind) for name, kind in registered().items() if unsaid(kind)} == {}


def test_a_forgotten_statement_is_caught():
    class Forgetful(Kind):
        observe = apply = None
        layout, undo = Layout("apple"), REVERSIBLE

    assert unsaid(Forgetful()) == ["reviewed"]


def test_a_layout_with_a_locale_keeps_to_the_spelling_of_the_manifest():
    for name, kind in registered().items():
        if any("locale" in placeholders(block) for block in kind.layout.blocks):
            assert isinstance(kind.layout, ByLocale), name


@pytest.fixture(scope="module")
def example():
    manifest = load(EXAMPLE)
    return manifest.tree["apps"], [want for target in declare(manifest) for want in target.wants]


def test_every_layout_fits_the_keys_of_its_wants(example):
    apps, wants = example
    kinds, placed = registered(), set()
    for want in wants:
        layout = kinds[want.kind].layout
        if any(layout.blocks_of(want, "", apps[want.address.partition("/")[0]])):
            placed.add(want.kind)
        assert all(layout.keys_of(want, field) for field in want.fields)
    assert placed == {name for name, kind in kinds.items() if kind.layout.blocks}
