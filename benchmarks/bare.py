"""The least work that any Python tool has to do for a job. `floor.py` runs this with a job as JSON.

It hashes the files, decodes those that the job uploads, and sends each round's requests all at once. It signs nothing,
reads no manifest, keeps no journal, and gets the shortest answer that the sandbox has.
"""

import asyncio
import hashlib
import json
import resource
import sys
from pathlib import Path

sys.modules["httpx._main"] = None  # As storeplan does.
import httpx  # noqa: E402


async def send(url, rounds, uploads):
    tls = httpx.create_ssl_context()
    lanes = [httpx.AsyncHTTPTransport(verify=tls) for _ in range(max(count for count, _ in rounds))]

    async def one(lane, upload):
        request = httpx.Request("PUT", url, content=next(uploads).read_bytes()) if upload else httpx.Request("GET", url)
        await (await lane.handle_async_request(request)).aread()

    for count, upload in rounds:
        await asyncio.gather(*(one(lane, upload) for lane in lanes[:count]))


def main(url, algorithm, rounds, decode):
    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, 4096))
    files = sorted(Path().glob("**/*.png"))
    for path in files:
        hashlib.new(algorithm, path.read_bytes()).hexdigest()
    uploads = files[: sum(count for count, upload in rounds if upload)]
    if uploads and decode:
        from PIL import Image

        for path in uploads:
            Image.open(path).load()
    asyncio.run(send(url, rounds, iter(uploads)))


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
