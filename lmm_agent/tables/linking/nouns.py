"""Links nouns and verbs: the columns and tables that a span of a question may name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache

from lmm_agent.language import wordlists
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.terms import term_of
from lmm_agent.lexicon import CORE
from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import Edge
from lmm_agent.semantics.keywords import keywords
from lmm_agent.tables.engine.workflow import Part
from lmm_agent.tables.linking.facets import LinkableColumn
from lmm_agent.tables.linking.graph import Graph
from lmm_agent.tables.linking.headers import Named
from lmm_agent.tables.linking.schema import Schema
from lmm_agent.tables.linking.senses import SchemaSense
from lmm_agent.tables.linking.words import (
    Word,
    broad_nouns,
    gap_words,
    is_for_people,
    is_function_word,
    is_vocabulary,
    nouns,
    terms_of,
)

Spans = dict[tuple[int, int], list[SchemaSense]]
"""The senses of each span, with scores that are not yet relative to the best."""

# What a word scores as a name of a table, as another word for something, and as a verb.
_WHOLE_NAME, _LAST_WORD, _OTHER_WORD = 1.3, 1.1, 0.75
_SYNONYM, _FITTING, _KINDRED, _GUESSED = 1.0, 0.85, 0.75, 0.1
_LIGHT_VERB, _UNKNOWN_VERB = 0.4, 0.0
_LABEL, _APART = 1.2, 0.06
_WINDOW = 0.75
_MISUSED = 0.45  # a word that is always a verb as a noun, or the other way round


def find_senses(words: Sequence[Word], schemas: Sequence[Schema]) -> Spans:
    spans: Spans = defaultdict(list)
    for schema in schemas:
        for find in (_of_a_year, _columns, _rows, _periods, _amounts):
            for start, end, sense in find(words, schema):
                spans[start, end].append(sense)
    _split_at_owners(words, spans)
    linked = {at for start, end in spans for at in range(start, end)}
    for at, word in enumerate(words):
        if (
            word.term in nouns("rows", "generic")
            and word.word not in gap_words("asking_verbs")
            and not is_verb_form(word.word, past=True)
        ):
            spans[at, at + 1].append(SchemaSense(None, score=_FITTING))
        elif word.word in gap_words("occasions"):
            spans[at, at + 1].append(SchemaSense(None, score=_SYNONYM))
        elif at not in linked and word.word.isalpha() and not is_function_word(word):
            is_person = len(schemas) > 1 and word.term in broad_nouns() and is_for_people(word.word)
            kindred = [
                SchemaSense(s, score=_KINDRED, how="guess")
                for s in schemas
                if is_person and s.is_of("person")
            ]
            if kindred := kindred + [
                sense for schema in schemas for sense in _kindred(word, schema)
            ]:
                spans[at, at + 1] += kindred
    return spans


def add_proceeds(words: Sequence[Word], spans: Spans, schema: Schema, graph: Graph) -> None:
    """Revenue and spending are no list price, but what was paid, or that price times a quantity."""
    if (key := graph.goods_of(schema)) is None:
        return
    price, paid = graph.schemas[key.parent].price, schema.money
    proceeds: SchemaSense | None = None
    if paid and paid.is_a("takings") and paid.head in nouns("columns", "outlay"):
        proceeds = SchemaSense(schema, paid, _SYNONYM, "synonym")
    elif schema.pieces and not any(facet.is_money for facet in schema.facets):
        proceeds = SchemaSense(
            schema, schema.pieces, _SYNONYM, "synonym", factor=price, factor_key=key
        )
    terms = nouns("columns", "proceeds") - nouns("columns", "worth")
    terms |= {term_of("pay")} if proceeds or schema.price_and_quantity else set()
    if all(word.word != "much" for word in words):  # what "sold the most" did so in pieces
        terms -= nouns("columns", "trading")
    for at in (at for at, word in enumerate(words) if word.term in terms):
        others = (s for s in spans.pop((at, at + 1), ()) if not _is_synonym_for(s, price))
        if senses := [*filter(None, [proceeds]), *others]:
            spans[at, at + 1] = senses


def _is_synonym_for(sense: SchemaSense, facet: LinkableColumn | None) -> bool:
    return sense.facet is facet and sense.how == "synonym" and not sense.factor


def _split_at_owners(words: Sequence[Word], spans: Spans) -> None:
    """ "The id of the course" is not one name for "course_id" where courses have a table."""
    tables = {end for (_, end), senses in spans.items() if any(_is_table(s) for s in senses)}
    for start, end in [span for span in spans if span[1] in tables]:
        links = {word.word for word in words[start + 1 : end - 1]} & gap_words("owning")
        kept = [s for s in spans[start, end] if not (links and s.facet) or links <= s.facet.terms]
        if kept:
            spans[start, end] = kept
        else:
            del spans[start, end]


def _is_table(sense: SchemaSense) -> bool:
    return sense.facet is None and sense.how == "whole" and sense.score >= _LAST_WORD


def link_nouns(words: Sequence[Word], spans: Spans, named: set[int]) -> Iterator[Edge]:
    """``named`` are the places of the words that have another link, and so need no guess."""
    for (start, end), senses in spans.items():
        best, referent = relative(senses)
        text = " ".join(word.word for word in words[start:end])
        share = _verbiness(words, start)
        if text.endswith("ing") and any(map(_is_table, senses)):  # "the highest rating"
            share = 0.0
        elif share and any(map(_is_table, senses)) and _is_main_verb(words, start):
            share = 1.0
        name = referent[0].facet or referent[0].schema
        is_own = name is not None and words[start].word in name.name.lower()
        is_bare = (
            end == start + 1 and is_function_word(words[start]) and words[start].text.islower()
        )
        is_periodic = text in wordlists.table("table_words")["periodic"] and not is_own
        is_periodic &= (
            isinstance(name, LinkableColumn) and not name.is_amount
        )  # "yearly" is not the year
        if (is_bare and words[start - 1].word not in ("the", "a", "what", "which")) or (
            text.endswith("ly") and (is_periodic or CORE.is_adverb(text))
        ):
            continue
        amounts = (x[0].facet.is_amount for (s, _), x in spans.items() if s == end and x[0].facet)
        is_operand = start and "AGGREGATE" in keywords().get((words[start - 1].word,), ())
        is_operator = "AGGREGATE" in keywords().get((text,), ()) and (
            any(amounts) or (not is_operand and _precedes_rows(words, spans, end))
        )
        best -= _MISUSED * is_operator  # "total revenue", beside a column "Total"
        is_phrasal = share and end > start + 1 and is_function_word(words[end - 1]) and not is_own
        if not is_phrasal:
            yield Edge(
                "NOUN",
                start,
                end,
                f.Noun(text, referent),
                best - _MISUSED * share * (0.3 if is_own or end > start + 1 else 1),
            )
        if share:
            yield from _linked_verb(
                words[start:end], start, referent, best - _MISUSED * (1 - share)
            )
    yield from _guesses(words, spans, named)


def _is_main_verb(words: Sequence[Word], at: int) -> bool:
    """Whether it is the verb that "what did" calls for: "what did Ann order?"."""
    is_due = at > 2 and words[0].word == "what" and words[1].word in ("do", "does", "did")
    return is_due and not any(verb_share(w.word) > 0.5 and w.text.islower() for w in words[2:at])


def _precedes_rows(words: Sequence[Word], spans: Spans, at: int) -> bool:
    """Whether "of" and the plural of a table follow: "the total of my invoices"."""
    start = at
    while start < len(words) and words[start].word in gap_words("after_figures"):
        start += 1
    named = (
        end for (s, end), senses in spans.items() if s == start and any(map(_is_table, senses))
    )
    return start > at and any(words[end - 1].word.endswith("s") for end in named)


def _guesses(words: Sequence[Word], spans: Spans, named: set[int]) -> Iterator[Edge]:
    """The verbs and nouns that name nothing in the tables."""
    for at, word in enumerate(words):
        if word.word == "own" and at and words[at - 1].word not in gap_words("before_nouns"):
            yield Edge("VERB", at, at + 1, f.Relation(word.word, referent=()), _LIGHT_VERB)
        if is_function_word(word) or not word.word.isalpha():
            continue
        is_strong = any(s.how in ("whole", "part") for s in spans.get((at, at + 1), ()))
        if word.term in gap_words("verbs") and _verbiness(words, at):
            yield Edge("VERB", at, at + 1, f.Relation(word.word, referent=()), _LIGHT_VERB)
            if at and words[at - 1].word.endswith("s") and (at - 1, at) in spans:
                continue  # "doctors work" is no kind of work
        elif _verbiness(words, at) > 0.25 and not (is_strong or at in named or word.text.istitle()):
            yield Edge("VERB", at, at + 1, f.Relation(word.word), _UNKNOWN_VERB)
        if (at, at + 1) not in spans and at not in named and _may_name_rows(word):
            score = _KINDRED if word.term in broad_nouns() else _GUESSED
            yield Edge(
                "NOUN", at, at + 1, f.Noun(word.word, (SchemaSense(None, how="guess"),)), score
            )


def relative(senses: Sequence[SchemaSense]) -> tuple[float, tuple[SchemaSense, ...]]:
    """The best score, and the senses near enough to it, each by how far it falls short."""
    best = max(sense.score for sense in senses)
    kept: dict[object, SchemaSense] = {}
    for sense in sorted(senses, key=lambda sense: -sense.score):
        if sense.score >= best - _WINDOW:
            key = sense.schema, sense.facet, sense.part, sense.factor, sense.how == "label"
            kept.setdefault(key, replace(sense, score=round(sense.score - best, 6)))
    return best, tuple(kept.values())


@lru_cache(maxsize=1 << 12)
def verb_share(word: str) -> float:
    """How often a word is a verb, from 0 to 1."""
    share = CORE.word_classes(word).get("verb", 0.0)
    return 1.0 if is_verb_form(word, past=True) or (share and word.endswith("ed")) else share


def _verbiness(words: Sequence[Word], at: int) -> float:
    """The same, in its place. What follows "the" or "of" is a noun, or else a participle."""
    word, before = words[at].word, words[at - 1].word if at else "the"
    is_participle = word.endswith("ing") or is_verb_form(word, past=True)
    if before in gap_words("before_nouns") and (before != "many" or word.endswith("s")):
        return 0.5 * verb_share(word) if is_participle else 0.0
    return verb_share(word)


def _linked_verb(
    span: Sequence[Word], start: int, senses: tuple[SchemaSense, ...], score: float
) -> Iterator[Edge]:
    """A verb that is a column's name may bring its preposition: "reports to", "directed by"."""
    last = span[-1].word if len(span) > 1 else ""
    senses = tuple(sense for sense in senses if sense.schema)
    if last and last not in wordlists.function_words(word_class="prepositions"):
        last = (
            "" if senses and senses[0].how == "synonym" and verb_share(last) == 1 else "?"
        )  # "get paid"
    if any(sense.facet and sense.facet.flag for sense in senses):  # "churned", in a table "churn"
        senses = relative([sense for sense in senses if sense.facet])[1]
    if senses and last != "?":
        relation = f.Relation(span[0].word, "" if last == "by" else last, last == "by", senses)
        yield Edge("VERB", start, start + len(span), relation, score)


def _may_name_rows(word: Word) -> bool:
    """Whether this may be the noun in "how many volcanoes", put to a list that has no name."""
    if word.term in broad_nouns():
        return not word.word.endswith(("ing", "ed"))
    is_noun = CORE.word_classes(word.word).get("noun", 0) >= 0.3
    return is_noun and not (is_vocabulary(word) or is_verb_form(word.word, past=True))


def _columns(words: Sequence[Word], schema: Schema) -> Iterator[tuple[int, int, SchemaSense]]:
    found = [named for named in schema.headers.find(words) if not _is_a_choice(named, words)]
    # Where "names" is the last word of one header, it is no synonym for another.
    headed = (n for n in found if not n.loose and words[n.end - 1].term == n.facet.head)
    direct = {(named.start, named.end) for named in headed}
    is_counting = any(word.word == "many" for word in words)
    for start, end, facet, score, is_loose, is_partial, _ in found:
        if (is_loose and (start, end) in direct) or _is_a_count(words, start, end):
            continue
        if is_loose and facet.is_a("pieces") != is_counting:  # "how much did we sell" is money
            score -= 0.05
        if is_partial and facet is schema.key:  # where each row has an "Order ID", they are orders
            yield start, end, SchemaSense(schema, score=max(score, _LAST_WORD), how="synonym")
            if facet.head == "id":
                continue
        score += 0.08 * (end - start - 1) + _APART * _is_completed(start, end, facet, found)
        sense = SchemaSense(
            schema, facet, score, "synonym" if is_loose else "part" if is_partial else "whole"
        )
        yield start, end, sense
    for at, word in enumerate(words):
        if word.term in nouns("columns", "name") and schema.label:
            yield (
                at,
                at + 1,
                SchemaSense(
                    schema,
                    score=_LABEL if word.term == "name" and schema.is_named else _FITTING,
                    how="label",
                ),
            )
        elif word.term == "id" and schema.key and schema.key.terms & (schema.own | {"id"}):
            yield at, at + 1, SchemaSense(schema, schema.key, _SYNONYM + 0.1)


def _is_a_count(words: Sequence[Word], start: int, end: int) -> bool:
    """ "The number of cars" is not in the column "Number"."""
    said = [word.word for word in words[start : end + 2]]
    return said[:-1] == ["number", "of"] and said[-1].endswith("s") and end == start + 1


def _is_completed(start: int, end: int, facet: LinkableColumn, found: Sequence[Named]) -> bool:
    """Whether the rest of the name stands elsewhere: "on what date was it closed"."""
    own = [named for named in found if named.facet is facet]
    rivals = [named for named in found if (named.start, named.end) == (start, end)][1:]
    if not rivals or any(named.score >= _LABEL * (named.end - named.start) for named in own):
        return False  # it needs no help, or is named in full somewhere
    apart = (named for named in own if named.end <= start or named.start >= end)
    here = next(named for named in own if (named.start, named.end) == (start, end))
    return not facet.is_key and any(named.places.isdisjoint(here.places) for named in apart)


def _is_a_choice(named: Named, words: Sequence[Word]) -> bool:
    """ "Failed" is a value of the column "Pass/Fail", and not its name."""
    if named.end - named.start > 1 or "/" not in named.facet.name:
        return False
    cells = named.facet.column.labels[: len(named.facet.words) + 1]
    return (words[named.start].term,) in map(terms_of, cells)


def _rows(words: Sequence[Word], schema: Schema) -> Iterator[tuple[int, int, SchemaSense]]:
    """Words of the table's name. In "student_courses", "student" is a weak name for its rows."""
    for start, word in enumerate(words):
        said: set[str] = set()
        score = 0.0
        for end in range(start, len(words)):
            if words[end].term in schema.own - said:
                said.add(words[end].term)
                worth = _LAST_WORD if words[end].term == schema.head else _OTHER_WORD
                worth = _WHOLE_NAME if said == schema.own else worth
                yield start, end + 1, SchemaSense(schema, score=score + worth * len(said))
                if [w.term for w in words[end + 1 : end + 2]] == [term_of("member")]:
                    worth = score + worth * len(said) + _SYNONYM  # "staff members" are the staff
                    yield start, end + 2, SchemaSense(schema, score=worth)
            elif said and words[end].word in gap_words("within_names"):
                score += 0.35
            else:
                break
        if word.term == schema.whole and len(schema.own) > 1:  # "playlist"
            yield start, start + 1, SchemaSense(schema, score=_WHOLE_NAME)
        if (
            start
            and len(word.word) > 2
            and term_of(words[start - 1].word + word.word) in schema.own
        ):  # "high schoolers"
            yield start - 1, start + 1, SchemaSense(schema, score=2 * _WHOLE_NAME)
        if word.term in schema.other_names:
            yield start, start + 1, SchemaSense(schema, score=_SYNONYM, how="synonym")
        elif (word.term in schema.row_nouns and not is_verb_form(word.word, past=True)) or (
            word.term in nouns("columns", "trading") and schema.is_of_sales
        ):
            yield start, start + 1, SchemaSense(schema, score=_FITTING, how="synonym")


def _periods(words: Sequence[Word], schema: Schema) -> Iterator[tuple[int, int, SchemaSense]]:
    """ "Month" and "year", as parts of any column of dates."""
    spelt = tuple(word.word for word in words)
    for start in range(len(words)):
        for end in range(start + 1, min(start + 4, len(words)) + 1):
            if (part := period_names().get(spelt[start:end])) is None:
                continue
            score = 0.95 * (end - start)
            for facet in schema.facets:
                lesser = 0 if facet in schema.times else 0.1
                has_clock = part in ("day", "hour") and facet.has_clock
                if (
                    facet.is_date
                    and not schema.calendar.get(part)
                    and (has_clock or part != "hour")
                ):
                    is_whole = part == "day" and not has_clock and spelt[end - 1] != "month"
                    yield (
                        start,
                        end,
                        SchemaSense(schema, facet, score - lesser, part="" if is_whole else part),
                    )
                elif (facet.is_year and part == "year") or facet is schema.calendar.get(part):
                    yield start, end, SchemaSense(schema, facet, score - lesser)


@cache
def period_names() -> dict[tuple[str, ...], Part]:
    periods = wordlists.table("table_words")["periods"].items()
    return {tuple(p.split()): part for part, listed in periods for p in wordlists.phrases(listed)}


def _amounts(words: Sequence[Word], schema: Schema) -> Iterator[tuple[int, int, SchemaSense]]:
    """Amounts that no column names, such as a price times a quantity, or what was paid out."""
    for at, word in enumerate(words):
        if word.term in nouns("columns", "proceeds") and (pair := schema.price_and_quantity):
            yield (
                at,
                at + 1,
                SchemaSense(schema, pair[0], _SYNONYM - 0.05, "synonym", factor=pair[1]),
            )
        if word.term in nouns("columns", "copies") and schema.pieces and schema.is_of_sales:
            yield at, at + 1, SchemaSense(schema, schema.pieces, _SYNONYM, "synonym")
        is_bare = not (at and words[at - 1].term in {*nouns("columns", "prize"), "total"})
        if word.term == "medal" and is_bare and (total := schema.all_prizes):
            yield at, at + 1, SchemaSense(schema, total, _SYNONYM, "synonym")
        if (facet := schema.signed) is None:
            continue
        if word.term in nouns("columns", "outlay"):
            yield at, at + 1, SchemaSense(schema, facet, _WHOLE_NAME, "synonym", sign=-1)
        for phrase in map(
            terms_of, wordlists.phrases(wordlists.table("table_nouns")["signed"]["intake"])
        ):
            if tuple(w.term for w in words[at : at + len(phrase)]) == phrase:
                score = _WHOLE_NAME * len(phrase)
                yield at, at + len(phrase), SchemaSense(schema, facet, score, "synonym", sign=1)


def _of_a_year(words: Sequence[Word], schema: Schema) -> Iterator[tuple[int, int, SchemaSense]]:
    """With a column for each year, the table's name says what is in them: "fertility in 1990"."""
    named = [schema.yearly[word.word] for word in words if word.word in schema.yearly]
    for at, word in enumerate(words if len(named) == 1 else ()):
        if word.term == schema.head:
            yield at, at + 1, SchemaSense(schema, named[0], _WHOLE_NAME + _WINDOW, "whole")


def _kindred(word: Word, schema: Schema) -> Iterator[SchemaSense]:
    """By WordNet, and only toward a word that the schema has: "band" is no column by itself."""
    near = _near_terms(word.word)
    if is_vocabulary(word) and word.term not in gap_words("verbs"):
        return
    if schema.head in near or _is_wider(word.word, schema.noun):
        yield SchemaSense(schema, score=_KINDRED, how="synonym")
    for facet in schema.facets:
        last = facet.words[-1].word if facet.words else ""
        is_end = last.endswith(word.term) and _is_wider(word.word, last)  # "room", "Classroom"
        if is_end or not near.isdisjoint(facet.terms - nouns("columns", "minor") - schema.own):
            yield SchemaSense(schema, facet, _KINDRED - 0.05 * len(facet.words), "synonym")


@lru_cache(maxsize=1 << 12)
def _is_wider(word: str, noun: str) -> bool:
    """Whether all that a noun stands for is of this kind, as pets are animals."""
    return bool(noun) and verb_share(word) < 0.5 and CORE.is_a(noun, word, rank=1)


@lru_cache(maxsize=1 << 12)
def _near_terms(word: str) -> frozenset[str]:
    links = (*CORE.links(word, "synonym", rank=1), *CORE.links(word, "derivation", rank=2))
    is_verb = verb_share(word) > 0.5
    nouns_only = (k for k in links if k.other.word_class == "noun" or not is_verb)
    return frozenset(link.phrase[0] for link in nouns_only if len(link.phrase) == 1)
