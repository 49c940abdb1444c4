from hypothesis import given
from hypothesis import strategies as st

from lmm_agent import Document
from lmm_agent.knowledge.layout import Block, BlockKind, Layout
from lmm_agent.knowledge.outline import LONGEST_BLOCK_CHARS
from lmm_agent.knowledge.passages import passages_of

PIECES = [
    "Word ",
    "end. ",
    "\n",
    "\n\n",
    "- item",
    "x" * 700,
    "Title\n=====\n",
    "    code\n",
    "é北",
]


def markdown(tmp_path, text):
    path = tmp_path / "page.md"
    path.write_text(text, encoding="utf-8")
    return list(passages_of(Document.read(path)))


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_passages_are_ordered_bounded_spans(text):
    end = 0
    for passage in passages_of(Document(id="d", text=text)):
        evidence = passage.evidence()
        assert text[evidence.start : evidence.end] == evidence.quote != ""
        assert evidence.line == text.count("\n", 0, evidence.start) + 1
        assert evidence.start >= end
        assert len(evidence.quote) <= LONGEST_BLOCK_CHARS
        end = evidence.end


def test_headings_above_are_context(tmp_path):
    passages = markdown(tmp_path, "# A\n\n## B\n\nOne.\n\n### C\n\nTwo.\n\n## D\n\nThree.\n")
    assert [p.headings for p in passages] == [("A", "B"), ("A", "B", "C"), ("A", "D")]


def test_a_heading_over_nothing_is_kept(tmp_path):
    passages = markdown(tmp_path, "# Closed until June\n\n# Hours\n\nNine to five.\n")
    assert [p.text for p in passages] == ["Closed until June", "Nine to five."]


def test_a_long_table_keeps_its_header(tmp_path):
    rows = "".join(f"| part {n} | {n} |\n" for n in range(200))
    first, *rest = markdown(tmp_path, f"| Name | Stock |\n|---|---|\n{rows}")
    assert not first.header
    assert rest
    assert all("Stock" in passage.header for passage in rest)


def test_a_quote_has_the_page_on_which_it_starts():
    text = "First page. Second page. Third page."
    layout = Layout((Block(BlockKind.PARAGRAPH, 0, len(text)),), pages=(0, 12, 25))
    (passage,) = passages_of(Document(id="d", text=text, layout=layout))
    assert [passage.evidence(at).page for at in (0, 11, 12, 25, 35)] == [1, 1, 2, 3, 3]


def test_a_question_stays_with_its_answer(tmp_path):
    filler, reply = "Some words. " * 70, "Yes, in the yard. " * 10
    (passage,) = markdown(tmp_path, f"{filler}\n\nCan I park here?\n\n{reply}")
    assert "Can I park here?\n\nYes" in passage.text
