"""A sample of `benchmarks/bad_days.py`: a smaller push, with more errors and with every wait cut short."""

import pytest

from support import bad_day

pytestmark = pytest.mark.slow

SHORT = {"latency_ms": 10, "list_lag": 0.3, "processing_seconds": 0.3, "play_bundle_seconds": 2, "outage_seconds": 1}


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_first_push_converges_in_one_run(world, seed):
    world.store.configure(bad_day_seed=seed, **SHORT)
    world.extra_env["STOREPLAN_PATIENCE"] = "20"
    push = bad_day.push(world, locales=8, images=8)
    assert (push.faults, push.exits) == ([], [0]), push.output
    assert push.errors
