"""Running a pool's tasks on Dask distributed.

The pool keeps the order of work, the retries and the journal; a worker only makes single tries.
``dispatch`` is the pool's side, ``worker`` the worker's, and ``relay`` the line between a worker's
tool calls and the pool's journal. Only this module imports without the ``cluster`` extra.
"""

from lmm_agent.core.errors import UsageError
from lmm_agent.core.extras import require_extra


def check_cluster(cluster: object) -> None:
    """Raise unless this is a client, a cluster or an address, and Dask is installed."""
    require_extra("cluster", "distributed", needed_by="A cluster")
    from distributed import Client
    from distributed.deploy.cluster import Cluster

    if not isinstance(cluster, Client | Cluster | str) or cluster == "":
        raise UsageError(
            f'cluster must be a Dask client or an address such as "tcp://host:8786", '
            f"not {cluster!r}."
        )
