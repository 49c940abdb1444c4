import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmm_agent.language.terms import fold, parts, searchable, split_words, terms, tokenize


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


@pytest.mark.parametrize(
    "name",
    [
        "max_connections", "PG_DATA", "--depth", "--include-untracked", "-q", "-name",
        "os.path.join", "pg_hba.conf", "__init__", "object.__init__", "pathlib.Path",
        "queue.Queue", "collections.OrderedDict", "Path.exists", "größe_kg", "2024_sales",
    ],
)  # fmt: skip
@pytest.mark.parametrize("frame", ["use {}", "use {}.", "use `{}`", 'use "{}"', "use ({})"])
def test_an_identifier_is_one_unstemmed_word(name, frame):
    _, token = tokenize(frame.format(name))
    assert (token.text, token.term, token.is_identifier) == (name, fold(name), True)


@pytest.mark.parametrize(
    "prose",
    [
        "the end.Next day", "it is done.what now", "word--word", '"so"--and then', "(a)--or not",
        "e.g. this", "i.e that", "-5", "3.11.2", "well-known", "a Ph.D", "Mr.Smith", "_stressed_",
        "-milk\n-eggs", "10.Next", "wait...what", "1_000", "a -- b", "__two words__",
    ],
)  # fmt: skip
def test_prose_holds_no_identifier(prose):
    assert tokenize(prose) == split_words(prose)
    assert not any(token.is_identifier for token in tokenize(prose))


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("max_connections", "max connection"),
        ("os.path.join()", "path.join"),
        ("pg_hba.conf", "pg_hba"),
        ("collections.OrderedDict", "OrderedDict"),
        ("--[no-]verify", "--verify --no-verify"),
        ("--depth=<n>", "--depth depth"),
        ("work_mem's", "work_mem"),
    ],
)
def test_identifiers_are_found_whole_and_by_their_parts(text, query):
    assert set(terms(query)) <= set(searchable(text).split())


def test_the_parts_of_an_identifier_are_terms():
    assert list(parts("http.maxRetries_allowed")) == terms("http max retries allowed")


@given(st.text() | st.text("aB1_.-'s[]no \n"))
def test_tokens_are_spans_and_every_term_is_indexed(text):
    assert all(text[token.start : token.end] == token.text for token in tokenize(text))
    assert set(terms(text)) <= set(searchable(text).split())
