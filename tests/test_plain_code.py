"""The checks of lint/plain_code.py find what they are for, and leave what is fine."""

import runpy

import pytest

from support.manual import ROOT

pytestmark = pytest.mark.slow  # It loads mypy.


@pytest.fixture(scope="module")
def found():
    lint = runpy.run_path(str(ROOT / "lint/plain_code.py"))

    def found(check, files):
        sources = [lint["Source"](path, text) for path, text in files.items()]
        return sorted((each.path, each.line) for each in lint["CHECKS"][check](sources))

    return found


def test_a_complexity_of_20_passes_and_21_does_not(found):
    def method(branches):
        return "class A:\n    def f(self, x):\n" + "        if x: x()\n" * branches

    assert found("complexity", {"cli/a.py": method(19), "cli/b.py": method(20)}) == [("cli/b.py", 2)]


def test_only_booleans_count_as_tricks(found):
    tricks = ['"s" * flag', 'f"{chr(1) * (not n)}"', "xs * (loose != 1)", '("a", "b")[n > 1]', "xs[:flag]"]
    fine = ['"s" * n', "xs[n]", "xs[:n]", "n * loose", '"s" if flag else ""']
    head = "from typing import Any\ndef f(flag: bool, n: int, xs: list[int], loose: Any) -> None:\n"
    text = head + "".join(f"    print({each})\n" for each in tricks + fine)
    assert [line for _, line in found("booleans", {"cli/a.py": text})] == [3, 4, 5, 6, 7]


def test_a_public_name_recurs_only_where_it_is_allowed_to(found):
    files = {
        "cli/a.py": "class Row: ...\nclass _Own: ...\nclass Offer: ...",
        "providers/b.py": "class Row: ...\nclass _Own: ...\nclass Offer: ...\nclass Price: ...",
        "providers/c.py": "class Price: ...",
        "sandbox/d.py": "class Row: ...",
    }
    assert found("names", files) == [("cli/a.py", 1), ("cli/a.py", 3), ("providers/b.py", 1), ("providers/b.py", 3)]
