"""Why a local file cannot be used, and what to do about it. Only a damaged file is ever to be moved away."""

import errno
import sqlite3

from filelock import Timeout

_NO_ROOM = "Free some space on that disk, or raise the quota or the limit on file size. The state is not damaged."
_NO_RIGHT = "Give this user the right to write there, or run storeplan in a checkout that it may write to."
_BUSY = "Another program holds it open for writing. Wait for that program, or end it."
_DAMAGED = "Move the damaged file away. The stores are the truth, so only history is lost."
_FAILING = "Check that the disk works and has room, and that no quota or limit on file size is reached."
_IN_THE_WAY = "Check that this user may write there, and that no other file or folder has that name."

_BY_ERRNO = {
    errno.ENOSPC: _NO_ROOM,
    errno.EDQUOT: _NO_ROOM,
    errno.EFBIG: _NO_ROOM,
    errno.EACCES: _NO_RIGHT,
    errno.EPERM: _NO_RIGHT,
    errno.EROFS: _NO_RIGHT,
    errno.EIO: _FAILING,
}
_BY_SQLITE_CODE = {
    sqlite3.SQLITE_FULL: _NO_ROOM,
    sqlite3.SQLITE_READONLY: _NO_RIGHT,
    sqlite3.SQLITE_PERM: _NO_RIGHT,
    sqlite3.SQLITE_BUSY: _BUSY,
    sqlite3.SQLITE_LOCKED: _BUSY,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_ERROR: _DAMAGED,  # Such as a table that is missing.
    sqlite3.SQLITE_IOERR: _FAILING,
}
_PRIMARY_CODE = 0xFF  # The higher bits of SQLite's code say which operation failed.


def cause_of(error: OSError | sqlite3.Error) -> str:
    if isinstance(error, Timeout):
        return "it is locked"
    return error.strerror if isinstance(error, OSError) and error.strerror else str(error)


def way_out_of(error: OSError | sqlite3.Error) -> str:
    if isinstance(error, Timeout):
        return _BUSY
    if isinstance(error, OSError):
        return _BY_ERRNO.get(error.errno or 0, _IN_THE_WAY)
    return _BY_SQLITE_CODE.get(getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE, _IN_THE_WAY)
