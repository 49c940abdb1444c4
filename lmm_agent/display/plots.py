"""``plot``: the figure that goes with a result."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lmm_agent.core.extras import require_extra

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from lmm_agent.core.answer import Answer


def asks_for_plot(answer: Answer) -> bool:
    """Whether it answers a request such as "plot the price over time"."""
    return answer.table is not None and any(step.kind == "plot" for step in answer.trace)


def plot(result: object, *, residuals: bool = False) -> Figure:
    """Draw a ``ThinkResult``, a fitted regressor, a prediction, a table or an answer that has one.

    With ``residuals``, draw what a formula leaves unexplained instead.

    The figure shows itself in a notebook; elsewhere, call its ``savefig``. It follows matplotlib's
    current style, and pyplot does not know of it, so it needs no display and no closing.
    Raises ``UsageError`` if the result has nothing to draw, or matplotlib is not installed.
    """
    require_extra("plot", "matplotlib", needed_by="plot")
    from lmm_agent.display.charts import chart, residual_chart

    return residual_chart(result) if residuals else chart(result)
