import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmm_agent.knowledge.document import Document
from lmm_agent.knowledge.passages import passages_of
from lmm_agent.knowledge.subjects import subject_key, subject_keys
from lmm_agent.language.terms import terms


def keys(text, title=""):
    return subject_keys(next(passages_of(Document(id="d", title=title, text=text))))


def key(name):
    return subject_key(terms(name))


@pytest.mark.parametrize("title", ["Mercury (planet)", "Mercury, Planet"])
def test_a_title_is_a_subject_with_and_without_its_qualifier(title):
    assert keys("It is small.", title) == [key("Mercury planet"), key("Mercury")]


def test_the_nearest_heading_is_a_subject(tmp_path):
    path = tmp_path / "guide.md"
    path.write_text("# Guide\n\n## Setup\n\n### Retry Policy\n\nIt waits a second.\n")
    found = subject_keys(next(passages_of(Document.read(path))))
    assert key("retry policies") in found
    assert key("Setup") not in found


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Ilse Varga (born 1950) is a painter.", "Ilse Varga"),
        ("Ilse Maria Varga, a painter, lives here.", "Ilse Varga"),
        ("Professor Ilse Varga teaches.", "Ilse Varga"),
        ('"Rain on the Roof" is a song by Ilse Varga.', "Rain on the Roof"),
        ("The 1970 Harbour Cup was a race.", "1970 Harbour Cup"),
        ("José van Dijk writes.", "jose van dijk"),
    ],
)
def test_the_opening_name_is_a_subject(text, name):
    assert key(name) in keys(text)


@pytest.mark.parametrize("text", ["It was made by Ilse Varga.", "see Ilse Varga", "東京は大きい。"])
def test_a_text_that_opens_with_no_name_has_no_subject(text):
    assert keys(text) == []


@given(st.text(), st.text())
def test_keys_are_distinct_single_words(title, text):
    found = keys(f"{text} end", title)
    assert " ".join(found).split() == found
    assert len(set(found)) == len(found)
