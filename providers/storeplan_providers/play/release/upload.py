"""Google's resumable upload. After a cut it asks what has arrived, and sends only the rest."""

from pathlib import Path
from urllib.parse import urlsplit

from storeplan.api import (
    CREATE_UNIQUE,
    READ,
    SCRATCH,
    Answer,
    FilePart,
    Json,
    Later,
    Refused,
    Request,
    Step,
    Steps,
    Unclear,
    protect,
)

_CHUNK = 64 * 2**20  # A multiple of 256 KiB, as Google demands.
_PATIENCE_SECONDS = 180
_SILENCE_SECONDS = 300  # Play answers the last bytes only once it has looked the whole file over.


async def upload(steps: Steps, path: str, file: Path) -> Json:
    """`path` is the API's, without `/upload`. Returns the resource that Play has made of the file."""
    size = file.stat().st_size
    headers = {"X-Upload-Content-Type": "application/octet-stream", "X-Upload-Content-Length": str(size)}
    start = Request("POST", f"/upload{path}", {"uploadType": "resumable"}, headers=headers, whole=True)
    opened: Answer = await steps.send(Step(start, SCRATCH))
    # The query is a credential. Requests are printed and journalled without theirs.
    location = urlsplit(opened.headers["location"])
    session = f"{location.path}?{protect(location.query)}"
    held = 0
    while (answer := await _advance(steps, session, file, held, size)).status == 308:
        held = _held(answer)
    return answer.body


async def _advance(steps: Steps, session: str, file: Path, held: int, size: int) -> Answer:
    """Sends the next chunk until Play has more than `held` bytes or has the whole file, and returns that answer."""
    length, why = min(_CHUNK, size - held), "Google Play keeps nothing of what is sent."
    chunk = {"Content-Range": f"bytes {held}-{held + length - 1}/{size}"}
    send = Request(
        "PUT", session, content=FilePart(file, held, length), headers=chunk, whole=True, silence=_SILENCE_SECONDS
    )
    ask = Request("PUT", session, headers={"Content-Range": f"bytes */{size}"}, whole=True, silence=_SILENCE_SECONDS)
    async for _ in steps.polling(_PATIENCE_SECONDS):
        try:
            answer: Answer = await steps.send(Step(send, CREATE_UNIQUE) if length else Step(ask, READ))
        except Unclear as fault:
            why = str(fault)
            answer = await _asked(steps, ask)
        if answer.status != 308 or _held(answer) > held:
            return answer
    raise Later(f"{why} The upload of {file.name} has stalled at {held / size:.0%}. Run this again.")


async def _asked(steps: Steps, ask: Request) -> Answer:
    try:
        answer: Answer = await steps.send(Step(ask, READ))
    except (Unclear, Refused) as fault:
        # Any other refusal is Play's verdict on the file.
        if isinstance(fault, Refused) and fault.status not in (0, 404, 410):
            raise
        raise Later(f"{fault} The upload cannot go on. Run this again.") from None
    return answer


def _held(answer: Answer) -> int:
    return int(answer.headers["range"].rpartition("-")[2]) + 1 if "range" in answer.headers else 0
