"""How long `runs` takes to search 100,000 runs of five changes each, in SQLite."""

import os
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from click.testing import CliRunner

from storeplan.state.connection import connect
from storeplan_cli.main import cli

RUNS = 100_000
ROUNDS = 3
SEARCHES = {
    "The newest runs": ((), 20),
    "A price that one run in 200 changed": (("--only", "tide/play/product/p7/price"), 20),
    "A price that only the first run changed": (("--only", "*/first/price"), 1),
    "An actor who made only the first run": (("--by", "founder"), 1),
    "Every price, by that actor": (("--only", "*/price", "--by", "founder"), 1),
}


def fill(database):
    def numbers(count):
        return f"WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < {count - 1})"

    database.write(
        f"{numbers(RUNS)} INSERT INTO runs (project, id, command, actor, host, dirty, started)"
        " SELECT ?, 'r' || i, 'apply', CASE i WHEN 0 THEN 'founder' ELSE 'bot' END, 'runner', 0, 1 + i FROM n",
        database.project,
    )
    product = "CASE i WHEN 0 THEN 'first' ELSE 'p' || (i - i / 1000 * 1000) END"
    database.write(
        f"{numbers(RUNS * 5)} INSERT INTO outcomes (project, run, address, action, status, message, fields)"
        f" SELECT ?, 'r' || (i / 5), 'tide/play/product/' || {product} || '/price', 'update', 'done', '', '[]' FROM n",
        database.project,
    )


def milliseconds(folder, words, expected):
    start = time.perf_counter()
    result = CliRunner().invoke(cli, ["-C", folder, "runs", *words])
    assert result.stdout.count(" apply by ") == expected, result.output
    return (time.perf_counter() - start) * 1000


def measure():
    with tempfile.TemporaryDirectory() as folder:
        with closing(connect(Path(folder))) as database:
            fill(database)
        print(f"| Search | ms at {RUNS:,} runs |\n|---|--:|")
        for name, search in SEARCHES.items():
            print(f"| {name} | {statistics.median(milliseconds(folder, *search) for _ in range(ROUNDS)):.0f} |")


if __name__ == "__main__":
    os.environ.pop("STOREPLAN_STATE", None)  # It must not fill anyone's shared history.
    measure()
