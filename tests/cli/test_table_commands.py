import json
import math
import sys
from pathlib import Path

import pytest

from lmm_agent.cli import main


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    rows = "".join(f"0{r}/01/2024;{r};{3 * r * r}\n" for r in range(2, 9))
    Path("discs.csv").write_text(f"Discs\nday;r;area\n{rows}")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["lmm-agent", *arguments])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run


def test_profile_describes_the_columns_and_warns_of_the_notes(cli):
    status, out, err = cli("profile", "discs.csv")
    assert (status, "7 rows" in out) == (0, True)
    assert "above the table" in err
    assert "--day-first" in err


def test_an_option_settles_a_column(cli):
    _, out, err = cli("profile", "discs.csv", "--day-first", "--json")
    assert ["day", "date"] in [row[:2] for row in json.loads(out)["table"]["rows"]]
    assert "ambiguous" not in err


def test_ask_warns_of_the_notes_each_time_and_takes_the_options(cli):
    for _ in range(2):
        _, out, err = cli("ask", "How does area depend on r?", "discs.csv", "--month-first")
        assert out.startswith("area = 3*r**2")
        assert ("above the table" in err, "ambiguous" in err) == (True, False)


def test_discover_prints_the_best_formula_and_the_front(cli):
    status, out, _ = cli("discover", "discs.csv", "--target", "area")
    best, front = out.split("\n\n")
    assert (status, best.splitlines()[0]) == (0, "area = 3*r**2")
    errors = [float(line.split()[1]) for line in front.splitlines()[1:]]
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < 1e-9


def test_discover_gives_the_errors_of_measured_constants(cli):
    Path("spring.csv").write_text("load,stretch\n1,2.6\n2,4.9\n3,7.6\n4,9.9\n5,12.6\n6,14.9\n")
    _, out, _ = cli("discover", "spring.csv", "--target", "stretch", "--budget", "300")
    assert "in stretch = c0*load: c0 = 2.497 ± 0.011." in out


def test_discover_finds_differential_equations_over_time(cli):
    rows = "".join(f"{t / 5},{20 + 60 * math.exp(-t / 10)}\n" for t in range(60))
    Path("tea.csv").write_text(f"minute,heat (C)\n{rows}")
    status, out, _ = cli("discover", "tea.csv", "--time", "minute")
    assert (status, out.splitlines()[0]) == (0, "d[heat (C)]/dminute = 10.0 - 0.5*[heat (C)]")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give --target for a formula, or --time"),
        (["--time", "r"], "needs at least 16"),
        (["--target", "aera"], 'Did you mean "area"?'),
        (["--target", "day", "--day-first"], "needs numbers"),
        (["--target", "r", "--input", "r"], "both the target and an input"),
    ],
)
def test_discover_names_a_column_that_will_not_do(cli, arguments, message):
    status, out, err = cli("discover", "discs.csv", *arguments)
    assert (status, out, message in err) == (2, "", True)
