"""One secret that holds all of an account's variables, for a fleet with more of those than GitHub takes secrets."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from storeplan.core.diagnostic import BadInput, bad_input
from storeplan.transport.redaction import protect

_PREFIX = "STOREPLAN_ACCOUNT_"


@contextmanager
def unpacked_accounts() -> Iterator[None]:
    """While it lasts, each `STOREPLAN_ACCOUNT_NAME` is replaced by the variables in its JSON object."""
    bundles = {name: text for name, text in os.environ.items() if name.startswith(_PREFIX) and text.strip()}
    variables = {name: value for bundle, text in bundles.items() for name, value in _variables(bundle, text).items()}
    before = {name: os.environ.get(name) for name in (*bundles, *variables)}
    os.environ.update(variables)
    for bundle in bundles:
        del os.environ[bundle]
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


def _variables(bundle: str, text: str) -> dict[str, str]:
    account = bundle.removeprefix(_PREFIX)
    try:
        # Not strict, since people paste a private key with its line breaks.
        given = json.loads(protect(text), strict=False)
    except ValueError:
        given = None
    if not isinstance(given, dict):
        raise _malformed(bundle, "is not a JSON object")
    if not all(re.fullmatch(rf"(?!STOREPLAN_)[A-Z_]+_{re.escape(account)}_[A-Z_]+", name) for name in given):
        raise _malformed(bundle, f"has a key that is no variable of the account {account}")
    # Google's key file may stand in it as an object.
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in given.items()}


def _malformed(bundle: str, problem: str) -> BadInput:
    example = f'{{"ASC_{bundle.removeprefix(_PREFIX)}_KEY_ID": "...", ...}}'
    return bad_input("bad-credentials", f"The secret {bundle} {problem}.", remedy=f"Write it like {example}.")
