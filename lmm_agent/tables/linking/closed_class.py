"""The grammar's own words beside a table's: which senses they keep, and which they gain."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile

from lmm_agent.language import wordlists
from lmm_agent.language.amounts import YEARS
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.terms import term_of
from lmm_agent.language.units import unit_words
from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import Edge
from lmm_agent.semantics.keywords import KEYWORD, LITTLE, keywords, word_set
from lmm_agent.tables.linking.facets import LinkableColumn
from lmm_agent.tables.linking.nouns import Spans, find_senses, period_names, relative
from lmm_agent.tables.linking.schema import Schema
from lmm_agent.tables.linking.senses import SchemaSense
from lmm_agent.tables.linking.words import (
    Word,
    gap_words,
    is_function_word,
    is_vocabulary,
    places_of,
)

_FIGURES = ("ADVERB", "AGGREGATE", "FUNCTION", "SUPERLATIVE")
_BE = ("is", "are", "was", "were")
_OPPOSITE, _PERIODIC, _IN_UNIT = 1.3, 1.26, 1.2
_CROSSING = 2.1  # as for any keyword of two words


class ClosedClass:
    """One question's words, with the ``spans`` that name tables and columns."""

    def __init__(self, words: Sequence[Word], spans: Spans, schemas: Sequence[Schema]) -> None:
        self._words, self._spans, self._schemas = words, spans, schemas
        self._starts = {start for start, _ in spans}

    def keeps(self, edge: Edge) -> bool:
        """Whether the columns and the words around a keyword allow it this sense."""
        if edge.symbol in _FIGURES:
            return self._is_figure(edge)
        word, before = self._word(edge.start), self._word(edge.start - 1)
        if edge.symbol in ("_ASK", "_WHOSE", "PRONOUN"):
            return self._is_in_role(edge, word, before)
        match edge.symbol:
            case "_TAG" | "_KIND":
                return self._adds_nothing(edge, word, before)
            case "PER" if word == "by":  # "written by" and "were by" do not group
                is_passive = is_verb_form(before, past=True) or before in _BE
                return not is_passive or before in gap_words("dividing") or self._splits(edge)
            case "QUANTIFIER":
                return not is_universal(self._words, edge.start)
            case "PER":
                return (word, self._word(edge.end)) != ("across", "all")
            case "MATCH":  # a column called "Ends"
                return not any(len(c.words) == 1 for c in self._columns(edge.start, edge.start + 1))
            case "UNKNOWN":
                return self._asks(edge)
            case "VALUE":
                return self._is_value(edge, word, before)
        return True

    def _is_value(self, edge: Edge, word: str, before: str) -> bool:
        if word == "one":  # "which one", "the lowest one"
            return not (before in gap_words("before_one") or before.endswith("est"))
        is_capital = self._words[edge.start].text.istitle()
        return word != "may" or is_capital or before in gap_words("before_months")

    def _splits(self, by: Edge) -> bool:
        """Whether it stands between an amount and a bare singular: "paid by category"."""
        before = self._spans.get((by.start - 1, by.start), ())
        ends = (
            end for start, end in self._spans if start == by.end and self._word(end - 1)[-1] != "s"
        )
        is_bare = any(self._is_little(end) or self._word(end) in "?." for end in ends)
        return is_bare and any(sense.facet and sense.facet.is_amount for sense in before)

    def _adds_nothing(self, edge: Edge, word: str, before: str) -> bool:
        """As in "phone number" and "the amount of points", but not "names and types of rooms"."""
        is_column, is_listed = bool(self._columns(edge.start, edge.end)), before in ("and", ",")
        if edge.symbol == "_KIND" and term_of(word) in ("id", "code", "type", "level"):
            return not (is_column or is_listed)
        if edge.symbol == "_TAG" and is_listed:
            return False
        is_free = not is_column or len(self._schemas) > 1
        return is_free and not self._is_rate_of_money(edge.start)

    def _is_in_role(self, edge: Edge, word: str, before: str) -> bool:
        """For the words that may ask, open a clause or stand for a noun."""
        match edge.symbol:
            case "_ASK" if word == "which":  # "the shop, which has"
                return not (self._has_asked(edge.start) and self._is_verb(edge.end))
            case "_ASK" if word in gap_words("asking_verbs") and word != "list":  # "which show"
                return before not in ("which", "what", "each", "a", "the")
            case "PRONOUN" if word in word_set("articles"):  # and not "that team"
                is_alone = self._is_little(edge.start - 1) and self._is_little(edge.end)
                return bool(before) and is_alone
            case "PRONOUN":
                return term_of(before) not in gap_words("asking_verbs")  # "give me"
            case "_WHOSE" if self._word(edge.end - 1) == "which":  # "in which year"
                return self._has_asked(edge.start) or before not in ("", ",")
            case "_WHOSE" if word != "whose":
                return not self._is_verb(edge.end) or edge.end in self._starts
        return True

    def links(self, given: Sequence[Edge]) -> Iterator[Edge]:
        """The words that mean something only about tables."""
        words, vocabulary = self._words, wordlists.table("table_words")
        if words[0].word in gap_words("imperatives") and self._word(1) not in gap_words(
            "noun_tails"
        ):
            yield Edge("_ASK", 0, 1, None, 2 * KEYWORD * bool(words[1:]))  # "name who", "state the"
        for kind, listed in vocabulary["states"].items():
            for start, end in places_of(listed, words):
                meaning = f.Property(" ".join(word.word for word in words[start:end]), kind)
                yield Edge("PROPERTY", start, end, meaning, KEYWORD * (end - start))
        for start, end in places_of(vocabulary["timeline"]["words"], words):
            yield from self._timeline(start, end)
        yield from self._crossings(vocabulary["crossings"])
        yield from self._factors(given)
        yield from self._anaphors(given)
        yield from self._adjoining_years(given)
        yield from self._signs(vocabulary["signs"])
        is_how = any(e.symbol == "AGGREGATE" and words[e.start].word == "how" for e in given)
        for at, word in enumerate(words):
            if word.word == "than" and is_how:  # "how many more did Ann win than Bo"
                yield Edge("PREPOSITION", at, at + 1, "than", LITTLE - 0.1)
            if word.word in ("a", "an") and self._word(at - 1) == "least":  # "at least a month"
                yield Edge("VALUE", at, at + 1, f.Value(text=word.text, value=1), KEYWORD)
            is_unit = word.word in unit_words() and (word.word[-1] == "s" or len(word.word) < 4)
            if is_unit and self._word(at - 1) == "in":
                yield Edge("ADVERB", at - 1, at + 1, f.Adverb("unit", word.word), _IN_UNIT)
            yield from self._properties(at, vocabulary["periodic"].get(word.word))

    def _timeline(self, start: int, end: int) -> Iterator[Edge]:
        """ "The price over time" is that of each date."""
        senses = [SchemaSense(schema, facet) for schema in self._schemas for facet in schema.times]
        if self._word(end - 1) != "time":
            senses = [replace(s, part="year") if s.facet and s.facet.is_date else s for s in senses]
        if senses:
            each = f.Quantified("each", f.Noun(self._word(end - 1), tuple(senses)))
            score = _PERIODIC * (end - start)
            yield Edge("PROPERTY", start, end, f.Join(f.Relation("", "by"), each), score)

    def _factors(self, given: Sequence[Edge]) -> Iterator[Edge]:
        """What opens "10% of the price" and "twice the weight"."""
        for edge in (edge for edge in given if edge.symbol == "VALUE"):
            value, end = edge.meaning, edge.end + (self._word(edge.end) == "of")
            is_first = all(is_function_word(word) for word in self._words[: edge.start])
            is_fraction = value.kind == "number" and not value.unit and 0 < value.value < 1
            is_before_noun = end > edge.end or self._word(end) == "the"
            if is_first and is_before_noun and (is_fraction or value.unit in ("percent", "times")):
                factor = value.value / 100 if value.unit == "percent" else value.value
                meaning = f.Adverb("factor", repr(factor))
                yield Edge("ADVERB", edge.start, end, meaning, edge.score + 2 * KEYWORD)

    def _adjoining_years(self, given: Sequence[Edge]) -> Iterator[Edge]:
        """ "In the year after 1913" is in 1914, and not in all that follow."""
        steps = wordlists.table("table_words")["adjoining"]
        for edge in (e for e in given if e.symbol == "VALUE" and e.meaning.text.isdecimal()):
            step = steps.get(" ".join(map(self._word, range(edge.start - 4, edge.start))))
            if step and edge.meaning.value in YEARS:
                year = edge.meaning.value + step
                value = replace(edge.meaning, value=year, text=str(year))
                yield Edge("VALUE", edge.start - 3, edge.end, value, edge.score + 4 * KEYWORD)

    def _crossings(self, phrases: Mapping[f.Operator, str]) -> Iterator[Edge]:
        """To "fall below" a number is to be below it, and no change."""
        for operator, listed in phrases.items():
            for start, end in places_of(listed, self._words):
                yield Edge("BEYOND", start, end, f.Compare(operator, f.Wh("thing")), _CROSSING)

    def _signs(self, operators: Mapping[str, f.Operator]) -> Iterator[Edge]:
        """ "A negative balance" and "the balance is negative" are bounds."""
        amounts = [at for at, senses in self._spans.items() if _is_amount(senses[0])]
        for at, word in enumerate(self._words):
            is_said = self._word(at - 1) in _BE
            if word.word in operators and any(
                start == at + 1 or (is_said and end == at - 1) for start, end in amounts
            ):
                bound = f.Compare(operators[word.word], f.Value(0, word.word))
                yield Edge("PROPERTY", at, at + 1, bound, KEYWORD)

    def _anaphors(self, given: Sequence[Edge]) -> Iterator[Edge]:
        """What stands for "it" at the end of a question: "bought that book", "live there"."""
        end = len(self._words) - self._words[-1].is_mark
        if end < 3 or any(edge.symbol in ("VALUE", "SUPERLATIVE", "QUANTIFIER") for edge in given):
            return
        last, before = self._words[end - 1], self._word(end - 2)
        if last.word == "there" and term_of(before) in gap_words("dwelling"):
            yield Edge("PRONOUN", end - 1, end, f.Pronoun("it"), KEYWORD)
        is_new = sum(word.term == last.term for word in self._words) == 1
        is_noun = not (last.word.endswith("s") or self._is_verb(end - 1))
        is_noun &= all(stop != end - 2 or self._is_verb(start) for start, stop in self._spans)
        senses = self._spans.get((end - 1, end))
        if before == "that" and senses and is_new and is_noun:  # and not "the dogs that bark"
            yield Edge("PRONOUN", end - 2, end, f.Pronoun("it"), relative(senses)[0] + KEYWORD)

    def _properties(self, at: int, period: str | None) -> Iterator[Edge]:
        word = self._words[at]
        named = find_senses([word.respelt(period)], self._schemas).get((0, 1)) if period else None
        if periods := [sense for sense in named or () if sense.facet]:  # "monthly"
            each = f.Quantified("each", f.Noun(period or "", relative(periods)[1]))
            every = f.Join(f.Relation("", "every"), each)
            yield Edge("PROPERTY", at, at + 1, every, _PERIODIC)
            is_operand = "AGGREGATE" in keywords().get((self._word(at - 1),), ())
            if is_operand and self._word(at + 1) == "total" and at + 2 in self._starts:
                # "Average yearly sales" is of the years' totals already.
                yield Edge("PROPERTY", at, at + 2, every, _PERIODIC + 2 * KEYWORD)
        if opposed := tuple(s for schema in self._schemas for s in _opposed(word, schema)):
            yield Edge("PROPERTY", at, at + 1, f.Property(word.word, opposed), _OPPOSITE)
        held = [s for s in self._spans.get((at, at + 1), ()) if s.facet and s.facet.is_a("held")]
        if held and (self._word(at - 2), self._word(at - 1)) == ("out", "of"):  # "out of stock"
            lacking = f.Property(f"out of {word.word}", relative(held)[1])
            yield Edge("PROPERTY", at - 2, at + 1, lacking, 2 * KEYWORD + _OPPOSITE)

    def _is_figure(self, edge: Edge) -> bool:
        """A word for a figure may be a column's name or a part of one: "Total", "pick number"."""
        start, end, word = edge.start, edge.end, self._word(edge.start)
        around = (span for span in self._spans if span[0] <= start and end <= span[1])
        for span in (span for span in around if span[1] - span[0] > end - start):
            if any(len(facet.words) == span[1] - span[0] for facet in self._columns(*span)):
                return edge.symbol == "SUPERLATIVE" and edge.meaning.sense == "order"
        before = [
            s[0].facet for (_, stop), s in self._spans.items() if stop == start and s[0].facet
        ]
        if word in ("number", "numbers"):
            columns = self._columns(start, start + 1)
            if word == "numbers" and any(facet.is_key for facet in columns):
                return False  # "the numbers of the flights"
            is_header = any(len(facet.words) == 1 for facet in columns)
            is_counting = self._word(start + 1) == "of" and not self._word(start + 2).isdigit()
            return not before and (is_counting or not is_header)
        if word in gap_words("rates") and any(facet.is_amount for facet in before):
            return self._is_rate_of_money(start)
        if end == start + 1 and any(len(c.words) == 1 for c in self._columns(start, end)):
            after = end
            while self._word(after) in gap_words("after_figures"):
                after += 1
            return after in self._starts or self._word(after) in ("number", "amount")
        return word != "amount" or not self._columns(start, start + 1)

    def _is_rate_of_money(self, at: int) -> bool:
        """ "The tip percentage" is no tip, where "the growth rate" is the growth."""
        before = (s[0].facet for (_, end), s in self._spans.items() if end == at)
        is_money = any(facet and facet.is_money and not facet.is_a("level") for facet in before)
        return is_money and self._word(at) in gap_words("rates")

    def _asks(self, edge: Edge) -> bool:
        """Whether a question word asks, and does not open a clause: "those who", "when it is 5"."""
        words, start, word = self._words, edge.start, self._word(edge.start)
        if word not in word_set("question_words") or word == "how":
            return not any(s.facet for s in self._spans.get((start, edge.end), ()))
        is_clause = not self._is_verb(edge.end) or (edge.end in self._starts and start > 0)
        if word in ("when", "where") and is_clause:
            return False
        before, follows_noun = self._word(start - 1), any(end == start for _, end in self._spans)
        if before == "," and word in ("which", "who") and self._has_asked(start):
            return False
        if word != "what" and (follows_noun or (before, word) == ("and", "who")):
            return False
        if all(map(is_function_word, words[:start])) or before in ("and", ",", ".", "?"):
            return True
        asking = word_set("question_words") | gap_words("asking_verbs")
        is_first = asking.isdisjoint(other.term for other in words[:start])
        return (is_first and word in ("who", "what")) or edge.end >= len(words) - 1

    def _has_asked(self, at: int) -> bool:
        """Whether the sentence has said what it asks, before this place."""
        sentence = list(takewhile(lambda word: word.word not in ".?", self._words[:at][::-1]))
        asking = {"what", "which", "who", "how", "name"} | gap_words("asking_verbs")
        return self._word(at - 1) != "and" and any(word.term in asking for word in sentence)

    def _columns(self, start: int, end: int) -> list[LinkableColumn]:
        senses = self._spans.get((start, end), ())
        return [sense.facet for sense in senses if sense.facet and sense.how != "synonym"]

    def _word(self, at: int) -> str:
        return self._words[at].word if 0 <= at < len(self._words) else ""

    def _is_little(self, at: int) -> bool:
        return all(map(is_function_word, self._words[at : at + 1]))

    def _is_verb(self, at: int) -> bool:
        """Whether a verb stands here, or the question ends."""
        word = self._word(at)
        return word in word_set("auxiliaries") or word in "?.s" or is_verb_form(word, past=True)


def is_universal(words: Sequence[Word], at: int) -> bool:
    """Whether a word claims something of each one: "bought every genre", "whose books all have"."""
    if not 0 < at < len(words) - 1 or words[at].word not in ("all", "every"):
        return False
    before, after = words[at - 1].word, words[at + 1].word
    is_floating = before.endswith("s") and after in word_set("auxiliaries")
    is_object = is_verb_form(before, past=True) and not is_function_word(words[at - 1])
    return is_floating or (is_object and (after,) not in period_names())


def _is_amount(sense: SchemaSense) -> bool:
    return sense.facet is not None and sense.facet.is_amount


def _opposed(word: Word, schema: Schema) -> Iterator[SchemaSense]:
    """ "Inactive" for a flag called "active", and "open" for an empty "Closed"."""
    if is_function_word(word) or not schema.states:
        return
    statuses = (c for f in schema.facets if f.is_a("state") for c in f.column.labels)
    if any(cell.lower() == word.word for cell in statuses):
        return
    prefixes = wordlists.table("table_words")["negative"]["prefixes"].split()
    bare = {term_of(word.word[len(p) :]) for p in prefixes if word.word.startswith(p)}
    antonyms = () if is_vocabulary(word) else schema.lexicon.antonyms(word.term)
    contrary = {*bare, *antonyms, *schema.lexicon.terms(word.term, "contrary")}
    for facet in schema.states:
        is_deed = word.word.endswith("ed") and facet.is_milestone and facet.terms.isdisjoint(bare)
        if facet.terms & contrary and not is_deed and word.term not in facet.terms:
            yield SchemaSense(schema, facet)
