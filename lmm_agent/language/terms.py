"""Words and terms. A term is the form under which a word is indexed and compared.

"Cafés", "cafe" and "CAFE" share a term, and so do "wrote" and "writing", "colour" and "color",
"three" and "3". Function words have none. Scripts written without spaces are cut into pairs of
characters, which needs no dictionary. An identifier such as ``max_connections``, ``--depth`` or
``os.path.join`` is one word, and its term is itself in lower case.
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
_SYMBOLS = rf"""(?P<unspaced>[{_UNSPACED}]+)
    | \d+(?:,\d{{3}})+(?:\.\d+)?(?!\d) | \d+(?:\.\d+)+  # 1,000.5 and 3.11.2
    | (?:[A-Za-z]\.){{2,}}(?!\w)                        # U.S.
    | [CcFf](?:\+\+|\#)"""
_PLAIN = rf"{_LETTER}+(?:['’]{_LETTER}+)*"
# After a word, a closing bracket or a closing quotation mark, hyphens are a dash.
_OPTION = r"""-(?<![\w\-)\].!?%’”]-)(?<![\w.,!?]["']-)
    (?:-(?:\[no-\])?[A-Za-z][A-Za-z\d]*+(?:[-_][A-Za-z\d]++)*+ | [A-Za-z][A-Za-z\d]*+)(?![\w])"""
_JOINED = rf"""(?:__(?=[A-Za-z]) | (?=[^\W_]++[._]\w))
    {_LETTER}++(?:_++{_LETTER}++ | (?:__)?\._*+(?=[A-Za-z]){_LETTER}++)*+(?:__(?!_))?"""
_PLAIN_WORD = f"{_SYMBOLS} | {_PLAIN}"
_ANY_WORD = rf"{_SYMBOLS} | (?P<joined>{_OPTION} | {_JOINED})(?:['’]s\b)? | {_PLAIN}"
# The first two parts only save time: most words are simple, and most places start none.
_WORD = rf"(?![ ,])(?: [A-Za-z]++(?![^ ,\n]) | {_ANY_WORD})"
_IDENTIFIER = rf"(?P<name>{_OPTION} | {_JOINED})(?:['’]s)?"
_HALF_BOLD = re.compile(r"__[^_.]+|[^_.]+__")  # of Markdown's "__two words__"
_PIECE = re.compile(
    r"""(?P<negation>(?i:can['’]t|won['’]t|n['’]t)\b) | (?P<clitic>(?<=\w)['’](?i:s|re|ve|d|m)\b)
    | \d+(?:,\d{3})*(?:\.\d+)?(?!\d) | (?:(?!n['’]t\b)[^\W\d_][\u00ad\u0300-\u036f]*)+
    | [,?!;%#<>=&+≤≥] | \.(?=\s|$)""",
    re.VERBOSE,
)
_NEGATABLE = "[no-]"  # "--[no-]verify" documents two options
_CLITIC = re.compile(r"(?:'(?:s|d|m|ll|re|ve))+$")
_ACCENT = re.compile("[\u00ad\u0300-\u036f]")
_STROKED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i", "’": "'"})
_PART = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|^\d+")
_HYPHENATED = re.compile(r"([^\W\d_]+)-([^\W\d_]+)")
_LONGEST_WORD = 64
_LONGEST_IDENTIFIER = 128
_CACHED_WORDS = 1 << 16
_CACHED_CHUNKS = 650_000  # just under a size at which a dict doubles

_new = tuple.__new__  # several times faster than calling a NamedTuple
_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()  # a Stemmer keeps state between calls


class Token(NamedTuple):
    """``text[start:end]`` as written, folded (``word``), and as a term ("" for a function word)."""

    start: int
    end: int
    text: str
    word: str
    term: str

    @property
    def is_identifier(self) -> bool:
        """Whether it is a name from code, such as ``--depth``, ``os.path`` or ``work_mem``."""
        return is_identifier(self.term)


def is_identifier(term: str) -> bool:
    """Whether a term is that of an identifier."""
    return "_" in term or term[:1] == "-" or ("." in term and term[0].isalpha())


def fold(text: str) -> str:
    """Lower case without accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).casefold().translate(_STROKED)


def tokenize(text: str) -> list[Token]:
    """The words of ``text`` in order. A contraction with "n't" has the word "not"."""
    tokens: list[Token] = []
    for match in _pattern(_WORD, text.isascii()).finditer(text):
        written, group, (start, end) = match[0], match.lastgroup, match.span()
        if group is None or (group == "joined" and _reads_as_identifier(match)):
            word, term = _analyse(written)
            tokens.append(_new(Token, (start, end, written, word, term)))
        elif group == "unspaced":
            tokens.extend(_pairs(written, start))
        else:
            tokens.extend(_plain_words(text, start, end))
    return tokens


def split_words(text: str) -> list[Token]:
    """``tokenize``, with each identifier cut into its words: "start" and "date" for start_date."""
    return list(_plain_words(text, 0, len(text)))


def split_pieces(text: str) -> list[Token]:
    """The finest cut, for a grammar: "10km" and "Ann's" are two each, and a sign is one.

    A clitic has the word "s". Every piece has a term: a function word or a sign is its own.
    """
    pieces: list[Token] = []
    for match in _PIECE.finditer(text):
        written = match.group()
        word = {"negation": "not", "clitic": "s"}.get(match.lastgroup or "") or fold(written)
        if word[-2:] == "nt" and (written.islower() or not pieces) and _analyse(word)[0] == "not":
            word = "not"  # "didnt"
        pieces.append(Token(*match.span(), written, word, term_of(word) or word))
    return pieces


def spellings_by_term(text: str) -> dict[str, list[str]]:
    """For each term of ``split_pieces(text)``, and perhaps a few more, the ways it is written."""
    spellings: dict[str, list[str]] = {}
    for written in {*map(re.Match.group, _PIECE.finditer(text))}:
        word = fold(written)
        is_plain = written.isascii() and written.isdigit() and len(written) <= _LONGEST_WORD
        found = {word if is_plain else term_of(word) or word}
        if word.endswith(("nt", "n't")) or word[:1] == "'":
            found |= {term_of(other) or other for other in ("not", "s")}
        for term in found:
            spellings.setdefault(term, []).append(written)
    return spellings


def word_terms(text: str) -> list[str]:
    """The terms of ``split_words(text)``."""
    return [token.term for token in split_words(text) if token.term]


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

    Besides ``terms(text)`` these are the parts of "maxRetries", "10km" and ``work_mem``, the tails
    of ``os.path.join``, the joined form of "e-mail", and single characters of unspaced scripts.
    """
    return " ".join(map(_chunks.__getitem__, text.split()))


@cache
def terms_recipe() -> str:
    """Names the stemmer, the rules and the word lists. Terms under another recipe are stale."""
    lists = [wordlists.lines(n) for n in ("acronyms", "contractions", "irregular", "spellings")]
    tables = [wordlists.table(name) for name in ("function_words", "negations", "numbers")]
    return f"{Stemmer.version()} {zlib.crc32(repr((_ANY_WORD, lists, tables)).encode()):08x}"


@lru_cache(maxsize=_CACHED_WORDS)
def parts(written: str) -> tuple[str, ...]:
    """The terms inside ``work_mem``, "maxRetries" or "10km"; none for a simple word."""
    if _identifier(written):
        words = split_words(written.replace(_NEGATABLE, ""))
        return tuple(term for word in words for term in parts(word.text) or [word.term] if term)
    found = _PART.findall(written[:_LONGEST_WORD])
    return tuple(filter(None, map(term_of, found))) if len(found) > 1 else ()


class _Chunks(dict[str, str]):
    """The searchable terms of what stands between spaces. ``lru_cache`` takes twice the time and
    memory, and holds up the garbage collector."""

    def __missing__(self, chunk: str) -> str:
        if len(self) >= _CACHED_CHUNKS:
            self.clear()
        if not _is_simple(bare := chunk.rstrip(".,;:!?")):
            found = _searchable_chunk(chunk)
        else:
            found = _simple_term(chunk.lower()) if bare == chunk else self[bare]
        self[chunk] = found
        return found


_chunks = _Chunks()


def _is_simple(written: str) -> bool:
    """Whether it is one word, with no parts, that is folded just by lower case."""
    is_word = 1 < len(written) <= _LONGEST_WORD and written.isascii() and written.isalpha()
    return is_word and written[1:].islower()


def _simple_term(word: str) -> str:
    if word in _special_words():
        return _analyse(word)[1]
    stem = _stem(word)
    return _same_stem().get(stem, stem)


@cache
def _special_words() -> frozenset[str]:
    return _unindexed().union(wordlists.pairs("contractions"), _same_word())


def _searchable_chunk(chunk: str) -> str:
    found: list[str] = []
    for match in _pattern(_WORD, chunk.isascii()).finditer(chunk):
        written = match.group()
        if match.lastgroup is None:
            found += term_of(written), *parts(written)
        elif match.lastgroup == "joined":
            found += _identifier_terms(written)
        else:
            found += (pair.term for pair in _pairs(written, 0))
            found += fold(written) if len(written) > 1 else ()
    if "-" in chunk and (hyphenated := _HYPHENATED.search(chunk[:_LONGEST_WORD])):
        found.append(term_of("".join(hyphenated.groups())))
    return " ".join(filter(None, found))


def _identifier_terms(written: str) -> Iterator[str]:
    """The terms of both readings, as one name and as words, since the context decides."""
    if whole := _identifier(written):
        yield whole
        if _NEGATABLE in written:
            yield f"--no-{whole[2:]}"
        names = whole.split(".")
        yield from (".".join(names[at:]) for at in range(1, len(names) - 1))
        yield from (name for name in names if "_" in name and name != whole)
    for word in split_words(written):
        yield word.term
        yield from parts(word.text)


def _plain_words(text: str, start: int, end: int) -> Iterator[Token]:
    for match in _pattern(_PLAIN_WORD, text.isascii()).finditer(text, start, end):
        if match.lastgroup is None:
            yield Token(*match.span(), match.group(), *_analyse(match.group()))
        else:
            yield from _pairs(match.group(), match.start())


def _reads_as_identifier(match: re.Match[str]) -> bool:
    """False for an item of a list ("-milk") and a missing space after a full stop ("end.Next")."""
    written, text, start = match["joined"], match.string, match.start()
    if not _identifier(written):
        return False
    if written[0] == "-":
        return written[1] == "-" or len(written) == 2 or text[start - 1 : start] not in ("", "\n")
    head, _, tail = written.partition(".")
    if not (head.isalpha() and tail.isalpha()) or text.startswith(("(", "`"), match.end()):
        return True
    opens_sentence = tail.istitle() or tail in _unindexed()
    return not opens_sentence or term_of(head) == term_of(tail) or not _is_english(head)


def _is_english(word: str) -> bool:
    return not term_of(word) or term_of(word) in dictionary_terms()


@cache
def dictionary_terms() -> frozenset[str]:
    """The terms of the ordinary words of English."""
    words = [*wordlists.word_set("dictionary"), *wordlists.word_set("verbs")]
    return frozenset(uncached_terms(words))


def _identifier(written: str) -> str:
    """The folded name that ``written`` has the shape of, or "": not "Ph.D", "e.g" or "1_000"."""
    if written.isalnum():
        return ""
    if not (match := _pattern(_IDENTIFIER, written.isascii()).fullmatch(written)):
        return ""
    name = match["name"].replace(_NEGATABLE, "")
    if not any(map(str.isalpha, name)) or _HALF_BOLD.fullmatch(name):
        return ""
    is_short = all(len(piece) == 1 or piece.istitle() for piece in name.split("."))
    if "_" not in name and name[0] != "-" and (is_short or not name[0].isalpha()):
        return ""
    return "".join(fold(name[:_LONGEST_IDENTIFIER]).split()) if is_identifier(name) else ""


@cache
def _pattern(source: str, for_ascii: bool) -> re.Pattern[str]:
    """The classes of all scripts take tens of milliseconds to compile, and longer to match."""
    if for_ascii:
        source = source.replace(_LETTER, "[A-Za-z0-9]").replace(_UNSPACED, _UNSPACED[0])
    return re.compile(source, re.VERBOSE)


def _pairs(run: str, start: int) -> Iterator[Token]:
    for at in range(max(len(run) - 1, 1)):
        pair = run[at : at + 2]
        yield Token(start + at, start + at + len(pair), pair, fold(pair), fold(pair))


@lru_cache(maxsize=_CACHED_WORDS)
def _analyse(written: str) -> tuple[str, str]:
    if _is_simple(written) and (word := written.lower()) not in _special_words():
        return word, _chunks[word]
    if name := _identifier(written):
        return name, name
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
