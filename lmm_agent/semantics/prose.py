"""The domain of English at large: any word is what WordNet says it can be, or else a name."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date

from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import courtesies, without_courtesy
from lmm_agent.language.inflection import may_be_verb
from lmm_agent.language.terms import Token, split_pieces
from lmm_agent.lexicon import CORE, Lexicon
from lmm_agent.logic import forms as f
from lmm_agent.logic.acts import Social
from lmm_agent.semantics.domain import Edge
from lmm_agent.semantics.keywords import word_set
from lmm_agent.semantics.parsing import Parse, Reading, parse

_WORD, _SHARE, _NAME, _CAPITAL_FIRST = 0.6, 0.4, 1.1, 0.55
_ARTICLE, _AUXILIARY, _NEVER = 0.3, 0.1, -5.0
_MARKS = ".,;:!?-"
_FOR_TABLES = ("_TAG", "_KIND", "_PER", "_SORT", "_PIECE")


def read(text: str, today: date, lexicon: Lexicon = CORE) -> Parse:
    """The readings of one sentence, without its courtesies. No word that matters is skipped."""
    tokens = tuple(split_pieces(text))
    said = " ".join(token.word for token in tokens if token.word.isalpha())
    if said in courtesies("greetings", "thanks", "closings"):
        return Parse(text, tokens, (), (Reading(Social(said), 0.0),))
    return parse(without_courtesy(text), Prose(lexicon), today)


def _is_open_class(word: str) -> bool:
    is_listed = word in wordlists.function_words() and not may_be_verb(word)  # "own", "like"
    is_auxiliary = word in word_set("auxiliaries")
    return word.isalpha() and len(word) > 1 and not (is_listed or is_auxiliary)


class Prose:
    """A ``Domain`` in which the referent of a noun, verb or adjective is its term."""

    def __init__(self, lexicon: Lexicon = CORE) -> None:
        self._lexicon = lexicon
        self._tokens: Sequence[Token] = ()

    def link(self, text: str, tokens: Sequence[Token], given: Sequence[Edge]) -> Iterator[Edge]:
        self._tokens = tokens
        for edge in given:
            is_opening = edge.symbol in ("_ASK", "_AUXILIARY", "UNKNOWN")
            is_modal = edge.symbol == "VALUE" and tokens[edge.start].text == "may"
            if not (edge.symbol in _FOR_TABLES or is_modal or (is_opening and edge.start)):
                yield edge
            if edge.symbol == "TEXT":
                yield edge._replace(symbol="NAME", meaning=f.Entity(edge.meaning.text))
        for at, token in enumerate(tokens):
            if _is_open_class(token.word):
                yield from self._word(at, token)
                yield from self._name(text, at)

    def skip(self, at: int) -> float:
        word = self._tokens[at].word
        if word in word_set("articles"):
            return _ARTICLE
        return _AUXILIARY if word in word_set("auxiliaries") or word in _MARKS else _NEVER

    def fit(self, head: f.Form, modifier: f.Form) -> float | None:
        """A verb after a noun is likelier to be the sentence's own, and names take no modifiers."""
        is_verbal = isinstance(modifier, f.Join) and modifier.relation.verb and head is not modifier
        is_compound = isinstance(modifier, f.Of) and isinstance(modifier.owner, f.Noun)
        return -0.15 * bool(is_verbal or is_compound) - 0.1 * isinstance(head, f.Entity | f.Pronoun)

    def _word(self, at: int, token: Token) -> Iterator[Edge]:
        classes = self._lexicon.word_classes(token.word) or {"noun": 0.5, "adjective": 0.4}
        for word_class, share in classes.items():
            score = _WORD + _SHARE * share
            if word_class == "noun":
                yield Edge("NOUN", at, at + 1, f.Noun(token.word, token.term), score)
            elif word_class == "adjective":
                yield Edge("PROPERTY", at, at + 1, f.Property(token.word, token.term), score)
            elif word_class == "verb":
                yield Edge("VERB", at, at + 1, f.Relation(token.word, referent=token.term), score)

    def _name(self, text: str, start: int) -> Iterator[Edge]:
        """Each run of capitalised words. A sentence's first word has a capital anyway."""
        tokens, end = self._tokens, start
        while end < len(tokens) and tokens[end].text[0].isupper():
            end += 1
            is_doubtful = end == 1 and any(s.tagged for s in self._lexicon.senses(tokens[0].word))
            score = (_CAPITAL_FIRST if is_doubtful else _NAME + 0.1 * (end - start)) * (end - start)
            name = f.Entity(text[tokens[start].start : tokens[end - 1].end])
            yield Edge("NAME", start, end, name, score)
