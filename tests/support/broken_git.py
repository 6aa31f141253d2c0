"""The ways in which git fails to read a checkout. Each returns the variables that a command then runs with."""

import os


def _missing(world):
    return {"PATH": str(world.folder / "no-programs")}


def _other_owner(world):
    # Git's own switch for this case, which works whoever owns the folder.
    return {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def _spoiling(name):
    def spoil(world):
        commit, branch = world.git("rev-parse", "HEAD"), world.git("symbolic-ref", "HEAD")
        path = world.folder / ".git" / name.format(branch=branch, commit=f"{commit[:2]}/{commit[2:]}")
        path.unlink()
        path.write_bytes(b"[\0" * 30)
        return {}

    return spoil


def _repository_gone(world):
    """As a linked work tree looks inside a container."""
    (world.folder / ".git").rename(world.folder.parent / f"{world.folder.name}.git")
    (world.folder / ".git").write_text(f"gitdir: {world.folder.parent}/elsewhere\n")
    return {}


# By name: how to break it, and words that name the cause.
BROKEN_GITS = {
    "missing": (_missing, "not installed"),
    "other-owner": (_other_owner, "safe.directory"),
    "head": (_spoiling("HEAD"), "not a git repository"),
    "config": (_spoiling("config"), "bad config"),
    "branch": (_spoiling("{branch}"), "HEAD"),
    "commit": (_spoiling("objects/{commit}"), "damaged"),
    "gone": (_repository_gone, "not a git repository"),
}
