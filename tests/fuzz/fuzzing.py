"""Seeded damage to bytes, text and trees, and the property that every reader must keep under it.

`FUZZ_SCALE` multiplies the number of cases and `FUZZ_SEED` picks other ones. `make fuzz` sets both.
"""

import io
import os
import random
import resource
import signal
import traceback
import zipfile
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path

from storeplan.api import BadInput

SCALE = int(os.environ.get("FUZZ_SCALE", "1"))
SEED = os.environ.get("FUZZ_SEED", "0")
_CPU_SECONDS, _MORE_MEMORY = 10, 2**30  # For one case, which takes milliseconds.

SIGNS = [*"\"'`\\/,;:.|-+=*&!%@#$?~_<>()[]{} \t\n\r0179aZ", "\r\n", "${", "$${", "{{", "}}", "<<: ", "- ", "..", "**/"]
SIGNS += ["\0", "\x1b", "\x85", "\xa0", "\u2028", "\ufeff", "e\u0301", "ß", "İ", "²", "٣", "１", "潮", "🌊"]
WORDS = ["", " ", "0", "-1", "1.10", "1e999", "NaN", "Infinity", "9" * 30, "9" * 5000, "1." * 40, "a" * 300, "null"]
WORDS += ["0 USD", "1,299 EUR", "0.001 KWD", "P0D", "P9999Y", "0%", "100%", "1e3%", "1.2.3%", "US", "*", "/", "."]
WORDS += ["0001-01-01", "9999-12-31", "2027-02-30", "0001-01-01T00:00+14:00", "2027-03-28 02:30 Europe/Berlin"]
WORDS += ["http://[", "https://a:b", "{{ event }}", "{% for %}", "${app}", "${nothing}", "file", "apple", "play"]
VALUES = [None, True, False, 0, 1, -1, 2**31, 10**17, 0.5, [], {}, [None], [[]], [{}], {"": None}]
_NUMBERS = [b"\0" * 4, b"\xff" * 8, b"\x7f\xff\xff\xff", b"\0\0\0\1", b"\1\0\0\0", b"\x80" * 12, b"\xff\xff"]


class Hang(BaseException):
    """Not an `Exception`, so that no reader takes it for damage."""


def fuzz(cases, make, check, refusals=(BadInput,), intact=None):
    """`check(make(dice))` must return or refuse in words, within the caps. Each distinct fault is shown once.

    Something must also pass, or a reader that refuses everything would do. Where damage is nearly always refused, give
    an undamaged case as `intact`, so that this does not depend on the seed.
    """
    faults, passed = {}, 0
    if intact is not None:
        check(intact)
        passed += 1
    with _memory_cap():
        for number in range(cases * SCALE):
            case = make(random.Random(f"{SEED}:{number}"))
            try:
                with _time_cap():
                    check(case)
                passed += 1
            except refusals as refusal:
                assert str(refusal), case
            except (Exception, Hang) as error:
                frames = [each for each in traceback.extract_tb(error.__traceback__) if "site-packages" not in each[0]]
                place = [each for each in frames if each.filename != __file__][-1]
                report = f"{place.filename}:{place.lineno} {error!r:.300}\n  case {number}: {case!r:.700}"
                faults.setdefault((type(error), place.filename, place.lineno), report)
    assert not faults, f"With FUZZ_SEED={SEED}:\n" + "\n".join(faults.values())
    assert passed, "Every case was refused, so the sample is not one that the reader takes."


@contextmanager
def _time_cap():
    def stop(*_):
        raise Hang

    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


@contextmanager
def _memory_cap():
    before, pages = resource.getrlimit(resource.RLIMIT_AS), Path("/proc/self/statm")
    if pages.exists() and before[0] == resource.RLIM_INFINITY:
        used = int(pages.read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + _MORE_MEMORY, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)


def _spliced(dice, data, pieces):
    for _ in range(dice.choice((1, 1, 1, 2, 4))):
        at, other, piece = dice.randint(0, len(data)), dice.randint(0, len(data)), dice.choice(pieces)
        data = dice.choice(
            [
                *[data[:at] + piece + data[at + len(piece) :]] * 4,
                *[data[:at] + piece + data[at:]] * 3,
                data[:at] + data[at + dice.randint(1, 12) :],
                data[:at] + data[other : other + dice.randint(1, 60)] + data[at:],
                data[:at],
            ]
        )
    return data


def damaged_bytes(dice, data):
    return _spliced(dice, data, [*_NUMBERS, *(dice.randbytes(1) for _ in range(7))])


def damaged_text(dice, text):
    """Now and then with a long run, on which a regular expression that backtracks takes minutes."""
    if dice.random() < 0.03:
        at = dice.randint(0, len(text))
        return text[:at] + "".join(dice.choices(SIGNS, k=dice.randint(1, 2))) * 20_000 + text[at:]
    return _spliced(dice, text, dice.choice((SIGNS, SIGNS, WORDS)))


def damaged_member(dice, archive, chosen, damage=damaged_bytes):
    """A whole archive in which one of the members that `chosen` accepts is damaged."""
    with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        victim = dice.choice(list(filter(chosen, old.namelist())))
        for name in old.namelist():
            new.writestr(name, damage(dice, old.read(name)) if name == victim else old.read(name))
    return out.getvalue()


def slots(node):
    """Each mapping or list in a tree, with each of its keys."""
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from slots(node[key])


def damaged_tree(dice, tree):
    tree = deepcopy(tree)
    for _ in range(dice.choice((1, 1, 2, 3))):
        if not (places := list(slots(tree))):
            break
        (node, key), (donor, name), how = dice.choice(places), dice.choice(places), dice.randrange(8)
        if how == 0:
            del node[key]
        elif how == 1 and isinstance(node, dict):
            node[dice.choice((damaged_text(dice, key), dice.choice(WORDS), str(name)))] = node.pop(key)
        elif how == 2:
            node[key] = deepcopy(dice.choice((donor[name], *VALUES[:3])))
        elif how < 7 and isinstance(node[key], str):
            node[key] = dice.choice((damaged_text(dice, node[key]), dice.choice(WORDS)))
        else:
            node[key] = deepcopy(dice.choice(VALUES))
    return tree
