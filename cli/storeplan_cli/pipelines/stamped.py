"""Writes workflow files. It keeps the user's own steps, and replaces no file that has other edits."""

import hashlib
import re
from pathlib import Path

from storeplan.api import Diagnostics, Origin, bad_input, shown
from storeplan.manifest.files import not_through_link

_STAMP = "# Written by `storeplan init --ci`, which leaves it alone once it is edited ({}).\n"
_BEGIN = "      # BEGIN your own steps. `storeplan init --ci` keeps what stands between these two lines.\n"
_END = "      # END your own steps."
NO_OWN_STEPS = _BEGIN + _END

_PLACES_OF_OWN_STEPS = (
    re.compile(rf"{re.escape(_BEGIN)}(.*?){re.escape(_END)}", re.DOTALL),
    # The first release had no markers, and asked for the build steps between a comment and its own step.
    re.compile(r"the manifest names\.\n(.*?)      - uses: \S+\n        with:\n          command: apply\n", re.DOTALL),
)


def write_workflows(bodies: dict[Path, str], force: bool) -> list[Path]:
    """Writes all of them, or none if one has edits."""
    found, texts = Diagnostics(), {}
    try:
        for path, body in bodies.items():
            own_steps = ""
            if path.exists():
                own_steps, is_edited = _read(path)
                if is_edited and not force:
                    message = "This file has edits outside the place for your own steps, so no workflow was written."
                    remedy = "Replace it with `--force`, and let `git diff` show which edits to bring back."
                    found.error("edited", message, Origin(shown(path)), remedy)
            texts[path] = _stamped(body).replace(NO_OWN_STEPS, _BEGIN + own_steps + _END)
        found.raise_errors()
        for path, text in texts.items():
            not_through_link(path).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise bad_input("unwritable-file", f"`{error.filename}` cannot be written: {error.strerror}.") from None
    return list(texts)


def _read(path: Path) -> tuple[str, bool]:
    """The user's own steps in a file, and whether the rest has been edited."""
    text, own_steps = path.read_text(encoding="utf-8-sig", errors="replace"), ""
    if place := next(filter(None, (pattern.search(text) for pattern in _PLACES_OF_OWN_STEPS)), None):
        own_steps, text = place[1], text[: place.start(1)] + text[place.end(1) :]
    return own_steps, text != _stamped(text.partition("\n")[2])


def _stamped(body: str) -> str:
    return _STAMP.format(hashlib.sha256(body.encode()).hexdigest()[:8]) + body
