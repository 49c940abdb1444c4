"""The links of the README and the docs hold, and their examples print what the page says.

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
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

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


def inlines(page):
    tokens = MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))
    return [(opening.type, inline) for opening, inline in pairwise(tokens) if inline.children]


def anchors(page):
    headings = [inline.content for opening, inline in inlines(page) if opening == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def local_links(page):
    """The file and the anchor of each link that stays in the repository."""
    tokens = [token for _, inline in inlines(page) for token in inline.children]
    urls = [urlsplit(token.attrs["href"]) for token in tokens if token.type == "link_open"]
    return [(page.parent / (url.path or page.name), url.fragment) for url in urls if not url.scheme]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = [
        f"{target.name}#{anchor}"
        for target, anchor in local_links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken


def test_the_readme_links_to_every_page():
    readme, *others = PAGES
    assert set(others) <= {target for target, _ in local_links(readme)}
