from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmm_agent.knowledge.layout import Syntax
from lmm_agent.knowledge.markup import markup_spans, visible_text


@pytest.mark.parametrize(
    ("raw", "seen"),
    [
        ("*one*, **two**, ***three***, _four_", "one, two, three, four"),
        ("**bold with *stress* inside**", "bold with stress inside"),
        ("**Note:**text", "Note:text"),
        ("** Label **\nText", " Label \nText"),
        ("Run `a *b* \\. [c](d)` now", "Run a *b* \\. [c](d) now"),
        ("`` a`b ``", "a`b"),
        ('See [the **guide**](http://x/a_(b)_c "Title").', "See the guide."),
        ("See [the guide][1] and [`x`][].", "See the guide and x."),
        ("[![build](a.svg)](b) Ready", " Ready"),
        ("Non\\-key \\(Number\\) \\*a\\*\\.", "Non-key (Number) *a*."),
        ('Keys<a name="k"></a>: <kbd>Ctrl</kbd><!-- hidden -->', "Keys: Ctrl"),
        ("<https://example.org/a_b_>", "https://example.org/a_b_"),
        ("one\n> two\n> > three", "one\ntwo\nthree"),
        ("R&amp;D[^1]", "R&D"),
        ("one<br>\ntwo", "one\ntwo"),
    ],
)
def test_markdown_leaves_what_a_reader_sees(raw, seen):
    assert visible_text(raw, Syntax.MARKDOWN) == seen


@pytest.mark.parametrize(
    ("raw", "seen"),
    [
        ("*one*, **two** and ``a *b* c``", "one, two and a *b* c"),
        (":py:func:`~os.open` or :ref:`the guide <guide>`", "os.open or the guide"),
        ("See `the site <https://example.org>`_ [1]_.", "See the site."),
        ("For example::", "For example:"),
        ("\\*not stressed\\*", "*not stressed*"),
    ],
)
def test_rst_leaves_what_a_reader_sees(raw, seen):
    assert visible_text(raw, Syntax.RST) == seen


@pytest.mark.parametrize("syntax", Syntax)
@pytest.mark.parametrize(
    "text",
    [
        "snake_case_name and other_name_",
        "a * b * c, 2*3*4 and x ** 2 ** y",
        "* a bullet",
        "def f(*args, **kwargs)",
        "rows[0][1] and [a note]",
        "List<String> in <your-bucket>, if a < b > c",
        "a stray ` tick",
        "one<br>two and 10<sup>3</sup>",
    ],
)
def test_text_that_only_resembles_markup_stays(text, syntax):
    assert markup_spans(text, syntax) == []


@settings(max_examples=200)
@given(st.text("*_`[]()<>\\!~:a \n", max_size=30), st.sampled_from(Syntax))
def test_spans_are_sorted_apart_and_inside_the_text(text, syntax):
    edges = [edge for span in markup_spans(text, syntax) for edge in span]
    assert all(a < b for a, b in pairwise([-1, *edges, len(text) + 1]))


@pytest.mark.parametrize("syntax", [Syntax.MARKDOWN, Syntax.RST])
@pytest.mark.parametrize("unit", ["*a ", "[a](", "<a ", "<!--", "[", ":a"])
def test_unclosed_markup_in_bulk_is_kept(unit, syntax):
    assert markup_spans(unit * 20_000, syntax) == []
