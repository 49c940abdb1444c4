"""The root secret that an agent's keys are derived from."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from lmm_agent.core.errors import StorageError, UsageError
from lmm_agent.storage.home import Home

SECRET_BYTES = 32

_OTHERS = 0o077


def check_secret(secret: object) -> None:
    """Refuse what is too short to be a secret, or is a password."""
    if secret is not None and not (isinstance(secret, bytes) and len(secret) >= SECRET_BYTES):
        raise UsageError(
            f"root_secret must be {SECRET_BYTES} or more random bytes, such as those of "
            f"secrets.token_bytes({SECRET_BYTES})."
        )


def secret_of(home: Home) -> bytes:
    """The secret in a home, made if there is none. Processes that race all get the same one."""
    path = home.secret
    home.create()
    with home.writing():
        if not path.exists():
            _create(path)
        mode, secret = path.stat().st_mode, path.read_bytes()
    if os.name == "posix" and mode & _OTHERS:
        raise StorageError(
            f"Cannot use the secret {path}: others have access. Run chmod 600 on it."
        )
    if len(secret) != SECRET_BYTES:
        raise StorageError(
            f"Cannot use the secret {path}: it is damaged. Restore it from a backup."
        )
    return secret


def _create(path: Path) -> None:
    import tempfile

    # The draft is its owner's alone from the start. A link, unlike a rename, replaces nothing.
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f"{path.name}.") as draft:
        draft.write(os.urandom(SECRET_BYTES))
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            path.hardlink_to(draft.name)
