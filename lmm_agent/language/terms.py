"""Words and terms. A term is the form under which a word is indexed and compared.

"Cafés", "cafe" and "CAFE" share a term, and so do "wrote" and "writing", "colour" and "color",
"three" and "3". Function words have none. Scripts written without spaces are cut into pairs of
characters, which needs no dictionary.
"""

from __future__ import annotations

import re
import threading
import unicodedata
import zlib
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import Stemmer

from lmm_agent.language import wordlists

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f"
# Combining marks and the soft hyphen belong to their word, though \w leaves them out.
_RAISED = "¹²³\u2070-\u2079"  # a footnote mark or a power is no part of the word
_LETTER = (
    rf"(?:[^\W_{_UNSPACED}{_RAISED}]|[\u00ad\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963])"
)
_WORD = re.compile(
    rf"""(?P<unspaced>[{_UNSPACED}]+)
    | \d+(?:,\d{{3}})+(?:\.\d+)?(?!\d) | \d+(?:\.\d+)+  # 1,000.5 and 3.11.2
    | (?:[A-Za-z]\.){{2,}}(?!\w)                        # U.S.
    | [CcFf](?:\+\+|\#)
    | {_LETTER}+(?:['’]{_LETTER}+)*""",
    re.VERBOSE,
)
_CLITIC = re.compile(r"(?:'(?:s|d|m|ll|re|ve))+$")
_ACCENT = re.compile("[\u00ad\u0300-\u036f]")
_STROKED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i", "’": "'"})
_PART = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|^\d+")
_HYPHENATED = re.compile(r"([^\W\d_]+)-([^\W\d_]+)")
_LONGEST_WORD = 64
_CACHED_WORDS = 1 << 17

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()  # a Stemmer keeps state between calls


class Token(NamedTuple):
    """``text[start:end]`` as written, folded (``word``), and as a term ("" for a function word)."""

    start: int
    end: int
    text: str
    word: str
    term: str


def fold(text: str) -> str:
    """Lower case without accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).casefold().translate(_STROKED)


def tokenize(text: str) -> list[Token]:
    """The words of ``text`` in order. A contraction with "n't" has the word "not"."""
    tokens: list[Token] = []
    for match in _WORD.finditer(text):
        written = match.group()
        if match.lastgroup is None:
            tokens.append(Token(*match.span(), written, *_analyse(written)))
        else:
            tokens.extend(_pairs(written, match.start()))
    return tokens


def terms(text: str) -> list[str]:
    """The terms of ``text`` in order, repeats included."""
    return [token.term for token in tokenize(text) if token.term]


def term_of(word: str) -> str:
    """The term of one word, or "" for a function word."""
    return _analyse(word)[1]


def uncached_terms(words: list[str]) -> list[str]:
    """``term_of`` for many plain, folded words that are unlikely to come again."""
    unindexed, same_word, same_stem = _unindexed(), _same_word(), _same_stem()
    with _stemmer_lock:
        stems = _stemmer.stemWords([same_word.get(word, word) for word in words])
    pairs = zip(words, stems, strict=True)
    return ["" if word in unindexed else same_stem.get(stem, stem) for word, stem in pairs]


def searchable(text: str) -> str:
    """Every term that should find ``text``, separated by spaces.

    Besides ``terms(text)`` these are the parts of "maxRetries" and "10km", the joined form of
    "e-mail", and single characters of unspaced scripts.
    """
    return " ".join(map(_searchable_chunk, text.split()))


@cache
def terms_recipe() -> str:
    """Names the stemmer and the word lists. Terms stored under another recipe are stale."""
    lists = [wordlists.lines(n) for n in ("acronyms", "contractions", "irregular", "spellings")]
    tables = [wordlists.table(name) for name in ("function_words", "numbers")]
    return f"{Stemmer.version()} {zlib.crc32(repr((lists, tables)).encode()):08x}"


@lru_cache(maxsize=_CACHED_WORDS)
def parts(written: str) -> tuple[str, ...]:
    """The terms inside a compound such as "maxRetries" or "10km"; none for a simple word."""
    found = _PART.findall(written[:_LONGEST_WORD])
    return tuple(filter(None, map(term_of, found))) if len(found) > 1 else ()


@lru_cache(maxsize=_CACHED_WORDS)
def _searchable_chunk(chunk: str) -> str:
    found: list[str] = []
    for match in _WORD.finditer(chunk):
        written = match.group()
        if match.lastgroup is None:
            found += term_of(written), *parts(written)
        else:
            found += (pair.term for pair in _pairs(written, 0))
            found += fold(written) if len(written) > 1 else ()
    if hyphenated := _HYPHENATED.search(chunk[:_LONGEST_WORD]):
        found.append(term_of("".join(hyphenated.groups())))
    return " ".join(filter(None, found))


def _pairs(run: str, start: int) -> Iterator[Token]:
    for at in range(max(len(run) - 1, 1)):
        pair = run[at : at + 2]
        yield Token(start + at, start + at + len(pair), pair, fold(pair), fold(pair))


@lru_cache(maxsize=_CACHED_WORDS)
def _analyse(written: str) -> tuple[str, str]:
    word = "".join(fold(written[:_LONGEST_WORD]).split())
    word = word if written.isupper() else wordlists.pairs("contractions").get(word, word)
    if word.endswith("n't"):
        return "not", ""
    word = _CLITIC.sub("", word)
    if word[:1].isdigit():
        return word, word.replace(",", "")
    word = word.replace(".", "")
    if word in _unindexed():
        # "US", "IT" and "WHO" are names.
        return word, word if written.isupper() and word in wordlists.word_set("acronyms") else ""
    stem = _stem(_same_word().get(word, word))
    return word, _same_stem().get(stem, stem)


def _stem(word: str) -> str:
    with _stemmer_lock:
        stem: str = _stemmer.stemWord(word)
    return stem


def _unindexed() -> frozenset[str]:
    return wordlists.function_words(group="unindexed")


@cache
def _same_word() -> dict[str, str]:
    same = {}
    for line in wordlists.lines("irregular"):
        base, *forms = line.split()
        same.update(dict.fromkeys(forms, base))
    numbers = wordlists.table("numbers")
    same.update({word: str(value) for word, value in numbers["cardinals"].items()})
    # Not "second", which is also a unit of time.
    same.update({word: f"{n}th" for word, n in numbers["ordinals"].items() if n > 3})
    return same


@cache
def _same_stem() -> dict[str, str]:
    return {_stem(uk): _stem(us) for uk, us in wordlists.pairs("spellings").items()}
