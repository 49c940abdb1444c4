import csv
import io
import sys
from datetime import UTC, date, datetime
from pathlib import Path
from types import SimpleNamespace

import openpyxl
import pytest

from lmm_agent import LmmAgent, export, plot
from lmm_agent.cli import main

SALES = """\
day,shop,price,weight
2024-01-01,North,10,1.5
2024-01-02,North,12,1.7
2024-02-01,=1+1,11,1.1
2024-02-03,North,-15,2.0
2024-03-05,=1+1,14,2.2
"""


@pytest.fixture(autouse=True)
def sales(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("sales.csv").write_text(SALES)


@pytest.fixture
def cli(capsys, monkeypatch):
    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "argv", ["lmm-agent", *arguments])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run


def ask(question):
    agent = LmmAgent()
    agent.ingest("sales.csv")
    return agent.ask_sync(question)


@pytest.mark.parametrize(
    ("question", "across", "lines", "bars"),
    [
        ("Plot the price over time", "day", [5], 0),
        ("please chart the total price over time for North", "day", [3], 0),
        ("plot price against weight", "weight", [5], 0),
        ("draw a bar chart of total price by shop", "total price", [], 2),
        ("show me a histogram of weight", "weight", [], 4),
    ],
)
def test_the_chart_fits_the_request(question, across, lines, bars):
    answer = ask(question)
    (axes,) = plot(answer).axes
    assert axes.get_xlabel() == across
    assert ([len(line.get_xdata()) for line in axes.lines], len(axes.patches)) == (lines, bars)
    assert "<img" in answer._repr_html_()


def test_a_plot_of_what_no_table_has_is_refused():
    assert not ask("plot the rainfall over time").answered


def test_text_stays_text_in_both_formats(cli):
    for name in ("out.csv", "out.xlsx"):
        assert cli("ask", "shop and price", "sales.csv", "--export", name)[0] == 0
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[3:5] == [["'=1+1", "11"], ["North", "-15"]]
    cell = openpyxl.load_workbook("out.xlsx").active["A4"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_every_row_is_exported_whole():
    moment = datetime(2024, 5, 1, 9, tzinfo=UTC)
    rows = [(10**17 + n, date(2024, 5, 1), moment) for n in range(300)]
    export(SimpleNamespace(header=("n", "day", "at"), rows=rows), "all.xlsx")
    written = list(openpyxl.load_workbook("all.xlsx").active.values)
    assert len(written) == 301
    assert written[-1] == (str(10**17 + 299), datetime(2024, 5, 1), str(moment))


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--export", "sales.csv"), "exists already"),
        (("--export", "out.txt"), ".csv or .xlsx"),
        (("--plot", "out.pdf"), ".png or .svg"),
        (("--export", "no/out.csv"), "Cannot write"),
    ],
)
def test_a_file_that_cannot_be_written_is_an_error(cli, options, said):
    status, _, err = cli("ask", "total price by shop", "sales.csv", *options)
    assert (status, said in err) == (2, True)
    assert Path("sales.csv").read_text() == SALES


def test_the_chat_saves_the_last_answer(cli):
    typed = "/export early.csv\ntotal price by shop\n/export rows.csv\n/plot bars.svg\n"
    _, _, err = cli("chat", "sales.csv", typed=typed)
    assert "no table to export" in err
    assert Path("rows.csv").read_text(encoding="utf-8-sig").startswith("shop,total price")
    assert "<svg" in Path("bars.svg").read_text()
