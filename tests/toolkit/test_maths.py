import json
import subprocess
import sys

from lmm_agent import LmmAgent


def test_an_agent_calculates():
    answer = LmmAgent().ask_sync("what's 17 times 23?")
    assert (answer.value, answer.kind, answer.text) == (391, "maths", "17 × 23 = 391")


def test_a_formula_can_be_written_as_json():
    answer = LmmAgent().ask_sync("differentiate x^3")
    assert json.loads(json.dumps(answer.to_dict()))["value"] == "3*x**2"


def test_a_refusal_is_final():
    answer = LmmAgent().ask_sync("9^9^9^9")
    assert not answer.answered
    assert "digits" in answer.text


def test_libraries_load_only_when_a_request_needs_them():
    script = """
import sys
from lmm_agent import LmmAgent
for request in ("Who won the cup in 1998?", "2 + 2"):
    LmmAgent().ask_sync(request)
    print(sorted({"lark", "pint", "sympy"} & set(sys.modules)))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.splitlines() == ["[]", "['lark']"]
