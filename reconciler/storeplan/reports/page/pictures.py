"""Thumbnails of the images that a plan changes: the new ones from their files, the old ones from the store."""

import base64
import io
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

import httpx
from PIL import Image

from storeplan.core.assets import identity
from storeplan.core.change import FieldShape, Plan
from storeplan.transport.blocking import blocking_client, patiently
from storeplan.transport.failures import NoAnswer
from storeplan.transport.patience import Backoff, patience
from storeplan.transport.redaction import REDACTED
from storeplan.transport.trace import origin_of, traced

MOST_PICTURES = 600
MOST_BYTES = 12_000_000  # Of all thumbnails, as they stand in the page.
_BOX = (640, 400)  # Twice what the page shows, for dense screens.
_MOST_DOWNLOAD = 30_000_000
_MOST_PIXELS = 40_000_000
_DOWNLOAD_SECONDS = 30  # For all of them, since an apply waits for this.
_SILENCE_SECONDS = 10
_WORKERS = 4
_NO_ROOM = "Left out to keep this page small"


class Thumbnail(NamedTuple):
    data: str  # WebP, in base64.
    width: int
    height: int


class _Unavailable(Exception):
    """With the reason, which the page shows in the image's place."""


class Gallery:
    """Each image once, by checksum. An image that cannot be had never fails a report."""

    def __init__(self) -> None:
        self.found: dict[str, Thumbnail | str] = {}
        self._bytes = 0

    def get(self, checksum: str) -> Thumbnail | str:
        return self.found.get(checksum, _NO_ROOM)

    def collect(self, plan: Plan) -> None:
        """Call it before the first write, and while a sandbox runs: the store's images are gone after that."""
        with blocking_client(_SILENCE_SECONDS) as client, ThreadPoolExecutor(_WORKERS) as pool:
            download = partial(_download, client, time.monotonic() + _DOWNLOAD_SECONDS)
            sources: dict[str, Callable[[], Thumbnail]] = {}
            for checksum, local, source in _sources(plan, download):
                if checksum not in self.found and (local or checksum not in sources):
                    sources[checksum] = source
            chosen = list(sources)[: max(0, MOST_PICTURES - len(self.found))]
            for checksum, made in zip(chosen, pool.map(_attempt, map(sources.__getitem__, chosen)), strict=True):
                self._bytes += len(made.data) if isinstance(made, Thumbnail) else 0
                self.found[checksum] = made if self._bytes <= MOST_BYTES else _NO_ROOM


def _sources(
    plan: Plan, download: Callable[[str | None, str], Thumbnail]
) -> Iterator[tuple[str, bool, Callable[[], Thumbnail]]]:
    """The detail of a field of the shape `assets` has, for each live file, a URL of its picture or null."""
    folder = Path(plan.manifest).parent
    endpoints = {target.address: target.endpoint for target in plan.targets}
    for change in plan.changes:
        endpoint = endpoints.get(f"{change.app}/{change.store}", "")
        for field in (each for each in change.fields if each.shape == FieldShape.ASSETS):
            for file in field.after or ():
                yield identity(file), True, partial(_local, folder / file["path"], file["mime"])
            urls = dict(enumerate(field.detail or ()))
            for position, file in enumerate(field.before or ()):
                if not file.get("leftover"):
                    yield identity(file), False, partial(download, urls.get(position), endpoint)


def _attempt(source: Callable[[], Thumbnail]) -> Thumbnail | str:
    try:
        return source()
    except _Unavailable as reason:
        return str(reason)
    except (NoAnswer, httpx.HTTPError, httpx.InvalidURL):
        return "The store's image could not be fetched"
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return "Not readable as an image"


def _local(path: Path, mime: str) -> Thumbnail:
    if not mime.startswith("image/"):
        raise _Unavailable("A video, which this page does not play")
    with path.open("rb") as file:
        return _thumbnail(file)


def _download(client: httpx.Client, deadline: float, url: str | None, endpoint: str) -> Thumbnail:
    """With no token and no redirect."""
    if not url:
        raise _Unavailable("The store gives no picture of this")
    if not _may_fetch(httpx.URL(url), endpoint):
        raise _Unavailable("The store's link is not one that is followed")
    late = _Unavailable("Not fetched: the time for the store's images ran out")

    def send() -> httpx.Response:
        if time.monotonic() > deadline:
            raise late
        with traced("Picture", "GET", f"{origin_of(url)}/{REDACTED}") as one:
            answer = client.send(client.build_request("GET", url), stream=True)
            if one:
                one.answered(answer.status_code, answer.headers, None)
        return answer

    # One image must leave most of the time to the others.
    backoff = Backoff(min(patience(), _SILENCE_SECONDS))
    with closing(patiently("The store", send, backoff, repeatable=True)) as answer, io.BytesIO() as content:
        if answer.status_code != httpx.codes.OK:
            raise _Unavailable(f"The store answered {answer.status_code} for this image")
        for chunk in answer.iter_bytes():
            content.write(chunk)
            if content.tell() > _MOST_DOWNLOAD:
                raise _Unavailable("Too large to show")
            if time.monotonic() > deadline:
                raise late
        return _thumbnail(content)


def _may_fetch(url: httpx.URL, endpoint: str) -> bool:
    """A real store keeps its images on other hosts. A stand-in serves its own, so a rehearsal stays where it is."""
    if endpoint == "sandbox":
        return url.host == "127.0.0.1"
    return url.netloc == httpx.URL(endpoint).netloc if endpoint else url.scheme == "https"


def _thumbnail(file: BinaryIO) -> Thumbnail:
    with Image.open(file, formats=("PNG", "JPEG", "WEBP")) as image, io.BytesIO() as packed:
        if image.width * image.height > _MOST_PIXELS:
            raise _Unavailable("Too large to show")
        small = image if image.mode in ("RGB", "RGBA") else image.convert("RGBA")
        small.thumbnail(_BOX, reducing_gap=1)
        small.save(packed, "WEBP", quality=70, method=2)
        return Thumbnail(base64.b64encode(packed.getvalue()).decode(), small.width, small.height)
