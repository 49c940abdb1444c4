import json

from click.testing import CliRunner

from lmm_agent.cli.generate import generate


def run(*arguments):
    return CliRunner().invoke(generate, arguments, catch_exceptions=False).stdout


def test_made_up_text_is_one_line_without_a_source():
    (line,) = run("the ocean").splitlines()
    assert "the ocean" in line.lower()


def test_json_has_the_origin_and_both_equations():
    result = json.loads(run("the ocean", "--json"))
    assert (result["kind"], result["evidence"]) == ("prediction", [])
    assert set(result["prediction"]) == {"continuation", "tone_equation", "rhythm_equation", "seed"}


def test_a_quote_has_its_source(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("Tides are caused by the moon.")
    assert run("tides", str(notes)) == f"Tides are caused by the moon.\nSource: {notes}:1\n"
