"""A first push of 39 locales with images, products and a build to both stores, on `sandbox serve --realistic`.

Each seed takes some minutes, nearly all of them spent waiting. The exit code says whether every one met the goals.
"""

import argparse
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import print_heading, print_row

from support import bad_day  # isort: skip
from support.sandbox import Sandbox
from support.world import APP, World


def push_on(seed):
    with tempfile.TemporaryDirectory() as scratch:
        flags = ("--realistic", f"--seed={seed}", f"--app={APP}")
        with Sandbox.start(Path(scratch, "sandbox"), *flags, record=False) as store:
            return bad_day.push(World(store, Path(scratch, "app")), locales=39, images=8)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, nargs="*", default=range(1, 21))
    parser.add_argument("--at-once", type=int, default=10)
    parser.add_argument("--output", type=Path, help="A folder for what each seed's commands print.")
    options = parser.parse_args()
    print_heading("Seed", "Exits", "Requests", "500 or 503", "Uploads", "Times needed", "Seconds", "Result")
    missed = 0
    with ThreadPoolExecutor(options.at_once) as pool:
        for seed, push in zip(options.seeds, pool.map(push_on, options.seeds), strict=True):
            exits, result = ", ".join(map(str, push.exits)), "; ".join(push.faults) or "converged"
            ratio = f"{push.uploads / push.needed:.3f}"
            print_row(seed, exits, push.requests, push.errors, push.uploads, ratio, round(push.seconds), result)
            missed += bool(push.faults)
            if options.output:
                options.output.mkdir(parents=True, exist_ok=True)
                (options.output / f"{seed}.txt").write_text(push.output, encoding="utf-8")
    print(f"\n{len(options.seeds) - missed} of {len(options.seeds)} seeds met the goals.")
    sys.exit(bool(missed))
