"""What workflow files are to hold. They keep the user's own steps, and one with other edits needs `--force`."""

import hashlib
import re
from pathlib import Path

from storeplan.api import Diagnostics, Origin, bad_input, shown

_STAMP = "# Written by `storeplan init --ci`, which leaves it alone once it is edited ({}).\n"
_BEGIN = "      # BEGIN your own steps. `storeplan init --ci` keeps what stands between these two lines.\n"
_END = "      # END your own steps."
NO_OWN_STEPS = _BEGIN + _END

_PLACES_OF_OWN_STEPS = (
    re.compile(rf"{re.escape(_BEGIN)}(.*?){re.escape(_END)}", re.DOTALL),
    # The first release had no markers, and asked for the build steps between a comment and its own step.
    re.compile(r"the manifest names\.\n(.*?)      - uses: \S+\n        with:\n          command: apply\n", re.DOTALL),
)


def workflow_files(bodies: dict[Path, str], force: bool) -> dict[Path, bytes]:
    """Raises `BadInput` if one of them has edits, unless `force` is given."""
    found, contents = Diagnostics(), {}
    for path, body in bodies.items():
        own_steps, is_edited = _read(path) if path.exists() else ("", False)
        if is_edited and not force:
            message = "This file has edits outside the place for your own steps, so no workflow was written."
            remedy = "Replace it with `--force`, and let `git diff` show which edits to bring back."
            found.error("edited", message, Origin(shown(path)), remedy)
        contents[path] = _stamped(body).replace(NO_OWN_STEPS, _BEGIN + own_steps + _END).encode()
    found.raise_errors()
    return contents


def _read(path: Path) -> tuple[str, bool]:
    """The user's own steps in a file, and whether the rest has been edited."""
    try:
        text, own_steps = path.read_text(encoding="utf-8-sig", errors="replace"), ""
    except OSError as error:
        raise bad_input("unwritable-file", f"`{shown(path)}` cannot be written: {error.strerror}.") from None
    if place := next(filter(None, (pattern.search(text) for pattern in _PLACES_OF_OWN_STEPS)), None):
        own_steps, text = place[1], text[: place.start(1)] + text[place.end(1) :]
    return own_steps, text != _stamped(text.partition("\n")[2])


def _stamped(body: str) -> str:
    return _STAMP.format(hashlib.sha256(body.encode()).hexdigest()[:8]) + body
