"""What a notebook is given to show."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import sympy
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from lmm_agent import (
    Answer,
    AutoAgent,
    Document,
    Evidence,
    LmmAgent,
    SymbolicRegressor,
    Table,
    TextPredictor,
    auto,
)
from lmm_agent.core.answer import Step
from lmm_agent.serve.http.answers import Rows

ODD = r'<img src=x onerror="f()"> $5 & $6 \(y\) \begin{a}'


def page(result):
    return BeautifulSoup(result._repr_html_(), "html.parser")


def cells(table):
    return [[cell.text for cell in row(["th", "td"])] for row in table("tr")]


def quoting(quote, value):
    evidence = (Evidence("notes.md", quote, 0, len(quote), line=3, section="Fees"),)
    return Answer(answered=True, text=quote, value=value, kind="document", evidence=evidence)


def agent_with(*sources):
    agent = LmmAgent()
    agent.ingest(*sources)
    return agent


def test_a_quote_is_shown_once_with_its_span_and_source():
    agent = agent_with(Document(id="rules", text="The fine for a late book is 20 cents a day."))
    shown = page(agent.ask_sync("What is the fine for a late book?"))
    assert shown.mark.text == "20 cents"
    assert shown.details.extract().summary.text.startswith("Trace")
    assert shown.text.count("a late book") == 1
    assert "rules:1" in shown.text


@pytest.mark.parametrize(
    ("quote", "value", "before"),
    [
        ("In 2012, 3.12 or 12.5 became 12.", "12", "In 2012, 3.12 or 12.5 became "),
        ("It takes two\n  years.", "two years", "It takes "),
        ("Use C++ (or C).", "C++", "Use "),
    ],
)
def test_the_span_is_found_as_whole_words(quote, value, before):
    mark = page(quoting(quote, value)).mark
    assert (mark.previous_sibling, mark.text.split()) == (before, value.split())


def test_a_long_quote_is_cut_around_its_span():
    shown = page(quoting(f"{'word ' * 9000}Kelmar{' word' * 9000}", "Kelmar"))
    assert shown.mark.text == "Kelmar"
    assert len(shown.text) < 6000


def test_a_refusal_says_so():
    assert page(Answer.refusal("Nothing on tides.")).text == "No answer Nothing on tides."


@pytest.mark.parametrize("regions", [3, 25])
def test_a_breakdown_is_a_table_and_then_its_reading(regions):
    rows = [[f"zone {chr(97 + i % regions)}", i] for i in range(100)]
    answer = agent_with(Table(["region", "sales"], rows)).ask_sync("average sales by region")
    shown = page(answer)
    shown.details.extract()
    assert len(cells(shown.table.extract())) == 1 + min(regions, 20)
    assert answer.text.splitlines()[-1] in shown.text
    assert "zone" not in shown.text
    assert "in all" not in shown.text


def test_a_table_shows_units_empty_cells_and_short_floats():
    rows = [["$1.50", 51.5073509], [None, 1 / 3], ["$2", 1e6 / 3], ["$3", 0.1 + 0.2]]
    assert cells(page(Table(["price", "x"], rows)).table) == [
        ["price ($)", "x"],
        ["1.5", "51.5073509"],
        ["", "0.333333"],
        ["2", "333333.33"],
        ["3", "0.3"],
    ]


def test_a_large_table_is_cut_with_a_note():
    shown = page(Table([f"c{i}" for i in range(40)], [["word " * 500] * 40] * 1500))
    assert "The first 20 of 1,500 rows and 30 of 40 columns." in shown.text
    assert np.shape(cells(shown.table)) == (21, 30)
    assert len(shown.td.text) == 200


def test_a_report_does_not_hide_a_failure_past_the_cut():
    shown = page(AutoAgent([LmmAgent()]).map_sync(["6 * 7"] * 25 + ["Who is the king?"]))
    assert "25 of 26 tasks completed" in shown.text
    assert [row[1:3] for row in cells(shown("table")[1])[1:]] == [["Who is the king?", "failed"]]


def test_a_prediction_has_its_equations_and_a_warning():
    prediction = TextPredictor().predict("a bb ccc dddd eeeee")
    text = page(prediction).text
    assert prediction.continuation in text
    assert r"{\text{rhythm}} = 1.0 x + 1.0\)" in text
    assert "states no facts" in text


def test_a_regressor_shows_its_formula_and_front():
    model = SymbolicRegressor(budget=500)
    assert page(model).text == "SymbolicRegressor(budget=500) Not fitted"
    x = np.arange(1.0, 20)
    shown = page(model.fit(x, pd.Series(3 * x, name="cost")))
    assert shown.span.text == r"\(\displaystyle {\text{cost}} = 3 x_{0}\)"
    assert [row[-1] for row in cells(shown.table)].count("chosen") == 1


@pytest.mark.parametrize(
    ("request_", "latex"),
    [
        ("differentiate x^3", "3 x^{2}"),
        ("solve x^2 = 2", r"- \sqrt{2}"),
        ("solve sin(x) = 0", r"\mathbb{Z}"),
    ],
)
def test_algebra_is_typeset(request_, latex):
    assert latex in page(LmmAgent().ask_sync(request_)).text


def test_rounding_a_formula_does_not_rearrange_it():
    value = sympy.exp(1000.123456789 - sympy.Symbol("x"), evaluate=False)
    assert "e^{1000.12 - x}" in page(Answer(answered=True, text="", value=value)).text


def test_a_name_in_a_formula_stays_text():
    value = sympy.Symbol(r"a_b} \) \href{x}<i>&lt;50%") ** 2
    assert page(Answer(answered=True, text="", value=value)).span.text == (
        r"\(\displaystyle {\text{a}\_\text{b}\}\text{ }\backslash \text{) }\backslash \text{href}"
        r"\{\text{x}\}\text{<i>}\&\text{lt;50}\%}^{2}\)"
    )


def odd_results():
    @auto(persona=ODD)
    def failing(me, task):
        raise ValueError(ODD)

    table = Table([ODD, "n"], [[ODD, 1], [ODD, 2]], name=ODD)
    evidence = (Evidence(ODD, ODD, 0, len(ODD), section=ODD),)
    answer = Answer(answered=True, text=ODD, value="$5", kind=ODD, table=table, evidence=evidence)
    return [
        replace(answer, trace=(Step(ODD, ODD),)),
        Answer.refusal(ODD),
        table,
        table.profile(),
        Rows([ODD], [(ODD,)]),
        agent_with(Document(id=ODD, text=ODD)).think_sync(ODD),
        AutoAgent([failing()]).run_sync(ODD),
    ]


def assert_inert(shown):
    """No element but ours, and no run of text in which MathJax could find a delimiter's pair."""
    assert not shown("img")
    assert all(set(tag.attrs) <= {"style"} for tag in shown(True))
    assert all(len(run) == 1 for run in shown.strings if "$" in run or "\\" in run)


def test_users_text_stays_text_in_every_view():
    for result in odd_results():
        shown = page(result)
        assert ODD in shown.text
        assert_inert(shown)


@given(st.text(st.sampled_from("<>&\"'$\\/(){}abi;#"), min_size=1))
def test_any_text_reads_back_as_it_was(text):
    shown = page(Rows(["x"], [(text,)]))
    assert shown.td.text == text
    assert_inert(shown)


def test_control_characters_and_lone_surrogates_are_replaced():
    assert "a\ufffd\ufffdb".encode() in Answer.refusal("a\x1b\udc80b")._repr_html_().encode()


def test_display_is_loaded_only_to_display_and_needs_no_extra():
    code = """
import sys
from lmm_agent import Answer
answer = Answer.refusal("No.")
assert not hasattr(answer, "__dict__") and "lmm_agent.display" not in sys.modules
assert "No." in answer._repr_html_()
assert not {"cbor2", "matplotlib", "pandas", "starlette", "sympy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_refusal_shows_its_closest_passages_apart_and_as_text():
    long = "<b>Fees</b> are due. " * 40
    related = (
        Evidence("fees.html", long, 0, len(long), section="<i>Dues</i>", anchor="dues"),
        Evidence("notes.md", "Pay at the desk.", 0, 16, line=3),
    )
    shown = page(Answer.refusal("The documents do not say.", related=related))
    assert shown.details.extract().text == f"The whole passage{long}"
    assert [tag.text for tag in shown(["b", "i", "mark", "a", "details"])] == [
        "Closest passages (not an answer)"
    ]
    assert shown.text.startswith("No answer")
    assert "...fees.html#dues · <i>Dues</i>Pay at the desk.notes.md:3" in shown.text


@pytest.mark.parametrize(
    ("source", "place", "target"),
    [
        ("https://a.example/p.html#top", {"anchor": 'x" y'}, "https://a.example/p.html#x%22%20y"),
        ('http://a.example/"><i>.pdf', {"page": 3}, "http://a.example/%22%3E%3Ci%3E.pdf#page=3"),
        ("javascript:alert(1)//https://", {"anchor": "x"}, None),
        ("a #1.html", {"anchor": "x"}, "./a%20%231.html#x"),
        ("../far.html", {"anchor": "x"}, None),
    ],
)
def test_a_citation_links_to_a_web_page_or_a_file_nearby(
    source, place, target, tmp_path, monkeypatch
):
    (tmp_path / "here").mkdir()
    for name in ("far.html", "here/a #1.html"):
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path / "here")
    quote = Evidence(source, "Pay.", 0, 4, **place)
    shown = page(Answer(answered=True, text="Pay.", evidence=(quote,)))
    assert (shown.a and shown.a["href"], shown.i) == (target, None)
    assert quote.location in shown.text


def test_an_answer_made_of_several_quotes_shows_each_once():
    quotes = tuple(Evidence(f"{n}.md", f"Part {n}.", 0, 7) for n in (1, 2))
    shown = page(Answer(answered=True, text="Part 1.\n\nPart 2.", evidence=quotes))
    assert shown.text.startswith("Part 1.1.mdPart 2.2.md")
