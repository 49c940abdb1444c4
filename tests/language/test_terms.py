import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmm_agent.language.terms import searchable, terms, tokenize


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Cafés", "CAFE"),
        (unicodedata.normalize("NFD", "crème"), "creme"),
        ("Łódź", "lodz"),
        ("wrote", "writing"),
        ("children", "child"),
        ("colours", "color"),
        ("three", "3"),
        ("1,500", "1500"),
        ("U.S.", "US"),
        ("the tenant’s", "tenant"),
        ("hyphen\u00adation", "hyphenation"),
        ("ﬁle", "file"),
        ("note¹", "note"),
    ],
)
def test_forms_of_one_word_share_a_term(one, other):
    assert terms(one) == terms(other) != []


@pytest.mark.parametrize(("one", "other"), [("C++", "C#"), ("1.2", "12"), ("10³", "103")])
def test_different_words_stay_apart(one, other):
    assert terms(one) != terms(other)


def test_function_words_have_no_term_unless_they_are_acronyms():
    assert terms("what is it to us") == []
    assert terms("IT") == ["it"]


@pytest.mark.parametrize("written", ["don't", "don’t", "dont", "WON'T"])
def test_contractions_keep_their_negation(written):
    assert [token.word for token in tokenize(written)] == ["not"]


def test_unspaced_scripts_become_pairs():
    assert terms("北京大学") == ["北京", "京大", "大学"]


@pytest.mark.parametrize(
    ("text", "query"),
    [("maxRetries", "max retries"), ("e-mail", "email"), ("10km", "10 km"), ("北京", "京")],
)
def test_compounds_are_found_by_their_parts(text, query):
    assert set(terms(query)) <= set(searchable(text).split())


@given(st.text())
def test_tokens_are_spans_and_every_term_is_indexed(text):
    assert all(text[token.start : token.end] == token.text for token in tokenize(text))
    assert set(terms(text)) <= set(searchable(text).split())
