"""The values in a request that can be found without knowing the tool. They may overlap."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from itertools import pairwise
from typing import Any

from lmm_agent.calling.gazetteer import find_postal_addresses, is_region, kinds_of, known_phrases
from lmm_agent.calling.message_analysis import AnalysedMessage, analyse_message
from lmm_agent.calling.vocabulary import listed
from lmm_agent.language import wordlists
from lmm_agent.language.annotator import AMOUNTS, MOMENTS, Span, SpanKind, annotate, moments_in
from lmm_agent.language.clock_changes import clock_problem
from lmm_agent.language.moments import Moment, Preference, at_time
from lmm_agent.language.spelling import is_ordinary
from lmm_agent.language.units import dimension_of, unit_at
from lmm_agent.semantics.messages import span
from lmm_agent.semantics.preambles import phrase_end

# A short command in lower case, with at most two small numbers, seldom needs the annotator.
_PLAIN = re.compile(r"[a-z]+(?: [a-z]+){0,2}(?: [1-9]\d{0,2}(?: [a-z]+ [1-9]\d{0,2})?)?")
_SIZE = re.compile(r"(\d{1,9})(?:(?:px)?x(\d{1,9})(?:px)?|px)")
_SPACED_CODE = re.compile(r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z][A-Z\d]\b")
_TODAY_IS = re.compile(r"\btoday is $", re.IGNORECASE)
_COMPOUND_UNIT = re.compile(r"\^-?\d|[²³]")
_SHORTEST_BARE_UNIT = 2
_PRONOUN_REACH = 3  # words, as in "the big blue one"
_NUMBERS = AMOUNTS - {SpanKind.DURATION} | {SpanKind.ORDINAL}
_WANTED = (
    AMOUNTS | MOMENTS | {SpanKind.ORDINAL, SpanKind.IDENTIFIER, SpanKind.LITERAL, SpanKind.NAME}
)


@dataclass(slots=True, eq=False)  # never changed once found, but a frozen one is slow to make
class CandidateValue:
    """The words from ``first`` up to ``last`` as a value of some kind.

    ``mask`` holds the words that using it spends. ``kinds`` are the gazetteer's. A ``part``
    of a moment is its "half" (the day or the time), its "hour" or its "minute", and a "side"
    is the second number of a size. ``is_piece`` marks the "10 in" of "5 ft 10 in".
    """

    kind: str
    first: int
    last: int
    mask: int
    text: str
    value: Any = None
    unit: str = ""
    kinds: frozenset[str] = frozenset()
    part: str = ""
    is_piece: bool = False


def of_words(message: AnalysedMessage, kind: str, first: int, last: int) -> CandidateValue:
    """These words, as written, as a candidate."""
    text = message.written(first, last)
    kinds = kinds_of(message.words[first:last])
    kind = "place" if "place" in kinds and kind in ("name", "phrase") else kind
    return CandidateValue(kind, first, last, span(first, last), text, text, kinds=kinds)


def find_candidates(message: AnalysedMessage, now: datetime) -> list[CandidateValue]:
    """Every value in the request. Nothing is read from a part of a quotation or a literal."""
    if _PLAIN.fullmatch(message.text) and all(w.isdigit() or _is_inert(w) for w in message.words):
        numerals = ((at, word) for at, word in enumerate(message.words) if word.isdigit())
        return [
            CandidateValue("number", at, at + 1, 1 << at, word, int(word)) for at, word in numerals
        ]
    found = _annotated(message, now)
    return _with_crosses(message, found) if "x" in message.words else found


@lru_cache(maxsize=1 << 12)
def _is_inert(word: str) -> bool:
    """Whether a verb or a link is no value, and leaves the numbers beside it as they are."""
    is_common = word in wordlists.word_set("verbs") or word in listed("links", "inert")
    if not is_common or word in known_phrases() or word in listed("links", "streets"):
        return False
    found = _annotated(analyse_message(f"x 7 {word} 9 x x", (word,)), datetime(2000, 1, 1))
    return [(c.kind, c.text, c.unit) for c in found] == [("number", "7", ""), ("number", "9", "")]


def _annotated(message: AnalysedMessage, now: datetime) -> list[CandidateValue]:
    spans = annotate(message.text, message.tokens, kinds=_WANTED, now=now)
    shaped = (s for s in spans if s.kind in (SpanKind.IDENTIFIER, SpanKind.LITERAL))
    literals = [
        _at(message, s.unit, s.start, s.end, s.value)
        for s in shaped
        if s.unit not in ("option", "serial")
    ]
    amounts = _amounts(message, spans, now)
    if postal := find_postal_addresses(message):
        within = sum(span(*place) for place in postal)
        rest = (c for c in _candidates(message, spans, literals, amounts) if not c.mask & within)
        return [*rest, *(of_words(message, "address", *place) for place in postal)]
    return _candidates(message, spans, literals, amounts)


def _candidates(
    message: AnalysedMessage,
    spans: list[Span],
    literals: list[CandidateValue],
    amounts: list[CandidateValue],
) -> list[CandidateValue]:
    if not (literals or message.quotes):  # most requests: there are no rival readings to settle
        units = (_unit_of(c, message) for c in amounts if c.unit)
        return [c for c in (*amounts, *units, *_named(message, spans, _dated(amounts))) if c.mask]
    solid = union(c for c in literals if c.kind != "code" or not c.text[0].isdigit())
    structures = union(c for c in literals if c.kind == "structure")
    numbered = union(c for c in literals if c.text[0] == "#" and c.text[1:].isdigit())
    amounts = [c for c in amounts if not c.mask & solid & ~structures & ~numbered]
    dated = _dated(amounts)
    numerals = {c.mask for c in amounts}
    found = [c for c in literals if c.mask & solid or not (c.mask & dated or c.mask in numerals)]
    found += amounts
    # "555-0100" is one code and not two numbers, but in "#55" the number is the code.
    chained = union(c for c in found if c.kind == "code" and c.last - c.first > 1)
    found = [c for c in found if c.kind != "number" or not c.mask & chained]
    found += [_unit_of(c, message) for c in found if c.unit]
    found += (side for c in literals if c.kind == "code" for side in _sides(c, message))
    found += _spaced_codes(message, found)
    found += _named(message, spans, solid | dated)
    quotes = [_at(message, "quoted", s, e, message.text[s:e]) for s, e in message.quotes]
    whole = {quote.mask for quote in quotes}
    outside = (c for c in found if not c.mask & message.quoted or _is_whole(c, whole, message))
    return [c for c in (*outside, *(q for q in quotes if not q.mask & structures)) if c.mask]


def _spaced_codes(message: AnalysedMessage, found: list[CandidateValue]) -> list[CandidateValue]:
    """A British or Canadian postcode is one code, though it has a space."""
    starts = (message.tokens[c.first].start for c in found if c.kind == "code")
    codes = filter(None, (_SPACED_CODE.match(message.text, start) for start in starts))
    return [_at(message, "code", *code.span(), code.group()) for code in codes]


def _dated(amounts: list[CandidateValue]) -> int:
    return union(c for c in amounts if c.kind in ("moment", "aside", "ordinal") or c.unit)


def _is_whole(candidate: CandidateValue, quotes: set[int], message: AnalysedMessage) -> bool:
    if candidate.kind == "structure":
        start = message.text.find(candidate.text)
        return not any(first < start < end for first, end in message.quotes)
    return candidate.mask in quotes and candidate.kind != "name"


def union(candidates: Iterable[CandidateValue]) -> int:
    """The words that these candidates spend."""
    mask = 0
    for candidate in candidates:
        mask |= candidate.mask
    return mask


def _at(
    message: AnalysedMessage, kind: str, start: int, end: int, value: Any, unit: str = ""
) -> CandidateValue:
    first, last = message.positions(start, end)
    return CandidateValue(
        kind, first, last, span(first, last), message.text[start:end], value, unit
    )


def _amounts(message: AnalysedMessage, spans: list[Span], now: datetime) -> list[CandidateValue]:
    exact = [s for s in spans if s.value is not None and message.text[s.start - 1 : s.start] != "^"]
    numbers: dict[tuple[int, int], Span] = {}
    for number in (s for s in exact if s.kind in _NUMBERS and (s.unit or not s.dimension)):
        numbers.setdefault((number.start, number.end), number)  # the slot says if pounds are money
    lengths = [s for s in exact if s.kind is SpanKind.DURATION]
    wholes = [*numbers.values(), *lengths]
    found = [_number(message, number, wholes) for number in numbers.values()]
    found = [c for c in found if not (is_pronoun(message, c.first) or _opens_name(message, c))]
    found += (_at(message, "duration", s.start, s.end, s.value) for s in lengths)
    periods = list(_periods(message))
    if not (any(s.kind in MOMENTS for s in exact) and (dates := _dates(message, now))):
        return [*found, *periods]
    # "The next 5 days" is also a length of time.
    measured = union(c for c in found if c.kind == "duration")
    taken = union(c for c in dates if not c.mask & measured)
    parts = _parts_and_wholes([c for c in dates if c.kind == "moment"], len(message.words), now)
    return [*(c for c in found if not c.mask & taken), *dates, *parts, *periods]


def _periods(message: AnalysedMessage) -> Iterator[CandidateValue]:
    """ "The past decade" and "the coming week" are also lengths of time."""
    for at, word in enumerate(message.words[:-1]):
        is_span = (word != "last" and word != "next") or message.words[at - 1 : at] == ("the",)
        if word in listed("time", "relative") and is_span and message.is_joined(at + 1):
            start, noun = message.tokens[at].start, message.words[at + 1]
            for found in annotate(f"1 {noun}", kinds={SpanKind.DURATION}):
                yield _at(message, "duration", start, message.tokens[at + 1].end, found.value)


def _opens_name(message: AnalysedMessage, found: CandidateValue) -> bool:
    """ "First Aid" counts nothing."""
    is_capital = found.kind == "ordinal" and found.text.isalpha() and found.text.istitle()
    is_inside = message.is_joined(found.first) and message.is_joined(found.last)
    return is_capital and is_inside and message.tokens[found.last].text.istitle()


def is_pronoun(message: AnalysedMessage, at: int) -> bool:
    """Whether a word is the "one" of "the blue one" or "one of them", which is no number."""
    if message.words[at : at + 1] != ("one",):
        return False
    following = message.words[at + 1] if message.is_joined(at + 1) else ""
    if following and message.content >> (at + 1) & 1:
        return False
    before = message.words[max(at - _PRONOUN_REACH, 0) : at]
    if not listed("links", "weak_leads").isdisjoint(before[-1:]) or before[-1:] == ("number",):
        return False  # "the volume to one"
    return following == "of" or not listed("pointing", "definite").isdisjoint(before)


def _dates(message: AnalysedMessage, now: datetime) -> list[CandidateValue]:
    prefer: Preference = "past" if is_about_the_past(message) else "future"
    moments, aside = read_moments(message.text, now, prefer)
    asides = [_at(message, "aside", *aside, None)] if aside else []
    dates = (_moment(message, moment) for moment in moments)
    return [*asides, *(c for c in dates if not c.mask & union(asides))]


def is_about_the_past(message: AnalysedMessage) -> bool:
    """Whether the request has a word such as "was" or "since"."""
    return not listed("time", "past").isdisjoint(message.words)


def read_moments(
    text: str, now: datetime, prefer: Preference
) -> tuple[list[Moment], tuple[int, int] | None]:
    """The moments but for years, and where any aside such as "today is 3 May" stands."""
    moments, aside = moments_in(text, now, prefer), None
    for moment in moments:
        if moment.first and (words := _TODAY_IS.search(text, 0, moment.start)):
            aside = words.start(), moment.end
            now = datetime.combine(moment.first, now.timetz())
    settled = _in_one_year(moments_in(text, now, prefer) if aside else moments)
    return [moment for moment in settled if moment.precision != "year"], aside


def _moment(message: AnalysedMessage, moment: Moment) -> CandidateValue:
    """The end of a range spends the "until" before it, which sets no condition there."""
    found = _at(message, "moment", moment.start, moment.end, moment)
    if moment.since and message.words[found.first - 1] in listed("limits", "conditions"):
        found.mask |= 1 << (found.first - 1)
    return found


def _number(message: AnalysedMessage, number: Span, wholes: list[Span]) -> CandidateValue:
    kind = "ordinal" if number.kind is SpanKind.ORDINAL else "number"
    if number.unit and (more := _COMPOUND_UNIT.match(message.text, number.end)):
        return _at(message, kind, number.start, more.end(), number.value)  # m/s^2 is no speed
    found = _at(message, kind, number.start, number.end, number.value, number.unit)
    around = (s for s in wholes if s.start <= number.start and number.end <= s.end)
    found.is_piece = any(s.end - s.start > number.end - number.start for s in around)
    return found


def _sides(code: CandidateValue, message: AnalysedMessage) -> Iterator[CandidateValue]:
    """The numbers in "800x600" or "800px". A second one spends a bit past the words."""
    if size := _SIZE.fullmatch(code.text):
        yield replace(code, kind="number", text=size[1], value=int(size[1]))
    if size and size[2]:
        beyond = 1 << (len(message.words) + code.first)
        yield replace(
            code, kind="number", mask=beyond, text=size[2], value=int(size[2]), part="side"
        )


def _with_crosses(message: AnalysedMessage, found: list[CandidateValue]) -> list[CandidateValue]:
    """The second number of "800 x 600" spends the "x"."""
    numbers = [c for c in found if c.kind == "number"]
    for number in numbers:
        cross = number.first - 1
        if any(c.last == cross for c in numbers) and message.words[cross] == "x":
            number.mask |= 1 << cross
    return found


def _unit_of(amount: CandidateValue, message: AnalysedMessage) -> CandidateValue:
    """The unit of "100 USD" may fill a parameter of its own, so it spends a bit past the words."""
    kind = "currency" if dimension_of(amount.unit) == "currency" else "unit"
    text = amount.text.lstrip("0123456789.,- ")
    return replace(amount, kind=kind, mask=1 << (len(message.words) + amount.first), text=text)


def _in_one_year(moments: list[Moment]) -> Iterator[Moment]:
    """In "leave 3 May, arrive 9 May 2020" the year is that of both days."""
    years = {
        m.first.year for m in moments if m.first and not m.year_assumed and m.end - m.start > 9
    }
    for moment in moments:
        day = moment.first
        is_open = moment.year_assumed and day == moment.last and len(years) == 1
        if (
            day
            and is_open
            and not (moment.since or moment.opens_range)
            and (day.month, day.day) != (2, 29)
        ):
            day = day.replace(year=min(years))
            yield replace(moment, first=day, last=day)
        else:
            yield moment


def _parts_and_wholes(
    dates: list[CandidateValue], length: int, now: datetime
) -> Iterator[CandidateValue]:
    """A tool may take a day and a time together or apart, however the request gives them."""
    for c in dates:
        if c.value.first and c.value.clock is not None and c.last - c.first > 1:
            tail = 1 << (c.last - 1)
            yield replace(c, mask=c.mask & ~tail, value=replace(c.value, clock=None), part="half")
            doubt = "" if c.value.clock.tzinfo else clock_problem(c.value.value, now)
            hour = replace(c.value, first=None, last=None, doubt=c.value.doubt or doubt)
            yield replace(c, mask=tail, value=hour, part="half")
        elif c.value.clock is not None and not c.value.first:
            yield replace(c, part="hour")
            yield replace(c, mask=1 << (length + c.first), part="minute")  # a bit past the words
    days = [c for c in dates if c.value.clock is None]
    times = [c for c in dates if c.value.first is None]
    if len(days) == len(times) == 1:
        day, clock = days[0], times[0]
        both = at_time(day.value, clock.value, now)
        yield replace(day, mask=day.mask | clock.mask, text=f"{day.text} {clock.text}", value=both)


def _named(message: AnalysedMessage, spans: list[Span], taken: int) -> Iterator[CandidateValue]:
    """Proper names, and the places, units and other things that the vocabulary knows."""
    if names := [] if message.text.islower() else list(_names(message, spans, taken)):
        yield from names
        yield from _addresses(message, names)
        yield from _lawsuits(message, names)
    in_names, known = union(c for c in names if c.last - c.first > 1), known_phrases()
    done = 0
    for at, token in enumerate(message.tokens):
        if at < done or taken >> at & 1:
            continue
        if token.word in known and (end := phrase_end(message.words, at, known)) > at:
            member = of_words(message, "phrase", at, end)
            if member.kind != "place" or not member.mask & in_names:
                yield member
            done = end
        if token.term and len(token.word) >= _SHORTEST_BARE_UNIT:
            unit, end = unit_at(message.text, token.start)
            if unit:
                kind = "currency" if dimension_of(unit) == "currency" else "unit"
                bare = _at(message, kind, token.start, end, message.text[token.start : end], unit)
                yield bare
                done = max(done, bare.last)


def _names(message: AnalysedMessage, spans: list[Span], taken: int) -> Iterator[CandidateValue]:
    openers = 0
    for head in message.clauses:
        if head.opens_sentence and head.at < len(message.words):
            is_word = message.is_verb(head.at) or is_ordinary(message.terms[head.at])
            openers |= span(head.start, head.at + (is_word and head.at == head.start))
    grammar = wordlists.function_words()
    for found in (s for s in spans if s.kind is SpanKind.NAME):
        first, last = message.positions(found.start, found.end)
        while first < last and ((openers | taken) >> first & 1 or _is_small(message, first)):
            first += 1
        while first < last and (taken >> (last - 1) & 1 or message.words[last - 1] in grammar):
            if message.words[last - 1] != "i" and not taken >> (last - 1) & 1 and last - first > 1:
                break  # "Stand By Me"
            if message.tokens[last - 1].text.isupper() and not taken >> (last - 1) & 1:
                break
            last -= 1
        if first < last:
            is_letter = last - first == 1 and len(message.words[first]) == 1
            yield of_words(message, "code" if is_letter else "name", first, last)
        if last - first > 1 and message.words[last - 1].isdigit():
            yield of_words(message, "name", first, last - 1)


def _is_small(message: AnalysedMessage, at: int) -> bool:
    token = message.tokens[at]
    return token.text.islower() or token.word == "i"


def _lawsuits(message: AnalysedMessage, names: list[CandidateValue]) -> Iterator[CandidateValue]:
    """ "Roe v. Wade" is one name."""
    for left, right in pairwise(names):
        if message.words[left.last : right.first] in (("v",), ("vs",)):
            yield of_words(message, "quoted", left.first, right.last)


def _addresses(message: AnalysedMessage, names: list[CandidateValue]) -> Iterator[CandidateValue]:
    """Names that commas make one place: "Austin, TX"."""
    ends = {name.first: name.last for name in reversed(names)}
    for name in names:
        first, last = name.first, name.last
        while last < len(message.words) and message.gaps[last] in (", ", ","):
            end = ends.get(last, last + 1)
            if not is_region(message.written(last, end)):
                break
            if is_region(name.text) and not message.tokens[last].text.isupper():
                break  # "France, Spain and Italy" is a list
            last = end
        if (first, last) != (name.first, name.last):
            yield of_words(message, "address", first, last)


def is_owner(message: AnalysedMessage, found: CandidateValue) -> bool:
    """Whether it is as in "Ada's orders". In "dinner at Luigi's" the ending is part of the name."""
    has_ending = found.text.endswith(("'s", "’s")) and message.is_joined(found.last)
    return has_ending and bool(message.terms[found.last])
