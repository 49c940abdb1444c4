"""``to_pandas`` keeps every value and its type."""

import sys
from datetime import date, datetime

import pandas as pd
import pytest

from lmm_agent import LmmError, Table
from lmm_agent.serve.http.answers import Rows

HEADER = ["code", "count", "share", "open", "day", "moment"]
FULL = ["007", 2**60 + 1, 0.5, True, date(2024, 2, 29), datetime(2024, 2, 29, 9, 30)]


@pytest.mark.parametrize("others", [[], [["008", None, None, None, None, None], [None, *FULL[1:]]]])
def test_values_and_types_survive_with_or_without_empty_cells(others):
    table = Table(HEADER, [FULL, *others])
    frame = table.to_pandas()
    assert list(frame.columns) == HEADER
    assert "".join(dtype.kind for dtype in frame.dtypes) == "OifbMM"
    assert [frame[name][0] for name in HEADER] == [*FULL[:4], *map(pd.Timestamp, FULL[4:])]
    assert frame.isna().to_numpy().tolist() == [[c is None for c in row] for row in table.rows]


def test_the_frame_is_a_copy():
    table = Table(["n"], [[1], [2]])
    frame = table.to_pandas()
    frame.loc[0, "n"] = 9
    assert table.rows == [(1,), (2,)]


@pytest.mark.parametrize("kind", [Table, Rows])
@pytest.mark.parametrize("rows", [[], [("a", 1)]])
def test_local_and_remote_tables_agree(kind, rows):
    frame = kind(["name", "n"], rows).to_pandas()
    assert (list(frame.columns), list(frame.itertuples(index=False))) == (["name", "n"], rows)


@pytest.mark.parametrize("kind", [Table, Rows])
def test_a_missing_pandas_names_the_extra(kind, monkeypatch):
    table = kind(["n"], [(1,)])
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(LmmError, match=r"lmm-agent\[pandas\]"):
        table.to_pandas()
