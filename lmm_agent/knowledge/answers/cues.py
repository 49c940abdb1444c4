"""Finds, in one candidate, the things of the kind that the question expects."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

from lmm_agent.knowledge.answers.candidates import PROSE, Candidate
from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.language import mentions, wordlists
from lmm_agent.language.measures import MONEY, dimension_in
from lmm_agent.language.names import name_spans
from lmm_agent.language.questions import Expected
from lmm_agent.language.spelling import is_ordinary
from lmm_agent.language.terms import Token, term_of
from lmm_agent.language.thesaurus import synonyms
from lmm_agent.language.units import unit_named
from lmm_agent.language.word_classes import is_verb_form

_OPTION = re.compile(r"--?\w")


@lru_cache(maxsize=32)  # several rules ask this of each candidate on the shortlist
def expected_spans(candidate: Candidate) -> Sequence[range]:
    """Ranges of tokens of the expected kind that the question does not itself hold."""
    finder = _FINDERS.get(candidate.query.question.expected)
    spans = finder(candidate) if finder else []
    return [s for s in spans if any(_is_news(candidate, at) for at in s)]


def gives_measure(candidate: Candidate) -> bool:
    """Whether it has an amount in a unit that suits the question: "900 g" for "how heavy"."""
    measure = candidate.query.measure
    return measure is not None and any(
        _dimension(candidate, span) in measure.dimensions for span in expected_spans(candidate)
    )


def after_cue(tokens: Sequence[Token], role: str) -> list[int]:
    """The positions that follow a phrase listed under ``[cues]``, the longest where two fit."""
    words = tuple(token.word for token in tokens)
    ends = []
    for at, word in enumerate(words):
        for phrase in _cues(role).get(word, ()):
            if words[at : at + len(phrase)] == phrase:
                ends.append(at + len(phrase))
                break
    return [end for end in ends if end < len(words)]


def points_back(candidate: Candidate) -> bool:
    """Whether the candidate opens with a word such as "It", and a sentence stands before it."""
    previous, opening = candidate.previous, candidate.text.split(None, 1)[0]
    is_prose = previous is not None and previous.kind in PROSE
    return is_prose and opening.lower().partition("'")[0] in listed_words("pointers")


def has_own_subject(candidate: Candidate) -> bool:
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
    refers = not listed_words("pointers").isdisjoint(token.word for token in candidate.tokens)
    return is_noun and has_verb and not refers


def is_aside(candidate: Candidate) -> bool:
    """Whether it points elsewhere or illustrates: "For details, see ...", "For example"."""
    return bool(_aside().search(candidate.text))


def is_instruction(candidate: Candidate) -> bool:
    """Whether it opens as instructions do: "Open the ...", "To reset ...", "You can ..."."""
    words = [token.word for token in candidate.tokens[:4] if not token.word.isdigit()]
    if not words or candidate.kind not in PROSE:
        return False
    is_command = words[0] in wordlists.word_set("verbs") and listed_words("copulas").isdisjoint(
        words
    )
    return is_command or words[0] == "to" or words[:2] == ["you", "can"]


def shows_steps(candidate: Candidate) -> bool:
    """Whether it is code or a numbered step, or leads into code or a list."""
    following = candidate.following
    if candidate.kind is BlockKind.CODE or candidate.text.endswith(":"):
        return True
    if _OPTION.match(candidate.text) or (candidate.start == 0 and option_above(candidate)):
        return True
    if candidate.kind is BlockKind.ITEM and is_instruction(candidate):
        return candidate.text[0].isdigit()
    return following is not None and (
        following.kind is BlockKind.CODE
        or following.block.block.level > candidate.block.block.level
    )


def option_above(candidate: Candidate) -> Candidate | None:
    """The line such as "-q, --quiet" that the candidate's paragraph describes."""
    earlier = reversed(candidate.setting.candidates[: candidate.number])
    line = next((other for other in earlier if other.block is not candidate.block), None)
    return line if line and line.is_label and _OPTION.match(line.text) else None


def is_denial(token: Token) -> bool:
    """Whether the token denies, as "not", "never" and "unable" do."""
    return token.word in listed_words("denials") or token.term in _denial_terms()


@cache
def listed_words(role: str) -> frozenset[str]:
    """One list under ``[words]`` in the grammar."""
    return frozenset(wordlists.grammar("answers")["words"][role].split())


@cache
def _aside() -> re.Pattern[str]:
    phrases = (
        phrase.strip() for phrase in wordlists.grammar("answers")["cues"]["aside"].split(",")
    )
    return re.compile(rf"(?i)(?:^\W*|, )(?:{'|'.join(phrases)})\b")


@cache
def _denial_terms() -> frozenset[str]:
    return frozenset(filter(None, map(term_of, listed_words("denials"))))


@cache
def _cues(role: str) -> dict[str, list[tuple[str, ...]]]:
    phrases = (tuple(p.split()) for p in wordlists.grammar("answers")["cues"][role].split(","))
    by_first_word: dict[str, list[tuple[str, ...]]] = {}
    for phrase in sorted(phrases, key=len, reverse=True):
        by_first_word.setdefault(phrase[0], []).append(phrase)
    return by_first_word


def _is_news(candidate: Candidate, at: int) -> bool:
    return bool(candidate.tokens[at].term) and at not in candidate.matches


def _rest_of_clause(candidate: Candidate, start: int) -> range:
    tokens = candidate.tokens
    end = start + 1
    while end < len(tokens) and set(mentions.gap(candidate.text, tokens, end)).isdisjoint(",;:—("):
        end += 1
    return range(start, end)


def _clauses_after(role: str) -> Callable[[Candidate], list[range]]:
    return lambda c: [_rest_of_clause(c, at) for at in after_cue(c.tokens, role)]


def _dates(candidate: Candidate) -> list[range]:
    return mentions.date_spans(candidate.text, candidate.tokens)


def _times(candidate: Candidate) -> list[range]:
    """Dates, and limits such as "within 45 days"."""
    tokens, dates = candidate.tokens, _dates(candidate)
    cued = after_cue(tokens, "deadline")
    limits = (
        range(amount.start - 1, unit + 1)
        for amount in mentions.amount_spans(candidate.text, tokens, dates)
        for unit in range(amount.stop, len(tokens))[:2]  # "5 working days"
        if amount.start in cued and tokens[amount.stop].term and mentions.is_time_unit(tokens[unit])
    )
    return [*dates, *limits] if cued else dates


def _amounts(candidate: Candidate) -> list[range]:
    amounts = mentions.amount_spans(candidate.text, candidate.tokens, _dates(candidate))
    is_list_number = candidate.kind is BlockKind.ITEM and candidate.start == 0
    amounts = [a for a in amounts if not (is_list_number and a.start == 0 and len(a) == 1)]
    if candidate.query.question.asking_phrase == "how many":
        amounts = [amount for amount in amounts if _may_be_the_count(candidate, amount)]
    if measure := candidate.query.measure:
        amounts = [amount for amount in amounts if not _is_other_extent(candidate, amount)]
        measured = [(_dimension(candidate, amount), amount) for amount in amounts]
        suitable = [amount for dimension, amount in measured if dimension in measure.dimensions]
        if not suitable and MONEY in measure.dimensions:
            words = enumerate(token.word for token in candidate.tokens)
            suitable = [range(at, at + 1) for at, word in words if word in listed_words("gratis")]
        if suitable or measure.is_sure:
            return suitable or [amount for dimension, amount in measured if not dimension]
    # Four digits alone may be a year or a count.
    openings = ((date, candidate.tokens[date.start].word) for date in _dates(candidate))
    return amounts or [date for date, word in openings if len(word) == 4 and word.isdigit()]


def _may_be_the_count(candidate: Candidate, amount: range) -> bool:
    """Neither "Year 6" nor "37 hours" says how many staff there are."""
    head = candidate.query.question.head
    if mentions.is_serial(candidate.tokens, amount.start):
        return False
    if head is None or mentions.is_time_unit(head) or unit_named(head.word):
        return True
    is_named = any(concept.term == head.term for concept in candidate.matches.values())
    return is_named or not _dimension(candidate, amount)


def _dimension(candidate: Candidate, amount: range) -> str:
    if candidate.tokens[amount.start].word in listed_words("gratis"):
        return MONEY
    return dimension_in(candidate.text, candidate.tokens, amount)


def _is_other_extent(candidate: Candidate, amount: range) -> bool:
    """True of "25 metres long" if the question is "how deep"."""
    asked = candidate.query.question.asking_phrase.removeprefix("how ")
    said = listed_words("extents").intersection(t.word for t in candidate.tokens[amount.stop :][:2])
    is_same = asked in said or any((word,) in synonyms((asked,)) for word in said)
    return asked in listed_words("extents") and bool(said) and not is_same


def _frequencies(candidate: Candidate) -> list[range]:
    found = (at for at, token in enumerate(candidate.tokens) if mentions.is_frequency(token))
    return [_rest_of_clause(candidate, at)[:3] for at in found]


def _names(candidate: Candidate) -> list[range]:
    dated = {at for date in _dates(candidate) for at in date}
    names = [n for n in name_spans(candidate.text, candidate.tokens) if not dated.issuperset(n)]
    # "Pencils only" has its capital from opening the sentence, or the item after its number.
    first = int(candidate.kind is BlockKind.ITEM and candidate.text[0].isdigit())
    opening = range(first, first + 1)
    return [n for n in names if n != opening or not is_ordinary(candidate.tokens[first].term)]


def _places(candidate: Candidate) -> list[range]:
    """For "where", a name counts only after a word such as "in" or "near"."""
    names = _names(candidate)
    if candidate.query.question.asking_phrase != "where":
        return names
    tokens, cued = candidate.tokens, after_cue(candidate.tokens, "place")
    starts = {*cued, *(at + 1 for at in cued if not tokens[at].term)}
    return [name for name in names if name.start in starts]


def _definitions(candidate: Candidate) -> list[range]:
    """What follows "X is", where X is the question's subject and stands near the beginning."""
    matches, tokens = candidate.matches, candidate.tokens
    for at in after_cue(tokens, "definition")[:1]:
        subject = [i for i in range(at - 1) if tokens[i].term]
        named = [i for i in subject if i in matches]
        in_brackets = "(" in candidate.text[: tokens[at].start]
        if named and (len(subject) - len(named) <= 1 or (in_brackets and subject[0] in matches)):
            return [_rest_of_clause(candidate, at)]
    return []


_FINDERS: dict[Expected, Callable[[Candidate], list[range]]] = {
    Expected.DATE: _times,
    Expected.NUMBER: _amounts,
    Expected.FREQUENCY: _frequencies,
    Expected.PERSON: _names,
    Expected.PLACE: _places,
    Expected.NAME: _names,
    Expected.REASON: _clauses_after("reason"),
    Expected.MANNER: _clauses_after("manner"),
    Expected.DEFINITION: _definitions,
}
