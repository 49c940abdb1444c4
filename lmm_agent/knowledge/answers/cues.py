"""What kind of sentence a candidate is, by the cue words of ``grammars/answers.toml``."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from lmm_agent.knowledge.answers.candidates import CandidateQuote
from lmm_agent.knowledge.answers.segments import PROSE
from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.language import wordlists
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.spelling import is_ordinary
from lmm_agent.language.terms import Token
from lmm_agent.language.units import dimension_of, unit_named


def after_cue(tokens: Sequence[Token], role: str) -> list[int]:
    """The positions that follow a phrase listed under ``[cues]``, the longest where two fit."""
    words, cues = tuple([token.word for token in tokens]), _cues(role)
    ends = []
    for at in [at for at, word in enumerate(words) if word in cues]:
        for phrase in cues[words[at]]:
            if words[at : at + len(phrase)] == phrase:
                ends.append(at + len(phrase))
                break
    return [end for end in ends if end < len(words)]


@cache
def listed_words(role: str) -> frozenset[str]:
    """One list under ``[words]`` in the grammar."""
    return frozenset(wordlists.grammar("answers")["words"][role].split())


def is_numeral(token: Token) -> bool:
    """Whether the token is a number, in digits or in words."""
    return token.term[:1].isdigit()


def is_time_unit(token: Token) -> bool:
    """Whether the token is a unit such as "days"."""
    return len(token.word) > 1 and dimension_of(unit_named(token.word)) == "time"


def points_back(candidate: CandidateQuote) -> bool:
    """Whether the candidate opens with a word such as "It", and a sentence stands before it."""
    previous, opening = candidate.previous, candidate.text.split(None, 1)[0]
    is_prose = previous is not None and previous.kind in PROSE
    return is_prose and opening.lower().partition("'")[0] in listed_words("pointers")


def has_own_subject(candidate: CandidateQuote) -> bool:
    """Whether it is a sentence that opens with a bare noun, and has no word that refers back."""
    if candidate.kind is not BlockKind.PARAGRAPH or len(candidate.tokens) < 2:
        return False
    first, *others = candidate.tokens[: 3 if candidate.tokens[1].term else 2]
    auxiliaries = wordlists.function_words(word_class="auxiliaries")
    has_verb = any(is_verb_form(token.word) or token.word in auxiliaries for token in others)
    is_noun = (
        first.word.isalpha()
        and first.word not in wordlists.function_words()
        and is_ordinary(first.term)
    )
    refers = not listed_words("pointers").isdisjoint(candidate.segment.words)
    return is_noun and has_verb and not refers


def is_instruction(candidate: CandidateQuote) -> bool:
    """Whether it opens as instructions do: "Open the ...", "To reset ...", "You can ..."."""
    words = [token.word for token in candidate.tokens[:4] if not token.word.isdigit()]
    if not words or candidate.kind not in PROSE:
        return False
    is_verb = words[0] in wordlists.word_set("verbs")
    is_command = is_verb and listed_words("copulas").isdisjoint(words)
    return is_command or words[0] == "to" or words[:2] == ["you", "can"]


def leads_in(candidate: CandidateQuote) -> bool:
    """Whether a list, a table or code follows it, here or in the next passage."""
    if (following := candidate.following) is None:
        is_announced = "following" in candidate.segment.words
        return candidate.kind in PROSE and (candidate.segment.introduces or is_announced)
    is_shown = following.kind in (BlockKind.CODE, BlockKind.HEADER_ROW)
    return candidate.kind in PROSE and (is_shown or following.level > candidate.level)


@cache
def _cues(role: str) -> dict[str, list[tuple[str, ...]]]:
    phrases = (tuple(p.split()) for p in wordlists.grammar("answers")["cues"][role].split(","))
    by_first_word: dict[str, list[tuple[str, ...]]] = {}
    for phrase in sorted(phrases, key=len, reverse=True):
        by_first_word.setdefault(phrase[0], []).append(phrase)
    return by_first_word
