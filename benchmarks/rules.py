"""What the runtime adds to an action, and whether a long journal slows `runs` and `replay`. Fails over its limits."""

import json
import os
import sqlite3
import statistics
import sys
import tempfile
import time
from contextlib import chdir, closing
from pathlib import Path

from click.testing import CliRunner

from storeplan_cli.main import cli

ROUNDS = 9
ACTIONS = 1000
MOST_MS_PER_ACTION = 2
MOST_SLOWDOWN = 2


def run(*arguments, feed=None):
    """In this process, since starting Python would hide any difference."""
    start = time.perf_counter()
    result = CliRunner().invoke(cli, [*arguments, "--format", "json"], input=feed, catch_exceptions=False)
    if result.exit_code:
        sys.exit(result.output)
    return (time.perf_counter() - start) * 1000, json.loads(result.stdout)


def declare(rules, actions):
    written = [
        {
            "name": f"rule-{rule}",
            "on": "custom",
            "actions": [
                {"kind": "log.write", "args": {"message": f"{rule}.{action} {{{{ event.subject_ref }}}}"}}
                for action in range(actions)
            ],
        }
        for rule in range(rules)
    ]
    apps = {"tide": {"play": {"package": "com.example.tide"}}}
    Path("storeplan.yaml").write_text(json.dumps({"format": 1, "apps": apps, "rules": written}))


def emit():
    return run("emit", "custom", feed=json.dumps({"id": os.urandom(8).hex()}))


def overhead():
    """The whole command, with loading and checking the manifest, and printing."""
    declare(10, ACTIONS // 10)
    first = emit()[0]
    return first / ACTIONS, statistics.median(emit()[0] for _ in range(ROUNDS)) / ACTIONS


def grow(runs):
    """Copies the first run's rows, as that many events would have left them."""
    numbers = f"WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < {runs})"
    with closing(sqlite3.connect(".storeplan/state.db")) as database, database:
        for table, columns in (
            (
                "runs",
                "i, project, 'r' || i, command, actor, host, job, git_commit, author, dirty, "
                "started, ended, exit, counts",
            ),
            ("events", "i, project, 'e' || i, 'r' || i, 'r' || i, body, lineage, due"),
            ("firings", "i, project, 'r' || i, 'e' || i, rule, digest, status, message"),
            (
                "actions",
                "i, i, position, kind, contract, identity, credentials, status, message, outputs, blockers, at",
            ),
        ):
            database.execute(f"{numbers} INSERT INTO {table} SELECT {columns} FROM n, {table} WHERE seq = 1")


def history(runs):
    declare(1, 1)
    first = emit()[1]["run"]
    grow(runs)
    jobs = {"runs": ("runs",), "runs RUN": ("runs", first), "replay RUN": ("replay", first)}
    return {job: statistics.median(run(*words)[0] for _ in range(ROUNDS)) for job, words in jobs.items()}


def in_empty_folder(work, *arguments):
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        return work(*arguments)


def main():
    in_empty_folder(history, 2)  # Imports everything.
    cold, warm = in_empty_folder(overhead)
    print(f"Per action: {warm:.2f} ms, and {cold:.2f} ms with compiling its template.\n")
    small, large = in_empty_folder(history, 100), in_empty_folder(history, 100_000)
    print("| Job | ms at 100 runs | ms at 100,000 runs |\n|---|--:|--:|")
    for job in small:
        print(f"| `{job}` | {small[job]:.1f} | {large[job]:.1f} |")
    if warm >= MOST_MS_PER_ACTION or any(large[job] > MOST_SLOWDOWN * small[job] for job in small):
        sys.exit(f"Over the limits of {MOST_MS_PER_ACTION} ms an action, or {MOST_SLOWDOWN} times as slow.")


if __name__ == "__main__":
    main()
