"""Judges the words that were given no meaning. Any that could narrow the question refuses it."""

from __future__ import annotations

from lmm_agent.language import wordlists
from lmm_agent.language.nearest import nearest
from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import Edge, UnclearError
from lmm_agent.semantics.parsing import Parse
from lmm_agent.tables import query as q
from lmm_agent.tables.english.search import Grounded
from lmm_agent.tables.grounding.scope import Doubt
from lmm_agent.tables.linking.domain import TableDomain
from lmm_agent.tables.linking.facets import LinkableColumn
from lmm_agent.tables.linking.nouns import verb_share
from lmm_agent.tables.linking.schema import Schema
from lmm_agent.tables.linking.words import (
    broad_nouns,
    gap_words,
    is_function_word,
    nouns,
    places_of,
    quoted,
)

_OPERATORS = (
    "_NOT",
    "_OR",
    "BEYOND",
    "COMPARATIVE",
    "SUPERLATIVE",
    "VALUE",
    "AGGREGATE",
    "FUNCTION",
)
_CELLS_OFFERED_FROM = 300
_MOST_PASSED = 2


class Leftovers:
    """The words of a question that one attempt at it does without.

    Those ``passed`` may go if the question picks out a single row anyway, since no further
    condition could then change which row answers.
    """

    def __init__(self, parse: Parse, domain: TableDomain, attempt: Grounded) -> None:
        self._parse, self._domain, self._attempt = parse, domain, attempt
        self._words, g = domain.words, attempt.grounding
        self._schema = (*map(g.schema, g.placed), *domain.schemas, *g.graph.tables)[0]
        places = {word.word: at for at, word in enumerate(self._words)}
        self._doubted = [
            (kind, places[text.split()[0]])
            for kind, text in g.doubts
            if text.partition(" ")[0] in places
        ]
        self._skipped = [
            at
            for at in attempt.reading.skipped
            if domain.is_lost(at) and not self._leads_to_column(at)
        ]
        guessed = (at for kind, at in self._doubted if self._may_narrow(kind, at))
        passed = {*self._skipped, *guessed}
        self.passed = sorted(at for at in passed if not self._adds_nothing(at))

    def check(self) -> None:
        """Raise an ``UnclearError`` for what is never passed over, such as a name or a number."""
        refusals = wordlists.table("table_words")["refusals"]
        for start, end in places_of(refusals["words"], self._words):
            is_method = any(edge.symbol == "ADVERB" for edge in self._links(start))
            if not (is_method or self._is_named(start, end)):
                raise UnclearError(refusals["reason"].format(self._text(start, end).lower()))
        self._check_arithmetic()
        self._check_than()
        needed = [at for kind, at in self._doubted if kind in ("asked", "relation")]
        needed = [at for at in needed if not self._adds_nothing(at)]
        needed += self.passed if len(self.passed) > _MOST_PASSED else ()
        if vital := [*needed, *filter(self._is_vital, self.passed)]:
            raise UnclearError(self._unlinked(min(vital)))
        self._check_speaker()

    def doubt(self) -> str:
        """The refusal, if the words that were passed over turn out to matter."""
        return self._unlinked(self.passed[0]) if self.passed else ""

    def notes(self) -> list[str]:
        """What the asker is told of each word that was respelt or passed over."""
        pairs = zip(self._parse.tokens, self._words, strict=True)
        notes = [
            f'"{typed.text}" was read as "{w.word}".' for typed, w in pairs if typed.word != w.word
        ]
        listed = ", ".join(f'"{self._words[at].text}"' for at in self.passed)
        return [*notes, f"Not used: {listed}."] if listed else notes

    def _may_narrow(self, kind: Doubt, at: int) -> bool:
        term, schema, plan = self._words[at].term, self._schema, self._attempt.plan
        match kind:
            case "owner" | "object" | "group":
                return bool(schema.own) or term not in broad_nouns()
            case "column":
                return bool(plan and not plan.query.limit)
            case "verb":
                return term in gap_words("changes") or self._says_how(at)
            case "bare light":  # "who scored the most", "how many are coming"
                is_measured = term in gap_words("measuring") and plan and plan.query.limit
                return bool(
                    is_measured or (term in gap_words("turnout") and schema.states and schema.own)
                )
        return kind in ("asked", "operand", "bare verb", "amount")

    def _says_how(self, at: int) -> bool:
        """Whether it is an adjective that ends the question after its verb: "ship free"."""
        lexicon, words = self._domain.graph.lexicon, self._words
        if not at or not all(word.is_mark for word in words[at + 1 :]):
            return False
        before = words[at - 1]
        is_verb = before.text.islower() and not is_function_word(before)
        is_verb = is_verb and "verb" in lexicon.word_classes(before.word)
        classes = list(lexicon.word_classes(words[at].word))
        return is_verb and classes[:1] == ["adjective"] and not self._awaits_verb(at)

    def _awaits_verb(self, at: int) -> bool:
        """In "what does the shop own?" the last word is the verb that "does" promised."""
        words = [word.word for word in self._words[:at]]
        return not gap_words("doing").isdisjoint(words[1:])

    def _leads_to_column(self, at: int) -> bool:
        """ "Who won the singles" says no more than "who is the singles"."""
        word, article = self._words[at], "".join(w.word for w in self._words[at + 1 : at + 2])
        is_verb = verb_share(word.word) > 0.5 and word.term not in gap_words("changes")
        named = (edge for edge in self._links(at + 2) if edge.symbol == "NOUN")
        return is_verb and article == "the" and any(e.meaning.referent[0].facet for e in named)

    def _is_vital(self, at: int) -> bool:
        word, parse = self._words[at], self._parse
        if any(kind in ("amount", "column") and place == at for kind, place in self._doubted):
            return False
        opens = not at or self._words[at - 1].word in ".?" or parse.text.isupper()
        is_english = is_function_word(word) or self._domain.graph.lexicon.senses(word.word)
        if (word.text[0].isupper() and not opens) or not (word.word.isalpha() and is_english):
            return True
        if word.term in gap_words("changes") or word.word in gap_words("narrowing"):
            return True
        if self._says_how(at):
            return True
        is_operator = any(edge.symbol in _OPERATORS for edge in self._links(at))
        is_value = word.word in self._schema.naming.values
        return is_operator or is_value or self._qualifies(at) or self._qualified(at) is not None

    def _qualifies(self, at: int) -> bool:
        """Whether the word may make another quantity of the one beside it: "net salary"."""
        word, links = self._words[at], self._parse.links if self._schema.own else ()
        amounts = [e for e in links if e.symbol == "NOUN" and _is_amount(e)]
        if word.term in nouns("columns", "derived") and any(edge.end == at for edge in amounts):
            return True
        is_adjective = "adjective" in self._domain.graph.lexicon.word_classes(word.word)
        return is_adjective and any(edge.start == at + 1 for edge in amounts)

    def _qualified(self, at: int) -> LinkableColumn | None:
        """The column that has the word, and others that make it another quantity: "gdpPercap"."""
        facets = (c for schema in self._domain.schemas for c in schema.facets if c.qualifiers)
        return next((facet for facet in facets if self._words[at].term in facet.terms), None)

    def _check_arithmetic(self) -> None:
        """ "The weight times 2" does not say that the weight is 2."""
        arithmetic = wordlists.table("table_words")["arithmetic"]
        for start, end in places_of(arithmetic["words"], self._words):
            before = self._words[start - 1]
            if not start or is_function_word(before) or before.is_digits or before.word == "many":
                continue
            operands = (edge for edge in self._parse.links if edge.start == end)
            if not self._is_named(start, end) and any(
                edge.symbol == "VALUE" or (edge.symbol == "NOUN" and _is_amount(edge))
                for edge in operands
            ):
                raise UnclearError(arithmetic["reason"].format(self._text(start, end).lower()))

    def _check_than(self) -> None:
        """ "How many years older is Ann than Bo" is no count of whoever is the older."""
        kinds = {type(part) for part in f.walk(self._attempt.form)}
        if kinds >= {f.Superlative, f.Aggregate} and kinds.isdisjoint((f.Compare, f.Apply)):
            for at, word in enumerate(self._words):
                is_own = all(edge.start == at for edge in self._links(at))  # not "other than"
                if word.word == "than" and is_own:
                    raise UnclearError('It is not clear what "than" compares. Name the column.')

    def _adds_nothing(self, at: int) -> bool:
        """Whether the query says it already: "the next after Ann", "the points that Ann won"."""
        word, plan = self._words[at], self._attempt.plan
        if plan is None:
            return False
        tests = q.parts_of(plan.query.where)
        if any(isinstance(test, q.Beside) and test.where == word.word for test in tests):
            return True
        if word.term in gap_words("gaining"):
            fields = q.fields_of(plan.query.outputs)
            facets = [self._attempt.grounding.facet(field) for field in fields if field.column]
            is_last = all(other.is_mark for other in self._words[at + 1 :])
            return is_last and bool(facets) and all(facet.is_a("prize") for facet in facets)
        return self._is_keeper(at)

    def _is_keeper(self, at: int) -> bool:
        """Whether it is like "in the company", of a table that has no column for one."""
        before = [word.word for word in self._words[max(at - 2, 0) : at]]
        is_whole = before[:1] in (["in"], ["at"]) and before[1:] in (["the"], ["our"])
        is_last = all(map(is_function_word, self._words[at + 1 : at + 2]))
        return is_whole and is_last and self._words[at].word in gap_words("keepers")

    def _check_speaker(self) -> None:
        """ "My" is refused where the rows are those of several people."""
        schema, words, g = self._schema, self._words, self._attempt.grounding
        plan = self._attempt.plan
        if q.is_of_own_rows(plan.query) if plan else g.graph.tables[schema].is_own:
            return
        others = (c for c in schema.facets if c not in schema.label and c.terms != {"name"})
        is_shared = schema.is_of("person") or any(facet.is_a("whose") for facet in others)
        if not (is_shared or any(other.is_own for other in g.graph.tables.values())):
            return
        for at, word in enumerate(words[:-1]):
            is_wish = words[at + 1].term in gap_words("wishing")  # "I need", "can I see"
            if word.word in ("my", "mine", "i") and not (is_wish or self._is_named(at, at + 1)):
                raise UnclearError(
                    f'It is not clear which rows "{word.text}" means. Name their table.'
                    if g.graph.tables[schema].is_own
                    else f'{schema.name} does not say who "{word.text}" is. Give the name.'
                )

    def _links(self, at: int) -> list[Edge]:
        return [edge for edge in self._parse.links if edge.start <= at < edge.end]

    def _is_named(self, start: int, end: int) -> bool:
        """Whether these words are within a name that the tables have."""
        names = (edge for edge in self._links(start) if edge.symbol in ("NAME", "NOUN"))
        return any(edge.end >= end and edge.score > edge.end - edge.start for edge in names)

    def _text(self, start: int, end: int) -> str:
        return quoted(self._parse.text, self._words[start:end])

    def _unlinked(self, start: int) -> str:
        """The refusal that names a run of words, with the nearest names and values."""
        end, schema = start + 1, self._schema
        while end < len(self._words) and (end in self._skipped or _is_joined(self._parse, end)):
            end += 1
        while start and _is_joined(self._parse, start):
            start -= 1
        text = self._text(start, end)
        if any(edge.symbol in _OPERATORS for edge in self._links(start)):
            return f'It is not clear which column of {schema.name} "{text}" applies to. Name it.'
        if other := self._qualified(start):
            message = f'{schema.name} has "{other.name}", which is not the same as "{text}".'
            return f"{message} If you mean that column, name it in full."
        if self._is_named(start, start + 1):
            return f'It is not clear how "{text}" bears on the question.'
        return f'Nothing in {schema.name} matches "{text}". {_offer(schema, text)}'


def _is_amount(noun: Edge) -> bool:
    facet = noun.meaning.referent[0].facet
    return facet is not None and bool(facet.is_amount)


def _is_joined(parse: Parse, at: int) -> bool:
    """Whether the word is the rest of an address or a code: "com" in "ann@example.com"."""
    before, word = parse.tokens[at - 1], parse.tokens[at]
    between = parse.text[before.end : word.start]
    return (
        between in ("", ".", "@", "-", "_", "/") and before.word.isalnum() and word.word.isalnum()
    )


def _offer(schema: Schema, text: str) -> str:
    facets = schema.facets
    owners = {cell: c.name for c in facets for cell in c.column.labels[:_CELLS_OFFERED_FROM]}
    alike = [
        c for c in owners if c[:1].lower() == text[:1].lower() or len(owners) < _CELLS_OFFERED_FROM
    ]
    if near := nearest(text, [*alike, *(facet.name for facet in facets)]):
        offers = (f'"{n}" (in {owners[n]})' if n in owners else f'the column "{n}"' for n in near)
        return f"The nearest: {', '.join(offers)}."
    return f"Its columns are {', '.join(facet.name for facet in facets[:20])}."
