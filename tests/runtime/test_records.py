"""What a journal gives back, and what it cannot be made to do."""

import json
import pickle
import sqlite3
import sys
import threading
from contextlib import closing
from dataclasses import dataclass, make_dataclass, replace
from datetime import date
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmm_agent import Answer, LmmError
from lmm_agent.records.values import decode, encode
from lmm_agent.runtime.ending import Unpicklable
from tests.runtime import writes_a_journal as program

FORMAT_1 = Path(__file__).with_name("fixtures") / "journal_1.sql"

ran = []


def note(*_):
    ran.append("function")


class Handle:
    def __init__(self, *_):
        ran.append("init")

    def __setstate__(self, state):
        ran.append("setstate")


@dataclass
class Scratch:
    path: str

    def __del__(self):
        ran.append("del")


def database(home):
    return closing(sqlite3.connect(home / "lmm-agent.sqlite3", isolation_level=None))


def stored(value):
    return decode(json.loads(json.dumps(encode(value))))


@pytest.fixture(scope="module")
def results():
    return program.results()


@pytest.fixture(scope="module", params=["this release", "release 0.1.0"])
def resumed(request, tmp_path_factory, results):
    home = tmp_path_factory.mktemp("home")
    if request.param == "this release":
        program.run(home, results)
    with database(home) as connection:
        if request.param == "this release":
            assert all(json.loads(r) for (r,) in connection.execute("SELECT record FROM journal"))
        else:
            connection.executescript(FORMAT_1.read_text(encoding="utf-8"))
    program.made.clear()
    outcomes, calls = program.run(home)
    assert (calls, program.made) == ([], [])
    return outcomes


@pytest.mark.parametrize("name", program.NAMES)
def test_a_result_comes_back_as_it_was(resumed, results, name):
    expected = results[name]
    found = resumed[name].error if isinstance(expected, Exception) else resumed[name].value
    assert type(found) is type(expected)
    if isinstance(expected, pd.DataFrame | pd.Series) and pd.__version__ < "3":
        # The stored journal has the dtypes of pandas 3, so only the cells can be compared.
        assert found.to_csv() == expected.to_csv()
    elif isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(found, expected)
    elif isinstance(expected, pd.Series):
        pd.testing.assert_series_equal(found, expected)
    elif isinstance(expected, Exception):
        assert (str(found), vars(found)) == (str(expected), vars(expected))
    elif name == "quote":
        assert (found.text, found.evidence) == ("A loan lasts three weeks.", expected.evidence)
        assert "Unpicklable" not in str(found.to_dict())
    elif name == "table":
        assert sorted(found.table.rows) == [("north", 2), ("south", 5)]
    else:
        assert repr(found) == repr(expected)
        assert name in ("arrays", "polars") or found == expected


def test_a_call_is_replayed_with_its_type(resumed):
    assert resumed["last"].value == program.Label("booked", date(2026, 3, 9))


scalars = st.none() | st.integers() | st.text() | st.binary() | st.dates() | st.datetimes()
scalars |= st.floats(allow_nan=False) | st.decimals(allow_nan=False) | st.timedeltas() | st.uuids()


@given(
    st.recursive(
        scalars | st.frozensets(scalars),
        lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(scalars, inner),
        max_leaves=10,
    )
)
def test_plain_values_survive(value):
    assert (stored(value), type(stored(value))) == (value, type(value))


def test_a_class_that_a_function_defines_is_found():
    @dataclass
    class Receipt:
        total: int

    assert stored(Receipt(3)) == Receipt(3)


def test_only_the_part_that_has_no_form_is_lost():
    loop = [1]
    loop.append(loop)
    answer = stored(Answer(answered=True, text="ok", value=[threading.Lock(), loop, 10**5000]))
    lock, (one, again), large = answer.value
    assert (type(lock), type(again), one, large) == (Unpicklable, Unpicklable, 1, 10**5000)
    assert replace(answer, value=None) == Answer(answered=True, text="ok")


@pytest.mark.parametrize(("added", "is_kept"), [(("n", int, 0), True), (("n", int), False)])
def test_a_class_may_gain_a_field_that_has_a_default(monkeypatch, added, is_kept):
    data = encode(program.Point(1, 2)), encode(program.Parcel(program.Grade.FINE))
    newer = make_dataclass("Parcel", ["grade", "stops", added])
    monkeypatch.setattr(program, "Parcel", newer)
    point, parcel = map(decode, data)
    assert point == (1, 2)
    assert parcel == newer(program.Grade.FINE, [], 0) if is_kept else "Parcel" in parcel.text


def as_json(module, name):
    value = ["object", module, name, ["tuple", "x"], ["dict", "path", "x"]]
    record = {"status": "completed", "value": value, "error": [value, "E"], "tries": 1}
    return json.dumps(record | {"uncertain": [], "sources": {}}).encode()


def as_pickle(module, name):
    value = f"c{module}\n{name}\n(Vx\ntR(dVpath\nVx\nsb.".encode()
    return pickle.dumps(("completed", 1, (), (value, "text"), (value, "E")))


@pytest.mark.parametrize("record", [as_json, as_pickle])
@pytest.mark.parametrize(
    ("module", "name"),
    [
        (__name__, "note"),
        (__name__, "Handle"),
        (__name__, "Scratch"),
        ("never_imported", "Thing"),
        ("lazy", "Thing"),
    ],
)
def test_a_record_cannot_import_or_call(tmp_path, monkeypatch, record, module, name):
    (tmp_path / "never_imported.py").write_text("class Thing(Exception): pass")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "lazy", lazy := type(sys)("lazy"))
    lazy.__getattr__ = note
    with database(tmp_path) as connection:
        connection.executescript(FORMAT_1.read_text(encoding="utf-8"))
        connection.execute(
            "UPDATE journal SET record = ? WHERE entry = '0'", [record(module, name)]
        )
    ran.clear()
    outcome = program.run(tmp_path)[0]["scalars"]
    assert (type(outcome.value), type(outcome.error)) == (Unpicklable, LmmError)
    assert (ran, "never_imported" in sys.modules) == ([], False)


def test_a_record_that_is_itself_a_call_is_damaged(tmp_path):
    with database(tmp_path) as connection:
        connection.executescript(FORMAT_1.read_text(encoding="utf-8"))
        connection.execute(
            "UPDATE journal SET record = ?", [f"\x80\4c{__name__}\nnote\n)R.".encode("latin-1")]
        )
    ran.clear()
    with pytest.raises(LmmError, match="damaged"):
        program.run(tmp_path)
    assert ran == []


def test_an_array_of_addresses_is_refused():
    forged = ["numpy.ndarray", "O", ["tuple", 1], ["bytes", "AQAAAAAAAAA="]]
    assert isinstance(decode(forged), Unpicklable)
