"""Runs the command line in a real process that starts with everything imported, for the many tests that kill one."""

import multiprocessing
import os
import pkgutil
import sys
from contextlib import contextmanager
from functools import cache
from multiprocessing import forkserver
from unittest import mock

import storeplan
import storeplan_cli
import storeplan_providers


@cache
def _context():
    context = multiprocessing.get_context("forkserver")
    packages = (storeplan, storeplan_cli, storeplan_providers)
    modules = [each.name for top in packages for each in pkgutil.walk_packages(top.__path__, f"{top.__name__}.")]
    libraries = [
        "PIL.PngImagePlugin",
        "anyio._backends._asyncio",
        "google.oauth2.service_account",
        "pytest",
    ]
    context.set_forkserver_preload([*libraries, *(name for name in modules if not name.endswith("__main__"))])
    # So that sets have the same order in every run of the tests.
    with mock.patch.dict(os.environ, PYTHONHASHSEED="0"):
        forkserver.ensure_running()
    return context


@contextmanager
def running_until_killed(arguments, folder, env):
    process = _context().Process(target=_main, args=(arguments, folder, env))
    process.start()
    try:
        yield process
    finally:
        process.kill()
        process.join()


def finished(arguments, folder, env, out, err, setup):
    """The exit code. The output goes to the two files, and `setup` is called first in the new process."""
    process = _context().Process(target=_main, args=(arguments, folder, env, out, err, setup))
    process.start()
    try:
        process.join(300)
        assert process.exitcode is not None, "The command hangs."
        return process.exitcode
    finally:
        process.kill()


def _main(arguments, folder, env, out=os.devnull, err=os.devnull, setup=None):
    from storeplan_cli.main import cli

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    sys.path[:0] = filter(None, env.get("PYTHONPATH", "").split(os.pathsep))
    os.dup2(os.open(out, os.O_WRONLY | os.O_CREAT), 1)
    os.dup2(os.open(err, os.O_WRONLY | os.O_CREAT), 2)
    if setup:
        setup()
    cli(arguments)
