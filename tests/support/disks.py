"""Disks that really fail, also for root: a command runs in a mount namespace of its own, over a prepared folder."""

import os
import shutil
import subprocess
import sys

from support.programs import needs
from support.world import Ran

_UNSHARE = ("unshare", "--map-root-user", "--mount")
_AVAILABLE = shutil.which("unshare") and subprocess.run([*_UNSHARE, "true"], capture_output=True).returncode == 0
needs_mounts = needs(_AVAILABLE, "the right to make a mount namespace")

# Shell lines. `$0` is the folder.
READ_ONLY = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0"'
FULL = (
    'cp -a "$0" "$0.kept" && mount -t tmpfs -o size=2m none "$0" && cp -a "$0.kept/." "$0" && rm -r "$0.kept"'
    ' && { cat /dev/zero > "$0/filler" 2> /dev/null || true; }'
)
NO_FILE_MAY_GROW = "ulimit -f 0"


def run_on(world, breakage, folder, *arguments):
    """Runs the command line in a process for which `folder` is broken."""
    folder.mkdir(parents=True, exist_ok=True)
    script = f'{breakage} && cd "{world.folder}" && exec "$@"'
    command = [*_UNSHARE, "sh", "-c", script, folder, sys.executable, "-B", "-m", "storeplan", *arguments]
    done = subprocess.run(command, env=os.environ | world.env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    ran = Ran(done.returncode, done.stdout, done.stderr)
    assert "Traceback" not in ran.text and "fault in storeplan" not in ran.text, ran.text
    return ran
