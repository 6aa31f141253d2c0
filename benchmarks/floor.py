"""storeplan beside `bare.py`, the least that any Python tool has to do for the same job, at 200 ms a request."""

import json
import sys
from pathlib import Path

import workload
from harness import bench, print_heading, print_row

LOCALES, SETS = 39, 39 * 3
RUNS = 3


def rounds(shop, images):
    """For each of the three jobs, the fewest requests that can do it, as a list of rounds.

    A round is a number of requests that can go at once, and waits for the round before. `(number, True)` is a round
    that sends files.
    """
    if shop is workload.APP_STORE:
        # The app; its versions and app infos; each locale's sets.
        read = [1, 2, LOCALES]
        # The version; locales and review details; sets; then reserve, send, and commit along with the order.
        first = [1, 2, 1, 2 * LOCALES + 1, SETS, images, (images, True), images + SETS]
        return first, read, [*read, 1, 1, (1, True), 2]
    # A token; the edit; its listings; each set, which may be asked for only where there is a listing; dropping or
    # committing the edit. A set takes its order from its uploads.
    first = [1, 1, LOCALES, *[(SETS, True)] * shop.per_set, 1]
    return first, [1, 1, 1, SETS, 1], [1, 1, 1, SETS, 1, *[(1, True)] * shop.per_set, 1]


def bare(run, shop, job_rounds, decode):
    whole = [each if isinstance(each, tuple) else (each, False) for each in job_rounds]
    job = {
        "url": f"{run.store.url}/v1/apps",
        "algorithm": "md5" if shop is workload.APP_STORE else "sha256",
        "rounds": whole,
        "decode": decode,
    }
    uploads = sum(count for count, sends_files in whole if sends_files)
    runs = 1 if decode and uploads > 100 else RUNS  # Decoding that many images takes half a minute.
    return run.measure("", json.dumps(job), program=(sys.executable, Path(__file__).with_name("bare.py")), runs=runs)


if __name__ == "__main__":
    print_heading("Job", "storeplan", "Floor", "Ratio", "Floor with no decoding", "Ratio")
    for shop in (workload.APP_STORE, workload.PLAY):
        with bench(latency_ms=200) as run:
            images = workload.write(run.folder, shop, LOCALES)
            for (job, before), own in zip(workload.jobs(run, shop, images).items(), rounds(shop, images), strict=True):
                ours = run.measure(job, "apply", "--yes", before=before, runs=RUNS)
                floors = (bare(run, shop, own, decode) for decode in (True, False))
                print_row(
                    job,
                    ours.time,
                    *(cell for each in floors for cell in (each.time, f"{ours.median / each.median:.2f}")),
                )
