"""Why a path gave no answer, in the same words for every kind of target."""

from __future__ import annotations

import errno
import os
from typing import Iterable

from jetdoctor.hosts.requests import Request

# A powered-down sensor answers EAGAIN and a process that ended answers ESRCH: neither is a fault.
_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.EAGAIN, errno.ENODATA, errno.ESRCH)
_BY_MESSAGE = {os.strerror(code): code for code in (*_ABSENT, errno.EACCES, errno.EPERM)}


def first_failure(request: Request, errors: Iterable[tuple[str, OSError]]) -> dict[Request, str]:
    for path, error in errors:
        if error.errno not in _ABSENT:
            reason = "needs root" if isinstance(error, PermissionError) else (error.strerror or "unreadable").lower()
            return {request: f"{path}: {reason}"}
    return {}


def irregular(path: str, is_folder: bool) -> OSError:
    return OSError(errno.EINVAL, "is a folder" if is_folder else "is not a regular file", path)


def error_in(complaint: str, path: str) -> OSError:
    """Return the error that a tool's complaint ends with, as in `head: cannot open 'x': Permission denied`."""
    message = complaint.strip().partition("\n")[0].rpartition(": ")[2][:200]
    return OSError(_BY_MESSAGE.get(message, errno.EIO), message, path)
