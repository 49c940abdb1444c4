"""Every phrasing in this folder has its outcome. ``corpus.py`` describes the files."""

import pytest

from .corpus import cases, check


@pytest.mark.parametrize("case", cases("tables/*.txt"), ids=repr)
def test_tables(case):
    check(case)


@pytest.mark.parametrize("case", cases("tools/*.txt"), ids=repr)
def test_tools(case):
    check(case)


@pytest.mark.parametrize("case", cases("memory.txt"), ids=repr)
def test_memory(case):
    answer = check(case)
    told = [turn.casefold() for turn in case.turns[:-1]]
    assert bool(answer.evidence) == answer.answered
    assert all(any(e.quote.casefold() in turn for turn in told) for e in answer.evidence)
