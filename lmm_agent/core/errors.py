"""Every error that lmm-agent raises. A message names the thing, the cause and the remedy."""


class LmmError(Exception):
    """The root of every error that lmm-agent raises."""

    repeatable = True
    """False if another try could have an effect twice. A pool then makes none."""

    is_public = False
    """True if the message is written for whoever asked, so that a server may pass it on."""


class UsageError(LmmError, ValueError):
    """The caller misused the API. Trying again will not help."""


class ReadError(LmmError):
    """A file or page cannot be turned into a document."""

    def __init__(self, source: str, reason: str) -> None:
        super().__init__(source, reason)
        self.source = source
        self.reason = reason

    def __str__(self) -> str:
        return f"Cannot read {self.source}: {self.reason}"


class NetworkError(LmmError):
    """A request was refused by the guard, or failed on the way."""


class CanisterError(LmmError):
    """A call to a canister was rejected, failed, or gave a reply that cannot be verified."""


class StorageError(LmmError):
    """A home folder cannot be opened or written. What it holds is left as it was."""


class TaskTimeoutError(LmmError, TimeoutError):
    """An agent did not finish a task in the time that its pool allows."""
