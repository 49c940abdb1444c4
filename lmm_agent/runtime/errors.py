"""What a pool reports besides the errors of its agents."""

from lmm_agent.core.errors import LmmError


class TaskCancelledError(LmmError):
    """The run was stopped before this task could end."""


class UncertainCallError(LmmError):
    """A tool call was cut off midway, so it may or may not have had its effect."""

    def __init__(self, *calls: str) -> None:
        super().__init__(*calls)

    def __str__(self) -> str:
        return (
            f"The effect of {' and '.join(self.args)} is uncertain: it was cut off midway, and is "
            "not repeated. Check whether it happened, or mark the tool idempotent=True."
        )


class FailedCallError(LmmError):
    """A tool call failed in an earlier try, perhaps after it had had its effect."""


class StaleResultError(LmmError):
    """A result from before a run was resumed rests on data that has changed since."""

    def __init__(self, *sources: str) -> None:
        super().__init__(*sources)

    def __str__(self) -> str:
        return (
            f"The {' and the '.join(self.args)} have changed since this task read them, before "
            "the run was resumed. It is not repeated, as it may have had effects. Run it again "
            "for a result from the present data."
        )


class ClusterError(LmmError):
    """A Dask cluster cannot be reached, or cannot run the agents."""
