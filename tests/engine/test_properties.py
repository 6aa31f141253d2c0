"""The pure parts, against an independent account of what they should do."""

import re
from collections import Counter
from copy import deepcopy
from pathlib import Path

import jsonschema
import jsonschema_rs
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import storeplan_schemas
from storeplan.core.assets import match
from storeplan.core.change import FieldChange, Landing
from storeplan.core.diagnostic import Diagnostics
from storeplan.manifest.parse import Parser
from storeplan.manifest.validate import validated
from storeplan.reports.ink import Ink
from storeplan.reports.values import describe

quick = settings(max_examples=80, derandomize=True, deadline=None, database=None)
words = st.text(max_size=8) | st.sampled_from(["no", "1.10", "null", "<<", "~", "12", "a: b", "# c", "file", "env"])
scalars = st.none() | st.booleans() | st.integers(-(10**9), 10**9) | words
trees = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3), max_leaves=6
)


def parsed(text):
    return Parser(Diagnostics()).parse(text, "test.yaml")


@quick
@given(trees, st.booleans())
def test_the_parser_reads_what_pyyaml_writes(tree, flow):
    text = yaml.safe_dump({"a": tree, "<<": tree}, default_flow_style=flow)
    assert parsed(text) == yaml.safe_load(text)


def paths(node, above=()):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield *above, key
        yield from paths(node[key], (*above, key))


DEMO = yaml.load((Path(__file__).parents[2] / "manifests/demo/storeplan.yaml").read_bytes(), yaml.BaseLoader)
DEMO["format"] = 1
DEMO["apps"]["tide"]["apple"]["review"]["demo_required"] = False
SCHEMA = storeplan_schemas.load("manifest")
FAST, SLOW = jsonschema_rs.validator_for(SCHEMA), jsonschema.Draft202012Validator(SCHEMA)


@quick
@given(st.sampled_from(list(paths(DEMO))), trees | st.sampled_from(["WEATHER\n", "ACME\n"]))
def test_both_validators_agree_and_every_fault_has_a_line(path, value):
    node = document = deepcopy(DEMO)
    for key in path[:-1]:
        node = node[key]
    node[path[-1]] = value
    tree, found = parsed(yaml.safe_dump(document)), Diagnostics()
    validated(tree, found)
    assert FAST.is_valid(tree) == SLOW.is_valid(tree) == (not list(found))
    assert all(each.origin.line for each in found)


sets = st.lists(st.sampled_from("abcde"), max_size=6)


@quick
@given(sets, sets, st.booleans())
def test_matching_gives_the_wanted_set_with_the_fewest_uploads(live, wanted, can_reorder):
    matching = match([{"checksum": each} for each in live], [{"checksum": each} for each in wanted], can_reorder)
    kept = [at for at in matching.kept if at is not None]
    assert sorted([*kept, *matching.replaced]) == list(range(len(live)))
    assert all(at is None or live[at] == each for at, each in zip(matching.kept, wanted, strict=True))
    if can_reorder:
        assert matching.uploads == (Counter(wanted) - Counter(live)).total()
    else:
        head = max(size for size in range(len(wanted) + 1) if re.search(".*".join(wanted[:size]), "".join(live)))
        assert (matching.kept[:head], matching.uploads) == (sorted(kept), len(wanted) - head)


texts = st.lists(st.sampled_from(["tide", "ebb", " ", " ", "\n", ".", "潮", "汐"]), max_size=12).map("".join)


@quick
@given(texts.map(str.strip), texts.map(str.strip))
def test_a_word_diff_holds_both_texts(before, after):
    change = FieldChange("text", "text", "text", before, after, "", Landing.LIVE)
    shown = describe(change, Ink(), full=True).replace("␣", " ").replace("↵", "\n")
    assert re.sub(r"(?s)\{\+.*?\+\}|\[-|-\]", "", shown) == before
    assert re.sub(r"(?s)\[-.*?-\]|\{\+|\+\}", "", shown) == after


def test_a_long_word_diff_folds_unless_all_is_asked_for():
    before, after = (" ".join(f"{word}{n} and" for n in range(100)) for word in ("ebb", "flood"))
    change = FieldChange("text", "text", "text", before, after, "", Landing.LIVE)
    assert describe(change, Ink(), full=False) == (
        "[-ebb0-]{+flood0+} and [-ebb1-]{+flood1+} … (100 edits, 989 → 1,189 characters; --full shows all)"
    )
    assert describe(change, Ink(), full=True).endswith("[-ebb99-]{+flood99+} and")
    rewritten = FieldChange("text", "text", "text", "a" * 900, "b" * 800, "", Landing.LIVE)
    assert describe(rewritten, Ink(), full=False) == (
        f"[-{'a' * 54}…-]{{+{'b' * 54}…+}} … (1 edit, 900 → 800 characters; --full shows all)"
    )
