"""Why a query does not run."""

from __future__ import annotations

from collections.abc import Iterable

from lmm_agent.core.errors import UsageError
from lmm_agent.language.nearest import nearest


class QueryError(UsageError):
    """A query does not fit its table. The message is fit to be shown as the refusal."""

    is_public = True


def unknown(what: str, name: str, known: Iterable[str]) -> QueryError:
    """An error that says ``what`` is missing, and offers the known names nearest to ``name``."""
    offers = " or ".join(f'"{offer}"' for offer in nearest(name, known))
    return QueryError(f"{what}; did you mean {offers}?" if offers else f"{what}.")
