import pickle
import weakref

import numpy as np
import pytest

from lmm_agent import LmmError, Table


@pytest.fixture
def table():
    rows = [["Peru", "34"], {"pop": "18.5", "country": "Chad"}, ["Fiji"]]
    return Table(["country", "pop"], rows, name="lands", synonyms={"pop": "population"})


def test_rows_are_a_sequence_of_plain_values(table):
    assert list(table.rows) == [("Peru", 34), ("Chad", 18.5), ("Fiji", None)]
    assert (table.rows[-1], table.rows[1:2], len(table)) == (("Fiji", None), [("Chad", 18.5)], 3)
    assert {type(cell) for row in table.rows for cell in row} == {str, float, type(None)}
    with pytest.raises(IndexError):
        table.rows[3]


def test_a_column_gives_some_rows_and_cannot_be_changed(table):
    column = table.column("country")
    assert column.take([2, 0]).plain() == ["Fiji", "Peru"]
    assert column.plain(np.array([False, True, False])) == ["Chad"]
    assert column.plain([]) == []
    with pytest.raises(ValueError, match="read-only"):
        column.values[0] = 1


def test_an_unknown_column_gets_the_nearest_name_or_the_list(table):
    with pytest.raises(LmmError, match=r'No column "contry" in lands\. Did you mean "country"'):
        table.column("contry")
    with pytest.raises(LmmError, match='It has "country", "pop"'):
        table.column("area")


def test_it_pickles_and_can_key_a_cache(table):
    copy = pickle.loads(pickle.dumps(table))
    assert (copy.rows, copy.synonyms) == (table.rows, {"pop": ("population",)})
    assert copy not in weakref.WeakSet([table])


def test_it_prints_aligned_and_short(table):
    assert str(table).splitlines() == ["country   pop", "Peru       34", "Chad     18.5", "Fiji"]
    assert str(Table(["n"], [[n] for n in range(5000)])).endswith("19\n... 5,000 rows in all")


def test_it_can_be_queried_and_profiled(table):
    assert table.query("(num pop gt 20)").rows == [("Peru", 34)]
    assert "3 rows" in str(table.profile())


def test_it_may_have_no_rows():
    assert (Table(["a"], []).header, Table(["a"], []).rows) == (("a",), [])


@pytest.mark.parametrize(
    ("header", "rows", "options", "message"),
    [
        ("ab", [], {}, "header must be a list"),
        ([], [], {}, "no columns"),
        (["a"], ["x"], {}, "Each row must be a list"),
        (["a"], [[1], [1, 2]], {}, "Row 2 has 2 cells"),
        (["a"], [{"b": 1}], {}, "the key 'b'"),
        (["a"], [], {"name": ""}, "name must be text"),
        (["a"], [], {"synonyms": {"b": "c"}}, 'No column "b"'),
        (["a"], [], {"synonyms": {"a": 1}}, "must be a word"),
    ],
)
def test_misuse_is_named(header, rows, options, message):
    with pytest.raises(LmmError, match=message):
        Table(header, rows, **options)
