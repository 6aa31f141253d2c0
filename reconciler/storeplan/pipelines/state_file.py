"""The state database on its way into an artifact and back. In a public repository anyone can download that.

The database has slow, salted hashes of secrets, such as the review password, against which a stranger could test
guesses. So it is encrypted if the job has a key, and otherwise those hashes are left out wherever strangers can look.
"""

import base64
import hashlib
import os
import sqlite3
from contextlib import closing

from cryptography.fernet import Fernet, InvalidToken

from storeplan.core.diagnostic import Diagnostic, bad_input
from storeplan.pipelines.forge import Files
from storeplan.pipelines.job import CiJob
from storeplan.state.database import state_folder
from storeplan.transport.redaction import protect

_KEY = "STOREPLAN_STATE_KEY"
_PLAIN, _ENCRYPTED = "state.db", "state.db.encrypted"
_SHORTEST_KEY = 32
_MAKE_ONE = f"Set the secret {_KEY} to the output of `openssl rand -hex 32`, the same for every job."
_FORGETS_SECRETS = Diagnostic(
    "public-state",
    "Anyone can download this repository's artifacts, so the state keeps no trace of the manifest's secrets. "
    "A secret that changes, such as the review password, is not noticed and not sent.",
    remedy=f"{_MAKE_ONE} If the workflows do not name it yet, run `storeplan init --ci` again.",
    severity="warning",
)


def put_back(job: CiJob, files: Files) -> None:
    """Installs the artifact's database, in place of any that an earlier job has left on this runner."""
    content, cipher = files.get(_PLAIN), _cipher()
    if _ENCRYPTED in files:
        try:
            content = cipher.decrypt(files[_ENCRYPTED]) if cipher else None
        except InvalidToken:
            content = None
        if content is None:
            message = f"The pipeline's state is encrypted, and this job's {_KEY} is missing or is another."
            raise bad_input("bad-state", message, remedy="Give every job the same key, or delete that artifact.")
    if content is not None:
        folder = state_folder(job.folder, sandbox=False)
        for old in folder.glob(f"{_PLAIN}*"):
            old.unlink()
        (folder / _PLAIN).write_bytes(content)


def hand_on(job: CiJob) -> None:
    """Copies the database into the job's artifact. Nothing reaches that folder before it is fit to be seen."""
    database = state_folder(job.folder, sandbox=False) / _PLAIN
    if not database.exists() or os.environ.get("STOREPLAN_STATE"):
        return
    cipher, scratch = _cipher(), database.with_name(f"{_PLAIN}.copy")
    with closing(sqlite3.connect(database)) as source, closing(sqlite3.connect(scratch, isolation_level=None)) as copy:
        source.backup(copy)
        if not cipher and job.forge.artifacts_are_public and _drop_hashes(copy):
            job.watcher.diagnostics([_FORGETS_SECRETS])
    content = scratch.read_bytes()
    scratch.unlink()
    if cipher:
        (job.out / _ENCRYPTED).write_bytes(cipher.encrypt(content))
    else:
        (job.out / _PLAIN).write_bytes(content)


def _drop_hashes(copy: sqlite3.Connection) -> bool:
    """Removes the hashes of secrets. Returns whether one was of a manifest's secret, which plans would have used.

    The hashes of actions' credentials go too; only `replay` needs them. So do actions' outputs, which may be a private
    server's answers, except for the list of what `store.apply` changed, which flows need.
    """
    dropped = copy.execute("""DELETE FROM marks WHERE value LIKE '{"env":%' AND other != 'null'""").rowcount
    copy.execute("UPDATE actions SET credentials = '' WHERE credentials != 'none'")
    copy.execute("UPDATE actions SET outputs = '{}' WHERE json_extract(outputs, '$.changed') IS NULL")
    copy.execute("VACUUM")  # Deleted rows would otherwise stay in the file's free pages.
    return dropped > 0


def _cipher() -> Fernet | None:
    if not (key := protect(os.environ.get(_KEY, "").strip())):
        return None
    if len(key) < _SHORTEST_KEY:
        raise bad_input("bad-credentials", f"{_KEY} is short enough to be guessed.", remedy=_MAKE_ONE)
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(key.encode()).digest()))
