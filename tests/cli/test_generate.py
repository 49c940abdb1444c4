import json

from click.testing import CliRunner

from lmm_agent.cli.generate import generate


def run(*arguments):
    return CliRunner().invoke(generate, arguments, catch_exceptions=False).stdout


def test_made_up_text_is_one_line_without_a_source():
    (line,) = run("the ocean").splitlines()
    assert line.startswith("[Made up] ")
    assert "the ocean" in line.lower()


def test_json_has_the_origin_and_both_equations():
    result = json.loads(run("the ocean", "--json"))
    assert (result["kind"], result["evidence"]) == ("prediction", [])
    assert result["is_made_up"]
    assert set(result["prediction"]) == {"continuation", "tone_equation", "rhythm_equation", "seed"}


def test_a_quote_has_its_source(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("Tides are caused by the moon.")
    assert run("tides", str(notes)) == f"Tides are caused by the moon.\nSource: {notes}:1\n"


def test_a_report_numbers_its_sources_and_says_when_they_run_out(tmp_path):
    (notes := tmp_path / "notes.txt").write_text(
        "Tides follow the moon.\n\nTides come twice a day."
    )
    (style := tmp_path / "mine.txt").write_text("We go out to sea. It is a big day.")
    arguments = ["a report on tides", str(notes), "--length", "500", "--style", str(style)]
    result = CliRunner().invoke(generate, arguments)
    assert result.stdout == (
        f"Tides follow the moon. [1] Tides come twice a day. [2]\n\n[1] {notes}:1\n[2] {notes}:3\n"
    )
    assert "shorter than was asked" in result.stderr
