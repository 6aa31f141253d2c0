"""Replaces users' files, each whole or not at all."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from storeplan.api import BadInput, bad_input, shown
from storeplan.manifest.files import not_through_link


def replace_files(contents: Mapping[Path, bytes | None]) -> None:
    """All are written in full before the first takes its place, so a full disk leaves every file as it was.

    A file whose content is None is removed last.
    """
    spares: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            if content is None:
                continue
            real = not_through_link(path).resolve()
            real.parent.mkdir(parents=True, exist_ok=True)
            spares[real] = real.with_name(f".{real.name}.{os.getpid()}")
            spares[real].unlink(missing_ok=True)  # It could be a link.
            spares[real].write_bytes(content)
            if real.exists():
                shutil.copymode(real, spares[real])
        for path, spare in spares.items():
            spare.replace(path)
        for path in (path for path, content in contents.items() if content is None):
            path.unlink()
    except OSError as error:
        raise unwritable(path, error) from None
    finally:
        for spare in spares.values():
            with suppress(OSError):
                spare.unlink()


def unwritable(path: Path, error: OSError) -> BadInput:
    message = f"`{shown(path)}` cannot be written: {error.strerror}."
    return bad_input("unwritable-file", message, remedy="Clear the cause and run this again.")
