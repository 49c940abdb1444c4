"""The examples in the README and the docs run, and print what the page says they print.

A page runs top to bottom in a scratch folder that holds copies of docs/ and examples/:

- a ``python`` block must run without raising;
- a ``pycon`` block is a doctest, and shares its names with the page's ``python`` blocks;
- in a ``console`` block, ``$ lmm-agent``, ``$ python`` and ``$ echo $?`` must print the lines
  below them, standard error included. Other commands are not run.

In shown output, ``...`` stands for any text, and line breaks count as spaces.
"""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
import types
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PROGRAMS = {"lmm-agent": [sys.executable, "-m", "lmm_agent"], "python": [sys.executable]}


def run_python(code, names, page, line):
    exec(compile("\n" * line + code, str(page), "exec"), names)


def run_pycon(code, names, page, line):
    test = doctest.DocTestParser().get_doctest(code, names, page.name, str(page), line)
    assert test.examples, f"{page.name}:{line} is a pycon block with no >>> in it"
    complaints = []
    runner = doctest.DocTestRunner(optionflags=FLAGS, verbose=False)
    test.globs = names  # get_doctest made a copy
    runner.run(test, out=complaints.append, clear_globs=False)
    assert not complaints, "".join(complaints)


def run_console(code, names, page, line):
    status = None
    for entry in re.split(r"^\$ ", code.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, _, shown = entry.partition("\n")
        program, *arguments = shlex.split(command, comments=True)
        if launcher := PROGRAMS.get(Path(program).name):
            done = subprocess.run(
                [*launcher, *arguments],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                timeout=120,
            )
            printed, status = done.stdout, done.returncode
        elif [program, *arguments] == ["echo", "$?"]:
            printed = f"{status}\n"
        else:
            continue
        assert doctest.OutputChecker().check_output(shown, printed, FLAGS), (
            f"{page.name}:{line}: $ {command}\nshows:\n{shown}\nbut prints:\n{printed}"
        )


RUNNERS = {"python": run_python, "pycon": run_pycon, "console": run_console}


def examples(page):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return [t for t in tokens if t.type == "fence" and t.info.strip() in RUNNERS]


@pytest.mark.parametrize("page", [p for p in PAGES if examples(p)], ids=lambda page: page.name)
def test_the_examples_run_as_shown(page, tmp_path, monkeypatch):
    for folder in ("docs", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")
    module = types.ModuleType("example")  # dataclasses and pickle look a class's module up
    monkeypatch.setitem(sys.modules, module.__name__, module)
    for block in examples(page):
        RUNNERS[block.info.strip()](block.content, vars(module), page, block.map[0] + 1)
