"""A column of very many different texts behaves as one of a few does."""

import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmm_agent import LmmAgent, Table
from lmm_agent.tables.column import Column, Kind
from lmm_agent.tables.engine.dictionary import Dictionary
from lmm_agent.tables.linking.prefixes import Prefixed, SoughtKeys
from lmm_agent.tables.linking.words import keys_of
from lmm_agent.tables.packing import pack, unpack
from lmm_agent.tables.texts import MANY_TEXTS, Texts

PIECES = [*"aAb19 ,.-_'é“ß½\n", "e\u0301", "1,000", "abcdefg", "........", "東京"]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES)).map("".join), min_size=1, unique=True)
SEEDED = settings(max_examples=200, deadline=None, derandomize=True)


@SEEDED
@given(TEXTS)
def test_texts_are_a_sequence(listed):
    texts = Texts.of(listed)
    assert [texts.index(text) for text in listed] == list(range(len(listed)))
    assert "absent" not in texts
    assert (texts[-1], texts[1:3]) == (listed[-1], tuple(listed[1:3]))
    assert texts.spliced({0: None}) == tuple(listed[1:])
    assert list(pickle.loads(pickle.dumps(texts))) == listed


@SEEDED
@given(TEXTS)
def test_a_prefix_hides_no_text_from_its_key(listed):
    index = Prefixed(Texts.of(listed))
    for code, key in enumerate(keys_of(listed)):
        assert (0, code) in set(index.find(SoughtKeys([key])))


@SEEDED
@given(st.one_of(TEXTS, st.lists(st.text("aAb \t", max_size=10), min_size=1, unique=True)))
def test_a_dictionary_finds_the_same_texts(listed):
    many, few = Dictionary(Texts.of(listed)), Dictionary(listed)
    for text in [*listed, "absent, and longer than any of them"]:
        assert many.find(text.upper()) == few.find(text.upper())


@pytest.mark.parametrize("odd", ["a`b", "nul\0", "\ud800"])
def test_packing_keeps_every_cell(odd):
    names = [odd, *(f"n{n}" for n in range(MANY_TEXTS))]
    numbers = [[low, high] + [None] * (len(names) - 2) for low, high in [(-128, 127), (-129, 0)]]
    numbers += ([bound] * len(names) for bound in (128, 2**31, 2**63 - 1, -(2**63)))
    columns = [Column.of(f"n{at}", Kind.INTEGER, cells) for at, cells in enumerate(numbers)]
    table = Table.from_columns([Column.of("name", Kind.TEXT, names), *columns])
    assert unpack(pack([table]))[0].rows == table.rows


@pytest.mark.parametrize("name", ["Zoë O'Neil", "zoe oneil", "ZOE O'NEIL"])
def test_one_of_many_names_is_found_in_a_home(tmp_path, name):
    rows = [f"Buyer {n:x}z,{n}" for n in range(2 * MANY_TEXTS)]
    path = tmp_path / "orders.csv"
    path.write_text("\n".join(["customer,amount", *rows, "Zoë O'Neil,-7"]), encoding="utf-8")
    LmmAgent(home=tmp_path / "home").ingest(path)
    assert LmmAgent(home=tmp_path / "home").ask_sync(f"total amount of {name}").value == -7
