import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmm_agent import LmmError, Table


def names(table, query):
    return " ".join(row[0] for row in table.query(query).rows)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("team/Sales", "Ada Ben Fay"),
        ("TEAM/sales", "Ada Ben Fay"),
        ('city/"New York"', "Ben Eli"),
        ('"city/new  york"', "Ben Eli"),
        ("team/Sales city/Oslo", "Ada"),
        ("(team/Sales city/Oslo)", "Ada"),
        ('("team/Sales" city/Oslo)', "Ada"),
        ("(or city/Lima (and team/Design remote/yes))", "Cyd Fay"),
        ("team/S*", "Ada Ben Eli Fay"),
        ("city/*", "Ada Ben Cyd Eli Fay"),
        ("*/Lima", "Fay"),
        ("age/41", "Ben Eli"),
        ("(num age >= 34.5)", "Ben Eli"),
        ("(num joined lt 2021-01-01)", "Ben Eli"),
        ("joined/2021", "Ada Cyd"),
        ("(num joined gt 2021-03)", "Cyd Dee"),
        ("(num (month joined) eq March)", "Ada Dee"),
        ("(num (weekday joined) eq 1)", "Ada Ben Dee Eli"),
        ("(words city york)", "Ben Eli"),
        ("(words city yor)", ""),
        ("(empty age)", "Cyd"),
        ("(next name/Ben)", "Cyd"),
        ("(previous name/Ada)", ""),
        ("(rows 0 5 99)", "Ada Fay"),
        ("", "Ada Ben Cyd Dee Eli Fay"),
    ],
)
def test_queries(staff, query, expected):
    assert names(staff, query) == expected


def test_not_keeps_empty_cells_and_ne_does_not(staff):
    assert names(staff, "(not city/Oslo)") == "Ben Dee Eli Fay"
    assert names(staff, "(num city ne Oslo)") == "Ben Eli Fay"


def test_known_names_that_never_meet_give_an_empty_table(staff):
    found = staff.query("(and team/Support city/Oslo)")
    assert (len(found), found.header) == (0, staff.header)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("citty/Oslo", 'No column "citty" in staff; did you mean "city"?'),
        ("(not city/Olso)", 'No value "Olso" in city; did you mean "Oslo"?'),
        ("city/Atlantis", 'No value "Atlantis" in city.'),
        ("Oslo", "did you mean city/Oslo?"),
        ("(adn team/Sales)", 'no operator "adn"; did you mean "and"?'),
        ("(and team/Sales", 'a ")" is missing'),
        ("team/Sales)", 'Unexpected ")" at character 11'),
        ('city/"New York', "quote at character 6 is never closed"),
        ("(not team/Sales city/Oslo)", "(not QUERY)"),
        ("(num age about 30)", "gt|ge|lt|le|eq|ne"),
        ("(num age gt old)", '"age" is compared with a number, not with "old"'),
        ("(num age gt nan)", "compared with a number"),
        ("(num joined gt 03/04/2021)", "a date such as"),
        ("(num city gt 3)", '"city" holds text'),
        ("(num (year age) eq 3)", '"age" does not hold dates'),
        ("(num age eq (cell joined))", "cannot be compared"),
        pytest.param("(not " * 5000 + "age/41" + ")" * 5000, "nested", id="deep"),
        pytest.param("age/41 " * 20_000, "longer than", id="long"),
    ],
)
def test_a_bad_query_names_its_fault(staff, query, message):
    with pytest.raises(LmmError) as caught:
        staff.query(query)
    assert message in str(caught.value)


def test_names_may_hold_the_signs_of_the_syntax():
    table = Table(["id", "km/h", "size (m)"], [["a", "5", "1/2 wide"], ["b", "6", "*"]])
    assert names(table, "km/h/5") == names(table, "(num km/h lt 6)") == "a"
    assert names(table, '"size (m)"/"1/2 wide"') == "a"
    assert names(table, r'"size (m)"/"\*"') == "b"


def test_many_wildcards_do_not_backtrack():
    assert not len(Table(["word"], [["a" * 200]]).query("word/" + "*a" * 40 + "*b"))


PIECES = '( ) ( ) " / * \\ and not num rows empty cell year age city/Oslo joined gt 1 1e999 -'


@given(st.lists(st.sampled_from([*PIECES.split(), " ", " ", " "])).map("".join))
def test_any_text_gives_rows_of_the_table_or_our_error(staff, query):
    try:
        found = staff.query(query)
    except LmmError:
        return
    assert set(found.rows) <= set(staff.rows)
