"""Reads a question against a catalogue, as a plan or else a refusal."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from lmm_agent.core.answer import Step
from lmm_agent.language.courtesy import without_courtesy
from lmm_agent.lexicon import Lexicon
from lmm_agent.lexicon.definitions import SpeltOut, spell_out
from lmm_agent.logic import forms as f
from lmm_agent.logic.acts import Ask
from lmm_agent.semantics import reference
from lmm_agent.semantics.domain import UnclearError
from lmm_agent.semantics.keywords import word_set
from lmm_agent.semantics.parsing import parse_question
from lmm_agent.tables import query as q
from lmm_agent.tables.analysis.linking import AnalysisDomain
from lmm_agent.tables.analysis.study import Study
from lmm_agent.tables.catalogue import Catalogue
from lmm_agent.tables.describing import describe
from lmm_agent.tables.english.confidence import LEAST_CONFIDENCE, confidence
from lmm_agent.tables.english.leftovers import Leftovers
from lmm_agent.tables.english.relevance import TableRelevance, is_order, relevance
from lmm_agent.tables.english.search import Grounded, search
from lmm_agent.tables.grounding.layout import Plan
from lmm_agent.tables.grounding.placing import UnjoinedError
from lmm_agent.tables.linking.graph import Graph, graph_of

TIE = 0.015
"""Readings that score within this are equally likely."""

_TIE_OF_TABLES = 0.1
_NO_ORDERS = "A table answers questions, and does not carry out orders."
_UNSURE = "It is not clear enough what is asked. The likeliest is {}. Put it more plainly."
_NO_ANTECEDENT = "There is no earlier answer to say which rows are meant. Name them."


@dataclass(frozen=True, slots=True)
class QuestionReading:
    """How a question was read: as a ``plan``, or else a ``refusal``.

    ``rivals`` are the plans that are just as likely. With ``doubt``, the plan stands only if it
    picks out a single row, and that is the refusal if not. ``notes`` tell the asker of each word
    that was respelt or passed over, and of each unit assumed. A question ``refers_back`` if only a
    pronoun or an earlier question says which rows it is about.
    """

    plan: Plan | None = None
    refusal: str = ""
    rivals: tuple[Plan, ...] = ()
    doubt: str = ""
    notes: tuple[str, ...] = ()
    confidence: float = 0.0
    form: f.Form | None = None
    relevance: TableRelevance = field(default_factory=TableRelevance)
    amends: bool = False
    refers_back: bool = False
    is_order: bool = False
    attempt: Grounded | None = None
    definitions: tuple[Step, ...] = ()

    @property
    def is_about_table(self) -> bool:
        """Whether the question is more likely put to the tables than to anything else."""
        return self.amends or self.relevance.is_likely(is_understood=self.plan is not None)

    @property
    def is_plot(self) -> bool:
        """Whether the rows are asked for as a chart."""
        adverbs = self.attempt.grounding.adverbs if self.attempt else {}
        return "plot" in adverbs or "scatter" in adverbs

    @property
    def reads_lone_record(self) -> bool:
        """Whether it only shows fields of a table of one row, as any JSON object is."""
        outputs = self.plan.query.outputs if self.plan else ()
        fields = [output for output in outputs if isinstance(output, q.Field)]
        return bool(fields) and all(len(field.node.table.sample) == 1 for field in fields)

    @property
    def is_beyond_doubt(self) -> bool:
        """Whether nothing else should answer a question that the tables have refused."""
        # "And the wifi password?" opens like a fragment, but may be for the documents.
        is_continued = self.amends and bool(self.relevance.anchors or self.relevance.coverage == 1)
        return is_continued or (self.is_about_table and self.relevance.is_plain)


def read_in_turn(
    question: str, earlier: Sequence[str], catalogue: Catalogue, lexicon: Lexicon, today: date
) -> QuestionReading:
    """Read a question after the ``earlier`` ones, which it may amend."""
    graph, previous = graph_of(catalogue, lexicon), None
    for text in earlier:
        reading = read(text, graph, today, previous)
        if reading.plan is not None or not reading.amends:  # a refused fragment changes nothing
            previous = None if reading.doubt else reading.form
    reading = read(question, graph, today, previous)
    if previous is None and ((earlier and reading.refers_back) or reference.regroups(question)):
        return replace(reading, plan=None, refusal=_NO_ANTECEDENT)
    return reading


def read(
    question: str, graph: Graph, today: date, previous: f.Form | None = None
) -> QuestionReading:
    """The best reading. A fragment such as "and for Chinstrap?" amends the ``previous`` form."""
    plain = SpeltOut(without_courtesy(question))
    if not (spelt := spell_out(plain.text, graph.lexicon)).meanings:
        return _read(question, plain, graph, today, previous)
    reading = _read(question, spelt, graph, today, previous)
    if reading.plan is None:  # the word may have been defined for documents, and be a column here
        own = _read(question, plain, graph, today, previous)
        if own.plan is not None and not own.notes:
            return own
    return replace(reading, definitions=tuple(use.step for use in spelt.meanings))


def _read(
    question: str, spelt: SpeltOut, graph: Graph, today: date, previous: f.Form | None
) -> QuestionReading:
    """The words for an analysis are also ordinary ones, so a second sense may stand in."""
    domain = AnalysisDomain(graph, spelt.meanings)
    reading = _read_in(domain, question, spelt, today, previous)
    if reading.attempt and isinstance(reading.attempt.error, UnjoinedError):
        reading = _read_apart(domain, question, spelt, today, previous) or reading
    is_whether = domain.has_loose_words and domain.words[0].word in word_set("auxiliaries")
    if reading.plan is not None and not (reading.doubt or (is_whether and not domain.method)):
        return reading
    if not (domain.method or domain.has_loose_words) or domain.is_binding:
        return reading
    other = AnalysisDomain(graph, spelt.meanings, "" if domain.method else "loose")
    second = _read_in(other, question, spelt, today, previous)
    return second if second.plan is not None and not second.notes else reading


def _read_apart(
    whole: AnalysisDomain, question: str, spelt: SpeltOut, today: date, previous: f.Form | None
) -> QuestionReading | None:
    """The reading in the only group of joined tables that has a use for every word.

    A word that such a group reads well may also be a column of some other table, by chance.
    """
    senses = [edge.meaning.referent for edge in whole.links if edge.symbol in ("NOUN", "NAME")]
    named = {sense.schema for referent in senses for sense in referent}
    found = []
    for island in whole.graph.islands(whole.schemas):
        if not named.isdisjoint(island):
            domain = AnalysisDomain(whole.graph, spelt.meanings)
            domain.schemas = island
            reading = _read_in(domain, question, spelt, today, previous)
            doubts = reading.attempt.grounding.doubts if reading.attempt else ()
            if reading.plan and not reading.notes and all(kind == "light" for kind, _ in doubts):
                found.append(reading)
    return found[0] if len(found) == 1 else None


def _read_in(
    domain: AnalysisDomain, question: str, spelt: SpeltOut, today: date, previous: f.Form | None
) -> QuestionReading:
    try:
        parse = parse_question(spelt.text, domain, today, domain.assemble)
    except UnclearError as error:
        return QuestionReading(refusal=str(error))
    if not domain.method and is_order(parse, domain):
        return QuestionReading(refusal=_NO_ORDERS, is_order=True)
    forms = [(r, r.act.form) for r in parse.readings if isinstance(r.act, Ask)]
    previous = None if domain.method else previous
    amends = previous is not None and reference.is_follow_up(question, forms[0][1])
    is_loose = reference.loose_pronoun(forms[0][1]) is not None
    refers_back = not amends and (is_loose or reference.is_dependent(question, forms[0][1]))
    if previous is not None and amends:
        forms = [(r, reference.amend(previous, question, form, _are_rivals)) for r, form in forms]
    words = [token.word for token in parse.tokens]
    is_whether = words[0] in word_set("auxiliaries") and word_set("question_words").isdisjoint(
        words
    )
    attempts = search(forms, domain, is_whether=is_whether)
    if "my" in words:  # "my email" is the customer's, though the staff have one too
        attempts = [a for a in attempts if a.plan and q.is_of_own_rows(a.plan.query)] or attempts
    fit = relevance(parse, domain, attempts[0])
    reading = QuestionReading(
        relevance=fit, amends=amends, refers_back=refers_back, attempt=attempts[0]
    )
    try:
        return _judged(reading, Leftovers(parse, domain, attempts[0]), attempts)
    except UnclearError as error:
        return replace(reading, refusal=str(error))


def _judged(
    reading: QuestionReading, leftovers: Leftovers, attempts: list[Grounded]
) -> QuestionReading:
    """An unknown word is the likelier cause of any other trouble, so it is named first."""
    best = attempts[0]
    leftovers.check()
    doubt = leftovers.doubt()
    if doubt and (best.plan is None or reading.amends or isinstance(best.plan, Study)):
        raise UnclearError(doubt)
    if reading.refers_back and (best.plan is None or _is_of_any_rows(best.plan.query, best.form)):
        raise UnclearError(_NO_ANTECEDENT)
    if best.plan is None:
        raise UnclearError(str(best.error))
    notes = (*leftovers.notes(), *dict.fromkeys(best.grounding.notes))
    plan, *rivals = dict.fromkeys(a.plan for a in attempts if a.plan and _ties(a, best))
    sureness = confidence(best, plan.query, has_notes=bool(notes))
    if sureness < LEAST_CONFIDENCE:
        raise UnclearError(doubt or _UNSURE.format(describe(plan.query)))
    return replace(
        reading,
        plan=plan,
        rivals=tuple(rivals),
        doubt=doubt,
        notes=notes,
        confidence=sureness,
        form=best.form,
    )


def _ties(attempt: Grounded, best: Grounded) -> bool:
    """Small differences of wording settle a choice of columns, but not of unrelated tables."""
    g = best.grounding
    ours, theirs = (g.schema(each.grounding.placed[0]) for each in (best, attempt))
    margin = TIE if g.graph.distance(ours, theirs) is not None else _TIE_OF_TABLES
    return attempt.score >= best.score - margin


def _is_of_any_rows(query: q.Query, form: f.Form) -> bool:
    """Whether nothing picks out the rows that a pronoun is for. "Their total" may be of all."""
    pronoun = reference.loose_pronoun(form)
    is_one = pronoun is not None and pronoun.text in word_set("singular_anaphors")
    is_narrowed = any(field.column for field in q.fields_of(query.where, deep=True))
    is_summary = query.group_by or query.order_by or any(map(q.is_figure, query.outputs))
    return not (is_narrowed or (is_summary and not is_one))


def _are_rivals(old: f.Form, new: f.Form) -> bool:
    """Names in one column, two dates, two plain numbers, or two nouns for amounts."""
    if isinstance(old, f.Noun) and isinstance(new, f.Noun):
        kinds = {bool(n.referent[0].facet and n.referent[0].facet.is_amount) for n in (old, new)}
        return kinds == {True} or (kinds == {False} and bool(old.referent[0].facet))
    return not _slots(old).isdisjoint(_slots(new))


def _slots(literal: f.Form) -> set[object]:
    slots: set[object] = set()
    for part in f.walk(literal):
        if isinstance(part, f.Entity):
            slots.update(holder.facet for holder in part.referent if holder.score > -0.3)
        elif isinstance(part, f.Value):
            is_year = part.kind == "number" and part.value in range(1500, 2200) and not part.unit
            slots.add("days" if is_year else part.kind)
    return slots
