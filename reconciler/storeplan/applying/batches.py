"""Gathers the items of changes that are ready at the same moment into one request."""

import asyncio
from collections.abc import Awaitable, Callable

from storeplan.applying.session import Session
from storeplan.core.faults import Refused
from storeplan.core.step import Batch, Step
from storeplan.core.want import Json

_GATHERING_SECONDS = 0.02
_Send = Callable[[Step], Awaitable[Json]]


async def join(session: Session, batch: Batch, item: Json, send: _Send) -> Json:
    """Adds the item to the batch that is being gathered, or starts one. Returns the item's part of the answer."""
    gathering = session.batches.get(batch.key)
    if gathering is None or len(gathering[0]) >= batch.limit:
        items: list[Json] = []
        gathering = session.batches[batch.key] = items, asyncio.ensure_future(_gathered(session, batch, items, send))
    items, sent = gathering
    position = len(items)
    items.append(item)
    result = (await asyncio.shield(sent))[position]
    if isinstance(result, Exception):
        raise result
    return result


async def _gathered(session: Session, batch: Batch, items: list[Json], send: _Send) -> list[Json]:
    """Sends the items once the batch is full, or a moment has passed in which no further item came."""
    count = -1
    while count < len(items) < batch.limit:
        count = len(items)
        await asyncio.sleep(_GATHERING_SECONDS)
    if batch.key in session.batches and session.batches[batch.key][0] is items:
        del session.batches[batch.key]
    return await _sent(batch, items, send)


async def _sent(batch: Batch, items: list[Json], send: _Send) -> list[Json]:
    """A refused batch is halved until the items at fault stand alone, so that they stop no others."""
    try:
        async with batch.around(items):
            return batch.results(await send(batch.step(items)))
    except Refused as refusal:
        if len(items) == 1 or refusal.status in (0, 401, 403):
            return [refusal] * len(items)
    half = len(items) // 2
    return [*await _sent(batch, items[:half], send), *await _sent(batch, items[half:], send)]
