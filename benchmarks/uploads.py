"""One large build to each store, whole and with the connection cut at 90%. It needs about 4 GB of scratch disk."""

import argparse
import sys

import yaml
from harness import APP, bench, binaries

MOST_MEGABYTES, MOST_EXTRA = 150, 0.15
STORES = {
    "App Store": (
        {"apple": {"bundle_id": APP}, "releases": {"2.0": {"apple": {"ipa": "app.ipa"}}}},
        lambda folder, size: binaries.ipa(folder / "app.ipa", APP, "2.0", 7, padding=size, uses_encryption=False),
    ),
    "Play": (
        {"play": {"package": APP}, "releases": {"2.0": {"play": {"track": "internal", "bundle": "app.aab"}}}},
        lambda folder, size: binaries.aab(folder / "app.aab", APP, 7, "2.0", padding=size),
    ),
}


def upload(store, size, cut):
    """Prints its row, and returns whether it kept within the limits."""
    app, make = STORES[store]
    with bench() as run:
        size = make(run.folder, size).stat().st_size
        (run.folder / "storeplan.yaml").write_text(yaml.safe_dump({"format": 1, "apps": {"tide": app}}))
        if cut:
            run.store.fault("lose_before", method="PUT", after_bytes=int(size * 0.9))
        job = f"{store}, {size / 1e6:,.0f} MB" + (", cut at 90%" if cut else "")
        measure = run.measure(job, "apply", "--yes", "--allow", "publish")
        extra = sum(each["bytes"] for each in run.store.requests() if each["method"] == "PUT") / size - 1
        print(f"| {job} | {measure.requests} | {measure.median:.1f} | {measure.megabytes:.0f} | {extra:.2%} |")
        was_cut = run.store.faults_fired() == 1
        return was_cut == cut and measure.megabytes < MOST_MEGABYTES and 0 <= extra <= MOST_EXTRA


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    options = parser.parse_args()
    print("| Job | Requests | Seconds | Peak MB | Extra bytes |\n|---|--:|--:|--:|--:|")
    kept = [upload(store, options.megabytes * 10**6, cut) for store in STORES for cut in (False, True)]
    if not all(kept):
        sys.exit(f"An upload missed its cut, or took {MOST_MEGABYTES} MB or over {MOST_EXTRA:.0%} more bytes.")
