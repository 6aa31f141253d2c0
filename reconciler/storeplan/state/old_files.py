"""Earlier versions of single files, read from git without checking anything out."""

import os
from collections.abc import Collection, Sequence
from io import BytesIO

from storeplan.state.git import Checkout

_DEEPEST = 2_000  # Commits. A large repository has far more, and walking them all would take seconds.


def earlier_commits(checkout: Checkout, files: Collection[str], most: int) -> dict[str, list[str]]:
    """For each file, HEAD and then the commit before each of its changes, newest first.

    `most` limits the changes of all the files together.
    """
    if not checkout.commit:
        return {name: [] for name in files}
    found = {name: [checkout.commit] for name in files}
    revisions = ["HEAD"]
    if too_deep := checkout.read("rev-list", "--first-parent", f"--skip={_DEEPEST}", "-1", "HEAD", "--").strip():
        revisions.append(f"^{too_deep}")
    form = "--first-parent", "--no-show-signature", "--no-renames", "--name-only", "-z", "--format=%x01%P"
    log = checkout.read("log", f"-{most}", *form, "--stdin", feed="\n".join([*revisions, "--", *files, ""]))
    for entry in log.split("\x01")[1:]:
        parents, *names = (each.strip("\n") for each in entry.split("\0"))
        for name in names:
            if parents and name in found:
                found[name].append(parents.split()[0])
    return found


def contents(checkout: Checkout, versions: Sequence[tuple[str, str]]) -> list[bytes]:
    """For each pair of a commit and a file, what that file held. Empty where the commit lacks it."""
    if not versions:
        return []
    asked = "".join(f"{commit}:{name}\n" for commit, name in versions)
    answer = BytesIO(os.fsencode(checkout.read("cat-file", "--batch", feed=asked)))
    found = []
    for _ in versions:
        size = answer.readline().strip().rpartition(b" ")[2]  # The line ends in the size, or in "missing".
        found.append(answer.read(int(size) + 1)[:-1] if size.isdigit() else b"")
    return found
