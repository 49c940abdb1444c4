"""Each example runs as its users would run it, and prints what it sets out to show."""

import base64
import runpy
import sys
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

EXAMPLES = Path(__file__).parent.parent / "examples"

PRINTED = {
    "librarian.py": f"""\
Librarian: A member can borrow up to 12 books at a time.
Source: {EXAMPLES / "handbook" / "borrowing.md"}:5
""",
    "pool.py": """\
Librarian, completed on try 1:
A member can borrow up to 12 books at a time.
12 × 30 = 360

Clerk, completed on try 2:
Printed 30 cards.

Porter, completed on try 1:
The fine for a late book is 20 cents a day.

Emails sent: ['desk@example.com']
Scheduled job, completed: On Saturdays the library opens at 10 am.
""",
    "guardrail.py": """\
> Refund 40
Refunded 40 to card **** 4242.

> Refund 400
refund was not run: A refund must be from 1 to 100; ask a manager.

> Refund 40 to 5555 5555 5555 4444
Please do not send card numbers.

Refunds made: [40]
""",
}


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Run a script from an empty folder, in this process, where the network is shut off."""

    def run(name, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        try:
            runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        except SystemExit as stop:
            if stop.code:
                raise
        assert not list(tmp_path.iterdir())
        return capsys.readouterr().out

    return run


def test_no_example_goes_untested():
    found = {path.name for pattern in ("*.py", "*.ipynb") for path in EXAMPLES.glob(pattern)}
    assert found == {*PRINTED, "support.py", "research.ipynb"}


@pytest.mark.parametrize("name", PRINTED)
def test_a_script_prints_what_it_should(run, name):
    assert run(name) == PRINTED[name]


def test_the_support_agent_serves_several_customers(run):
    turns = [turn.split("\n", 1)[1] for turn in run("support.py").strip().split("\n\n")]
    warranty, address, count, asked, foreign, cancelled, tracked, waiting, staff = turns
    assert warranty.startswith("The warranty on every tent lasts two years.")
    assert address.splitlines()[0] == "1 Oak Lane"
    assert count.splitlines()[0] == "1"
    assert asked.endswith("?")
    assert foreign == "You have no order 1042."
    assert cancelled == "Order 1042 is cancelled."
    assert tracked == "Order 2001 is shipped."
    assert waiting == "A colleague will look at that."
    assert staff == "Order 2001 is refunded."


def test_the_support_agent_does_not_cancel_what_has_shipped(run):
    printed = run("support.py", "ann: Cancel order 1041", "ann: Track order 1041")
    assert "too late" in printed
    assert "Order 1041 is shipped." in printed


def test_the_notebook_runs_in_a_real_kernel(tmp_path, monkeypatch):
    for variable in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(variable, str(tmp_path))
    notebook = nbformat.read(EXAMPLES / "research.ipynb", as_version=4)
    kernel = AsyncKernelManager(ip="127.0.0.1")
    kernel.kernel_spec.argv[0] = sys.executable
    client = NotebookClient(notebook, km=kernel, resources={"metadata": {"path": str(tmp_path)}})
    client.execute(cleanup_kc=True)

    cells = [cell.outputs for cell in notebook.cells if cell.cell_type == "code"]
    *results, (printed,) = cells
    assert all([output.output_type for output in each] == ["execute_result"] for each in results)
    shown = [outputs[0].data for outputs in results]
    images = [base64.b64decode(data["image/png"]) for data in shown if "image/png" in data]
    assert [image[1:4] for image in images] == [b"PNG"] * 2
    pages = [BeautifulSoup(data["text/html"], "lxml") for data in shown if "text/html" in data]
    table, profile, by_diagnosis, refusal, law = pages
    assert "The first 20 of 569 rows." in table.text
    assert "samples has 569 rows and 4 columns." in profile.text
    assert [cell.text for cell in by_diagnosis.table("td")][::2] == ["malignant", "benign"]
    assert refusal.text.startswith("No answer")
    assert all(part in law.span.text for part in ("area", "radius", "3.1"))
    assert "texture" not in law.span.text
    assert "b = 2.0269 ± 0.0025" in shown[-2]["text/plain"]
    assert all(part in printed.text for part in ("17.4628", "[3] samples:", "Source: description:"))
