"""Judges the words that no phrase used. Any that could have narrowed the question refuses it."""

from __future__ import annotations

from lmm_agent.language import wordlists
from lmm_agent.language.inflection import is_verb_form, may_be_verb
from lmm_agent.language.nearest import nearest
from lmm_agent.language.spelling import is_ordinary
from lmm_agent.language.units import (
    unit_words,
)
from lmm_agent.tables.english.chart import Edge
from lmm_agent.tables.english.facets import Facet
from lmm_agent.tables.english.meanings import Figure, Filter, Mark, Mention, Ranking, UnclearError
from lmm_agent.tables.english.parsing import Parse
from lmm_agent.tables.english.words import gap_words, nouns

_OPERATORS = frozenset(
    {"_NOT", "COMPARE", "EXTREME", "NUMBER", "ORDINAL", "DATE", "CALENDAR", "REPEAT", "AGGREGATE"}
)
_CELLS_OFFERED_FROM = 300
_LISTED_VALUES = 8


class UnlinkedError(UnclearError):
    """Some words of the question are nothing in the table."""

    def __init__(self, message: str, terms: list[str]) -> None:
        super().__init__(message)
        self.terms = terms


def refuse_unsupported(parse: Parse) -> None:
    """Refuse, by name, what no workflow can work out."""
    reasons = wordlists.table("table_words")["refusals"]
    for phrase in parse.phrases:
        if isinstance(phrase.meaning, Mark) and phrase.meaning.kind in reasons:
            text = parse.text(phrase.start, phrase.end)
            raise UnclearError(reasons[phrase.meaning.kind].format(text))


def doubtful_words(parse: Parse) -> list[int]:
    """The unused words that may be passed over if the question picks out a single row anyway.

    No further condition could then change which row answers. A name, a number, a negation or a
    word that qualifies what is asked for is never passed over: it raises an ``UnlinkedError``.
    """
    unused = [at for at in parse.unused() if not _is_harmless(parse, at)]
    if vital := [at for at in unused if _is_vital(parse, at)]:
        raise unlinked(parse, vital)
    return unused


def _is_harmless(parse: Parse, at: int) -> bool:
    """A verb that only leads to a value, as in "managed by Ann", or a unit after an amount."""
    word = parse.words[at]
    if _is_name(parse, at) or word.term in gap_words("changes"):
        return False
    before, after = _phrase_before(parse, at), _phrase_after(parse, at)
    if is_verb_form(word.word, past=True) and _has_column_as_object(parse, at, after):
        return True
    if word.word in parse.schema.naming.values:
        return False
    if word.word in unit_words() and word.term not in nouns("columns", "time"):
        return _is_own_unit(before, word.word)
    if word.term in nouns("columns", "time") and word.word.isalpha():  # "the November date"
        return any(
            facet.scale
            for phrase in (before, after)
            for facet in _facets(phrase)
            if not facet.is_amount
        )
    is_verb = is_verb_form(word.word) or (may_be_verb(word.word) and _follows_subject(parse, at))
    leads_to_value = after is not None and isinstance(after.meaning, Filter)
    if is_verb and leads_to_value and after is not None:
        is_adjective = after.start == at + 1 and not _follows_noun(parse, at)
        is_adjective |= parse.words[at + 1].word == "of" and word.word.endswith("s")  # or a noun
        is_dated = after.meaning.facet.is_time and not after.meaning.named
        is_agent = parse.words[at + 1].word == "by"
        is_counted = any(isinstance(phrase.meaning, Figure) for phrase in parse.phrases)
        return not (is_adjective or is_dated or after.meaning.flag or (is_counted and not is_agent))
    return False


def _has_column_as_object(parse: Parse, at: int, after: Edge | None) -> bool:
    """ "Who won the singles" says no more than "who is the singles"."""
    if after is None or not _facets(after) or not getattr(after.meaning, "named", True):
        return False
    between = {word.word for word in parse.words[at + 1 : after.start]}
    return bool(between) and between <= gap_words("articles")


def _facets(phrase: Edge | None) -> tuple[Facet, ...]:
    meaning = phrase and phrase.meaning
    if isinstance(meaning, Filter):
        return (meaning.facet,)
    noun = getattr(meaning, "mention", None) or getattr(meaning, "named", None) or meaning
    return noun.facets if isinstance(noun, Mention) else ()


def _is_own_unit(before: Edge | None, name: str) -> bool:
    measures = (facet for facet in _facets(before) if facet.is_amount or not facet.is_a("rank"))
    return any(facet.unit in ("", unit_words()[name]) for facet in measures)


def _is_vital(parse: Parse, at: int) -> bool:
    word = parse.words[at]
    is_value = word.word in parse.schema.naming.values and not may_be_verb(word.word)
    if _is_name(parse, at) or not word.word.isalpha() or is_value or _derived_from(parse, at):
        return True
    if word.word in unit_words() and any(
        facet.unit for facet in _facets(_phrase_before(parse, at))
    ):
        return True
    if word.word in wordlists.function_words(word_class="interrogatives"):
        return True
    if any(e.symbol in _OPERATORS and e.start <= at < e.end for e in parse.links):
        return True
    if at and parse.words[at - 1].word in ("what", "which") and not is_verb_form(word.word):
        return True
    after = _phrase_after(parse, at)
    asked = next((p for p in parse.phrases if _is_askable(p)), None)
    if after is not None and after is asked and after.start == at + 1:
        return not is_verb_form(word.word) and not parse.schema.lexicon.is_adverb(word.word)
    if (
        asked is not None
        and asked.end == at
        and not (may_be_verb(word.word) or is_verb_form(word.word))
    ):
        return any(f.is_amount for f in _facets(asked))  # "population density" is no population
    neighbours = {w.word for w in parse.words[max(at - 2, 0) : at + 2]}
    is_listed = asked is not None and (asked is after or asked is _phrase_before(parse, at))
    is_in_its_place = asked is after and "of" in neighbours and not may_be_verb(word.word)
    return is_in_its_place or (is_listed and "and" in neighbours and not is_verb_form(word.word))


def _derived_from(parse: Parse, at: int) -> Facet | None:
    """A column that has this word in its name, but holds another quantity."""
    term = parse.words[at].term
    return next((f for f in parse.schema.facets if f.qualifiers and term in f.terms), None)


def _is_askable(phrase: Edge) -> bool:
    meaning = phrase.meaning
    return isinstance(meaning, Figure | Ranking) or bool(getattr(meaning, "facets", ()))


def _is_name(parse: Parse, at: int) -> bool:
    word = parse.words[at]
    starts_sentence = at == 0 or parse.words[at - 1].word in (".", "?")
    has_case = sum(w.text[:1].isupper() for w in parse.words) < 0.7 * len(parse.words)
    is_capitalised = word.text[:1].isupper() and has_case and not starts_sentence
    return is_capitalised or not is_ordinary(word.term)


def _follows_subject(parse: Parse, at: int) -> bool:
    """Whether a base form here is a verb. After an amount it is a noun: "the wage bill"."""
    before = _phrase_before(parse, at)
    is_compound = (
        before is not None and before.end == at and getattr(before.meaning, "is_amount", False)
    )
    return _follows_noun(parse, at) and not is_compound


def _follows_noun(parse: Parse, at: int) -> bool:
    before = _phrase_before(parse, at)
    if before is None:
        return False
    gap = [word.word for word in parse.words[before.end : at]]
    is_noun = not isinstance(before.meaning, Mark) or before.meaning.kind == "who"
    is_bare_count = isinstance(before.meaning, Figure) and not before.meaning.mention.text
    return (
        is_noun
        and not (gap and gap[-1] in gap_words("determiners"))
        and not (is_bare_count and not gap)
    )


def _phrase_before(parse: Parse, at: int) -> Edge | None:
    return next((phrase for phrase in reversed(parse.phrases) if phrase.end <= at), None)


def _phrase_after(parse: Parse, at: int) -> Edge | None:
    """The next phrase, unless another unused word comes first."""
    after = next((phrase for phrase in parse.phrases if phrase.start > at), None)
    if after is None or any(at < other < after.start for other in parse.unused()):
        return None
    return after


def unlinked(parse: Parse, places: list[int]) -> UnlinkedError:
    """The refusal that names the first run of these words, with the nearest names and values."""
    start = end = places[0]
    unused = parse.unused()
    while end in unused:
        end += 1
    while start and parse.words[start].word.isalnum() and _is_joined(parse, start):
        start -= 1
    text, schema = parse.text(start, end), parse.schema
    terms = [parse.words[at].term for at in places]
    if any(edge.symbol in _OPERATORS and edge.start <= start < edge.end for edge in parse.links):
        message = f'It is not clear which column of {schema.name} "{text}" applies to. Name it.'
        return UnlinkedError(message, terms)
    if other := _derived_from(parse, start):
        message = f'{schema.name} has "{other.name}", which is not the same as "{text}".'
        return UnlinkedError(f"{message} If you mean that column, name it in full.", terms)
    if parse.words[start].word in unit_words():
        for facet in (f for f in _facets(_phrase_before(parse, start)) if f.unit):
            message = f'"{facet.name}" is not in {text}, and results are not converted.'
            return UnlinkedError(message, terms)
    return UnlinkedError(
        f'Nothing in {schema.name} matches "{text}". {_offer(parse, start, text)}', terms
    )


def _is_joined(parse: Parse, at: int) -> bool:
    """Whether the word is the rest of an address or a code: "com" in "ann@example.com"."""
    between = parse.question[parse.words[at - 1].end : parse.words[at].start]
    return between in ("", ".", "@", "-", "_", "/") and not parse.words[at - 1].is_mark


def _offer(parse: Parse, start: int, text: str) -> str:
    facets = parse.schema.facets
    owners = {cell: f.name for f in facets for cell in f.column.labels[:_CELLS_OFFERED_FROM]}
    alike = [
        c for c in owners if c[:1].lower() == text[:1].lower() or len(owners) < _CELLS_OFFERED_FROM
    ]
    if near := nearest(text, [*alike, *(facet.name for facet in facets)]):
        offers = (f'"{n}" (in {owners[n]})' if n in owners else f'the column "{n}"' for n in near)
        return f"The nearest: {', '.join(offers)}."
    beside = (_phrase_before(parse, start), _phrase_after(parse, start))
    for facet in (f for phrase in beside if phrase for f in getattr(phrase.meaning, "facets", ())):
        if 0 < len(facet.column.labels) <= _LISTED_VALUES:
            return f"The values of {facet.name} are {', '.join(sorted(facet.column.labels))}."
    return f"Its columns are {', '.join(facet.name for facet in facets[:20])}."
