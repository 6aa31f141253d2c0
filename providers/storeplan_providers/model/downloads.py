"""Fetches a store's media for `pull`, and records which file there each download stands for."""

import hashlib
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from storeplan.api import Reader, checksums, together

_SIGNATURES = {b"\x89PN": ".png", b"\xff\xd8\xff": ".jpg"}


class Remote(NamedTuple):
    name: str
    url: str
    checksum: str


async def download_set(reader: Reader, remotes: Sequence[Remote], scratch: Path, algorithm: str) -> list[Path]:
    """The files in order, in a folder of their own under `scratch`."""
    folder = Path(tempfile.mkdtemp(dir=scratch))

    async def one(number: int, remote: Remote) -> checksums.PulledFile:
        given = PurePosixPath(remote.name)
        # The name is the store's, so it is reduced to what is safe in any path.
        stem = re.sub(r"[^\w-]+", "_", given.stem).lstrip("0123456789_-")[:60]
        path = folder / (f"{number:02}-{stem}" if stem else f"{number:02}")
        await reader.download(remote.url, path)
        with path.open("rb") as file:
            suffix = _SIGNATURES.get(file.read(3), ".mov" if given.suffix.lower() == ".mov" else ".mp4")
            file.seek(0)
            checksum = hashlib.file_digest(file, algorithm).hexdigest()
        return checksums.PulledFile(path.rename(path.with_suffix(suffix)).name, checksum, remote.checksum)

    entries = await together(one(number, remote) for number, remote in enumerate(remotes, 1))
    checksums.record_checksums(folder, entries)
    return [folder / entry.name for entry in entries]
