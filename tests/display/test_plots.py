"""The figures hold the numbers of the results that they draw."""

import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

from lmm_agent import (
    Answer,
    Document,
    LmmAgent,
    LmmError,
    SymbolicRegressor,
    Table,
    TextPredictor,
    plot,
)
from lmm_agent.serve.http.answers import answer_from_data, answer_to_data

NOT_MATHS = r"$\nosuch{$ or $x^$"


def agent_with(*sources):
    agent = LmmAgent()
    agent.ingest(*sources)
    return agent


def lines(axes):
    return {line.get_label(): line.get_xydata() for line in axes.lines}


def bars(axes, names=None):
    labels = [label.get_text() for label in (names or axes).get_yticklabels()]
    return dict(zip(labels, (bar.get_width() for bar in axes.patches), strict=True))


def test_the_controller_s_error_and_control():
    film = Document(id="film", text="Salt Harvest is a drama directed by Ilse Varga.")
    varga = Document(id="varga", text="Ilse Varga was born in Kelmar.")
    result = agent_with(film, varga).think_sync("Where was the director of Salt Harvest born?")
    figure = plot(result)
    assert isinstance(figure, Figure)
    drawn = lines(figure.axes[0])
    assert drawn["error"].tolist() == [[n, s.error] for n, s in enumerate(result.signals, 1)]
    assert drawn["control"][:, 1].tolist() == [s.control for s in result.signals]
    assert [label.get_text() for label in figure.axes[0].get_xticklabels()][1] == "2\nvarga"


def test_the_front_and_the_fit_in_one_input():
    frame = pd.DataFrame(np.random.default_rng(0).uniform(1, 5, (300, 2)), columns=["a", "b"])
    model = SymbolicRegressor(budget=2000).fit(frame, (3 * frame["b"] ** 2).rename("area"))
    front, fit = plot(model).axes
    assert front.lines[0].get_xydata().tolist() == [[e.size, e.error] for e in model.front_]
    assert lines(front)["chosen"][0, 1] == pytest.approx(0, abs=1e-9)
    assert (fit.get_xlabel(), fit.get_ylabel()) == ("b", "area")
    for x, y in (points.T for points in lines(fit).values()):
        assert len(x) == 200
        assert y == pytest.approx(3 * x**2)


def test_an_answer_s_formula_in_two_inputs_also_after_the_wire():
    rows = [[w, h, w * h] for w in range(1, 6) for h in range(2, 7)]
    answer = agent_with(Table(["width", "height", "area"], rows)).ask_sync(
        "How does area depend on width and height?"
    )
    for result in (answer, answer_from_data(answer_to_data(answer))):
        _, fit = plot(result).axes
        assert fit.get_xlabel() == "area by the formula"
        assert np.sort(lines(fit)["data"], axis=0).T.tolist() == [sorted(r[2] for r in rows)] * 2


def test_tone_and_rhythm_against_their_equations():
    tone, rhythm = plot(TextPredictor().predict("a bb ccc dddd eeeee")).axes
    assert lines(tone)["words"][:, 1].tolist() == [97, 98, 99, 100, 101]
    assert lines(rhythm)["words"][:, 1].tolist() == [1, 2, 3, 4, 5]
    x, y = lines(rhythm)["equation"].T
    assert y == pytest.approx(x + 1)


def test_a_breakdown():
    table = Table(["region", "sales"], [["North", 5], ["South", -2], ["North", 4]])
    (axes,) = plot(agent_with(table).ask_sync("total sales by region")).axes
    assert bars(axes) == {"North": 9, "South": -2}


def test_a_number_that_names_a_row_is_no_bar():
    rows = [["North", 2023, 5, 1.5], ["North", 2024, 7, None], [None, 2023, 1, 2.0]]
    sales, cost = plot(Table(["region", "year", "sales", "cost"], rows)).axes
    assert bars(sales) == {"North, 2023": 5, "North, 2024": 7, "(empty), 2023": 1}
    assert [label.get_text() for label in cost.texts] == ["1.5", "", "2"]


def test_a_long_breakdown_is_cut_with_a_note():
    figure = plot(Table(["name", "n"], [[f"item {i}", i] for i in range(1000)]))
    assert len(figure.axes[0].patches) == 30
    assert figure.get_suptitle() == "The first 30 of 1,000 rows"


def test_users_text_is_not_read_as_maths():
    x = np.arange(1.0, 9)
    for result in (
        Table([NOT_MATHS, f"{NOT_MATHS}!"], [[NOT_MATHS, 1], [f"{NOT_MATHS}\x1b", 2]]),
        agent_with(Document(id=NOT_MATHS, text="Tides rise.")).think_sync(f"tides {NOT_MATHS}"),
        SymbolicRegressor(budget=200).fit(
            pd.DataFrame({NOT_MATHS: x}), pd.Series(2 * x, name=NOT_MATHS)
        ),
    ):
        figure = plot(result)
        figure.draw_without_rendering()  # matplotlib raises on maths that it cannot parse
        assert any(NOT_MATHS in text.get_text() for text in figure.findobj(Text))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: "words", "no plot of a str"),
        (lambda: Answer.refusal("No such column."), "no table to plot. It says: No such column."),
        (lambda: Table(["name", "city"], [["Ann", "Riga"]]), "a name and then a number"),
        (lambda: Table(["name", "age"], []), "a name and then a number"),
        (SymbolicRegressor, "not fitted"),
        (lambda: LmmAgent().think_sync("tides"), "no step"),
        (lambda: TextPredictor().predict(""), "no words"),
    ],
)
def test_what_has_no_plot_says_why(make, message):
    result = make()
    with pytest.raises(LmmError, match=message):
        plot(result)


def test_a_missing_matplotlib_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(LmmError, match=r"lmm-agent\[plot\]"):
        plot(Table(["name", "n"], [["a", 1]]))
