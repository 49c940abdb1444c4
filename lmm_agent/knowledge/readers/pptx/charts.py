"""The figures behind a chart."""

from __future__ import annotations

import re
from datetime import date, timedelta
from typing import Any

from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.readers.content import ContentBuilder
from lmm_agent.knowledge.readers.grid import GridCell
from lmm_agent.knowledge.readers.pptx.text import text_of

_DAY_ZERO = date(1899, 12, 30)


def write_chart(chart: Any, builder: ContentBuilder) -> None:
    """Write a chart's title, and its figures as a table with a column for each series."""
    for title in chart.iterfind("{*}chart/{*}title"):
        builder.add(BlockKind.PARAGRAPH, text_of(title))
    for plot in chart.iterfind(".//{*}plotArea/*[{*}ser]"):
        columns = [_points(plot.find("{*}ser/{*}cat"))]
        columns += (_points(values) for values in plot.iterfind("{*}ser/{*}val"))
        names = [series.findtext("{*}tx//{*}v") or "" for series in plot.iterfind("{*}ser")]
        rows = [[GridCell(column.get(index, "")) for column in columns] for index in columns[0]]
        if rows:
            builder.add_table([[GridCell(name, is_header=True) for name in ("", *names)], *rows])


def _points(values: Any) -> dict[str, str]:
    """The values by their index, with percentages and dates as the chart shows them."""
    if values is None:
        return {}
    code = re.sub(r'"[^"]*"|\[[^]]*]|\\.', "", values.findtext(".//{*}formatCode") or "").lower()
    points: dict[str, str] = {}
    for point in values.iterfind(".//{*}pt"):
        points.setdefault(point.get("idx"), _formatted(point.findtext("{*}v") or "", code))
    return points


def _formatted(text: str, code: str) -> str:
    try:
        if "y" in code or "d" in code:
            return (_DAY_ZERO + timedelta(days=float(text))).isoformat()
        if "%" in code:
            return f"{float(text) * 100:.15g}%"
        return f"{float(text):.15g}" if code else text
    except (ValueError, OverflowError):
        return text
