"""Any manifest is read, or refused in words. What we write into one reads back, and nothing else changes."""

from copy import deepcopy

import pytest

from fuzz.fuzzing import SIGNS, WORDS, damaged_text, damaged_tree, fuzz
from fuzz.manifests import dumped, example_texts, examples, grown
from offline.project import BOTH
from storeplan.editing.yaml_edit import edited_files
from storeplan.editing.yaml_text import dump, with_include
from storeplan.manifest.load import load
from storeplan.manifest.templates import literal
from storeplan.workflows.check import check
from storeplan.workflows.options import Options, Watcher
from support.manual import parsed, plain

STYLES = """\
format: 1  # first
x-text: &text {name: Tide, subtitle: Surf}
apps:
  tide:
    version: 2.10
    listing:
      defaults: *text
      locales:
        # above
        en-US:
          <<: *text
          description: |  # beside
            One

            Two
          release_notes: >-
            Folded
            text
          keywords:
            - tide  # kept
            - 'surf'
          promotional_text: "Now: free"
        de-DE: {name: 'Flut', keywords: [a, b], play: {}}
        fr-FR:
          name: Marée 🌊
            suite
          keywords:
          - un
          subtitle: null
# last
"""


def words(dice):
    return dice.choice((dice.choice(WORDS), "".join(dice.choices([*SIGNS, *["tide"] * 20], k=dice.randint(1, 5)))))


def test_damaged_yaml():
    fuzz(300, lambda dice: damaged_text(dice, dice.choice([*example_texts(), *[STYLES] * 9])), parsed)


@pytest.mark.parametrize("change", [damaged_tree, grown])
def test_every_offline_check(project, change):
    def validate(text):
        project.write({"storeplan.yaml": text})
        check(Options(project.folder), Watcher())

    intact = dumped({"format": 1, "apps": {"tide": parsed(BOTH)}})
    fuzz(40, lambda dice: dumped(change(dice, dice.choice(examples()))), validate, intact=intact)


def test_what_we_dump_reads_back():
    def same(tree):
        assert parsed(dump(tree)) == tree

    def tree(dice):
        return {words(dice)[:100]: dice.choice((words(dice), [words(dice)], {"file": words(dice)})) for _ in range(3)}

    fuzz(100, tree, same, refusals=())


def test_placeholders_give_back_what_was_escaped(project):
    def filled(case):
        text, value = case
        app = parsed(BOTH) | {"values": {"v": literal(value)}, "version": literal(text) + " ${v}"}
        project.write({"storeplan.yaml": dumped({"format": 1, "apps": {"tide": app}})})
        manifest = load(project.folder)
        manifest.found.raise_errors()
        assert manifest.tree["apps"]["tide"]["version"] == f"{text} {value}"

    fuzz(40, lambda dice: (words(dice), words(dice)), filled)


def layout(dice):
    text = dice.choice((STYLES, STYLES, STYLES.removesuffix("\n# last\n"), damaged_text(dice, STYLES)))
    return dice.choice(("", "\ufeff")) + text.replace("\n", dice.choice(("\n", "\r\n")))


def test_an_edit_changes_only_the_named_value(project):
    def case(dice):
        locale = dice.choice(("en-US", "de-DE", "fr-FR", "it"))
        block = dice.choice((("locales", locale), ("locales", locale), ("locales", locale, "play"), ("defaults",)))
        field = dice.choice(("name", "subtitle", "description", "release_notes", "promotional_text", "keywords"))
        value = ["tide", words(dice)] if field == "keywords" else dice.choice((words(dice).strip(), None))
        return ("apps", "tide", "listing", *block, field), value, layout(dice)

    def edit(case):
        keys, value, text = case
        project.write({"storeplan.yaml": text})
        (manifest := load(project.folder)).found.raise_errors()
        node = wanted = deepcopy(plain(manifest.tree))
        for key in keys[:-1]:
            node = node.setdefault(key, {})
        node[keys[-1]] = value
        for path, content in edited_files(manifest, {keys: value}).items():
            path.write_bytes(content)
            assert all((note in content.decode()) == (note in text) for note in ("# first", "# above", "# last"))
        (after := load(project.folder)).found.raise_errors()
        assert trimmed(after.tree) == trimmed(wanted)

    def trimmed(node):
        if isinstance(node, dict):
            return {key: trimmed(each) for key, each in node.items()}
        return node.rstrip("\n") if isinstance(node, str) else node

    fuzz(80, case, edit)


def test_an_include_is_added_and_nothing_else():
    def case(dice):
        line = dice.choice(("", "include: a.yaml\n", "include: [ ]\n", "include:\n- a.yaml\n"))
        return damaged_text(dice, line) + layout(dice).lstrip("\ufeff")

    def extend(text):
        if isinstance(before := parsed(text), dict) and "format" in before:
            after = parsed(with_include(text, "new.yaml", "storeplan.yaml"))
            assert after.pop("include")[0] == "new.yaml"
            assert after == {key: each for key, each in before.items() if key != "include"}

    fuzz(40, case, extend)
