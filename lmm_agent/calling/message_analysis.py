"""The words of a request as tools see them: which carry meaning, and what each may stand for."""

from __future__ import annotations

from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import cache

from lmm_agent.calling.vocabulary import (
    SYNONYM,
    filler_terms,
    idioms,
    listed,
    listed_phrases,
    senses,
    verb_classes,
)
from lmm_agent.language import wordlists
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.spelling import correction, is_ordinary
from lmm_agent.language.terms import Token, parts, term_of, uncached_terms
from lmm_agent.lexicon import CORE, Lexicon
from lmm_agent.semantics.messages import Utterance, members, read_message, span
from lmm_agent.semantics.preambles import phrase_end

_SHORTEST_SLIP, _LONGEST_SLIP = 3, 12
_LONGEST_OBJECT = 6  # words between a verb and its particle
_MOST_CORRECTIONS = 8  # each tries hundreds of spellings


@dataclass(frozen=True, slots=True)
class AnalysedMessage(Utterance):
    """``terms`` are corrected for slips, and ``senses`` say what else each may stand for.

    The ``polite`` words are those of courtesies, such as "could you" and "if possible".
    """

    terms: list[str]
    senses: list[Mapping[str, float]]
    content: int
    polite: int

    def is_verb(self, at: int) -> bool:
        """Whether the word at the head of a clause can be a command."""
        if at >= len(self.words) or is_verb_form(self.words[at], past=True):
            return self.words[at:][:1] in (("set",), ("put",), ("read",))
        if self.words[at] in wordlists.word_set("verbs"):
            return True
        is_noun = at == len(self.words) - 1 and self.words[at].endswith(("ing", "s"))  # "savings"
        return not is_noun and bool(verb_classes(self.terms[at]))


def analyse_message(text: str, known: Container[str], lexicon: Lexicon = CORE) -> AnalysedMessage:
    """Analyse a request. A slip of the keyboard is read as the ``known`` term that it is near."""
    plain = read_message(text)
    tokens, words, gaps, quoted = plain.tokens, plain.words, plain.gaps, plain.quoted
    heads = plain.clauses
    terms = _corrected(tokens, known, lexicon)
    content, polite = _content_and_idioms(words, terms)
    for head in heads:
        polite |= span(head.start, head.at)
    content &= ~polite
    meanings = _senses(tokens, terms, gaps, lexicon)
    for head in heads:
        if idiom := _idiom(words, head.at, known, quoted, lexicon):
            mask, meaning = idiom
            for at in members(mask):
                meanings[at] = {**senses(meaning, lexicon), **meanings[at]}
            content &= ~mask | 1 << head.at
            if terms[head.at]:
                terms[head.at] = meaning
    return AnalysedMessage(
        text, tokens, words, gaps, plain.quotes, quoted, heads, terms, meanings, content, polite
    )


def _idiom(
    words: tuple[str, ...], at: int, known: Container[str], quoted: int, lexicon: Lexicon
) -> tuple[int, str] | None:
    """The words that open a clause as one term: "how much is", "roll back", "take it off"."""
    if at + 1 >= len(words):
        return None
    if (
        words[at + 1] in listed("links", "particles")
        and (joined := term_of(words[at] + words[at + 1])) in known
    ):
        return span(at, at + 2), joined
    for rest, meaning in idioms(lexicon).get(words[at], ()):
        is_separable = len(rest) == 1 and rest[0] in listed("links", "particles")
        for start in range(at + 1, at + 2 + _LONGEST_OBJECT * is_separable):
            if (
                words[start : start + len(rest)] == rest
                and meaning in known
                and not quoted >> start & 1
            ):
                return 1 << at | span(start, start + len(rest)), meaning
    return None


def _corrected(tokens: list[Token], known: Container[str], lexicon: Lexicon) -> list[str]:
    terms = [token.term for token in tokens]
    strange = [
        at
        for at, token in enumerate(tokens)
        if token.term.isalpha()
        and token.term not in known
        and (token.text.islower() or not at)
        and not (is_ordinary(token.term) or lexicon.synonyms((token.term,)))
    ]
    for at in strange[:_MOST_CORRECTIONS]:
        word = tokens[at].word
        # Among the few words of some tools, a dropped vowel is a safe guess even in a short word.
        cuts = range(1, len(word)) if _SHORTEST_SLIP <= len(word) <= _LONGEST_SLIP else ()
        restored = uncached_terms([word[:cut] + v + word[cut:] for cut in cuts for v in "aeiou"])
        meant = term_of(correction(tokens[at], known.__contains__))
        terms[at] = meant or next((term for term in restored if term in known), terms[at])
    return terms


def _senses(
    tokens: list[Token], terms: list[str], gaps: list[str], lexicon: Lexicon
) -> list[Mapping[str, float]]:
    found: list[Mapping[str, float]] = [senses(term, lexicon) if term else {} for term in terms]
    for at, token in enumerate(tokens):
        if not (token.text.islower() or token.text.isdigit()) and (pieces := parts(token.text)):
            found[at] = {**dict.fromkeys(pieces, SYNONYM), **found[at]}
        if not at or not (terms[at - 1] or gaps[at] == "-"):
            continue
        # Two words may mean one: "call off", "e-mail", "one way".
        pair = terms[at - 1], terms[at] or token.word
        others = [p[0] for p in lexicon.synonyms(pair) if len(p) == 1]
        both = dict.fromkeys(others, SYNONYM)
        if gaps[at] == "-":
            both.update(senses(term_of(tokens[at - 1].word + token.word), lexicon))
        if both:
            found[at - 1], found[at] = {**both, **found[at - 1]}, {**both, **found[at]}
    return found


def _content_and_idioms(words: tuple[str, ...], terms: list[str]) -> tuple[int, int]:
    light, fillers = _light_words(), filler_terms()
    phrases = listed_phrases("filler", "phrases", "thanks", "closings")
    content = idle = 0
    for at, word in enumerate(words):
        if terms[at] and word not in light and terms[at] not in fillers:
            content |= 1 << at
        if word in phrases:
            idle |= span(at, phrase_end(words, at, phrases))
    return content, idle


@cache
def _light_words() -> frozenset[str]:
    return wordlists.function_words(group="light")
