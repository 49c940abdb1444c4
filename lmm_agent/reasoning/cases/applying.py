"""Reads the asker's case and the policy around it, and asks for the fact that is missing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from lmm_agent.language.terms import terms
from lmm_agent.language.wordlists import function_words
from lmm_agent.lexicon import Lexicon
from lmm_agent.logic import forms as f
from lmm_agent.logic.acts import Tell
from lmm_agent.logic.forms import Form
from lmm_agent.reasoning.cases.case_questions import TIMELY, CaseQuestion, is_about, query_of
from lmm_agent.reasoning.cases.conditions import Limit, Trait, topic_of
from lmm_agent.reasoning.cases.deciding import rule_on
from lmm_agent.reasoning.cases.gists import AGE, Figure, figures_in
from lmm_agent.reasoning.cases.matching import CaseFacts
from lmm_agent.reasoning.cases.provisions import Provision, provisions_of
from lmm_agent.reasoning.cases.rows import NamedRow, NamedRows, tell_row
from lmm_agent.reasoning.cases.weighing import Ruling
from lmm_agent.reasoning.cases.word_entailment import policy_words, with_alternatives
from lmm_agent.reasoning.checking import is_sound, supports
from lmm_agent.reasoning.constants import wording
from lmm_agent.reasoning.gathering import Premises
from lmm_agent.reasoning.problems import Problem
from lmm_agent.reasoning.proofs import Words
from lmm_agent.reasoning.requests import yes_or_no
from lmm_agent.reasoning.roles import UnreadError
from lmm_agent.reasoning.statements import Statement, readings_of
from lmm_agent.semantics.spotting import has_phrase, tokenised

MAX_WORDS_READ = 1_200
"""How many words of short sentences are parsed of a long policy."""

SHORT_POLICY = 400
"""Up to this many words, it is read whatever it says."""

_TRIED = 4
_POINTING = tuple(map(f.Pronoun, ("it", "this", "they")))
_MEASURES = {
    "time": "How long is it",
    AGE: "What is the age",
    "clock": "At what time is it",
    "day": "On what day is it",
    "date": "On what date is it",
    "mass": "What does it weigh",
    "": "How many is it",
}


def apply_policy(
    problem: Problem,
    library: Premises,
    replies: Sequence[tuple[Trait | Limit, str, str]],
    lexicon: Lexicon,
    today: date,
    rows: NamedRows | None = None,
) -> tuple[Ruling, Words]:
    """The ruling, and the wording of its steps. Each reply has its condition and its question.

    The subject of the question may name one of the ``rows``.
    """
    texts = (problem.question, *(premise.text for premise in problem.premises))
    words = with_alternatives(terms(" ".join(texts)))
    statements = library.around(words)
    if not _is_worth_reading(
        problem, statements, lexicon, today, has_case=bool(problem.premises or rows)
    ):
        return Ruling(), {}
    is_short = _is_short(statements)
    chosen = set(statements) if is_short else _likeliest(words, statements)
    provisions, unread = provisions_of([s for s in statements if s in chosen], today)
    unread += (statement for statement in statements if statement not in chosen)
    row = _row_for(problem, provisions, rows, CaseFacts(lexicon, today)) if rows else None
    if rows and not (row or problem.premises or problem.is_personal):
        return Ruling(), {}
    given = {topic_of(c): r for c, asked, text in replies if (r := _reply(c, asked, text, today))}
    for claim in problem.readings:
        case = CaseFacts(lexicon, today, given)
        try:
            query = _posed(_about_it(claim, row), problem.question, case)
            if row:
                tell_row(case, row)
            is_whole = all(_tell_all(case, premise, statements) for premise in problem.premises)
            queries = _in_context(query, problem.question, case)
            rulings = [rule_on(one, case, provisions, unread) for one in queries]
            ruling = max(rulings, key=lambda r: (r.value is not None, bool(r.missing or r.bearing)))
        except UnreadError:
            continue
        # In a long text, the rules that were found may be beside the point.
        is_sure = is_short or isinstance(ruling.missing, Limit)
        is_telling = is_sure and (row or _says_more_than_a_quote(ruling, problem, case))
        if not (ruling.grounds or is_telling):
            if ruling.is_withheld:  # a worse reading of the question must not undo the doubt
                break
            continue
        if not is_whole or not is_sound(ruling.grounds, case.clauses):
            return Ruling(bearing=ruling.bearing), {}
        if ruling.bearing:
            return ruling, case.words
    return Ruling(), {}


def _says_more_than_a_quote(ruling: Ruling, problem: Problem, case: CaseFacts) -> bool:
    """With no verdict, that takes a rule with a condition, or a case that the rules speak of."""
    if ruling.missing and not problem.premises:
        rule = ruling.bearing[0]
        return bool(rule.cells or has_phrase(rule.text, "rule.conditional"))
    if ruling.missing or case.figures or not problem.is_yes_or_no:
        return True
    return any(rule.terms & said.terms for rule in ruling.bearing for said in problem.premises)


def _row_for(
    problem: Problem, provisions: Sequence[Provision], rows: NamedRows, case: CaseFacts
) -> NamedRow | None:
    """It is looked for only if a rule is about the question, since that may take a query."""
    claim = problem.readings[0]
    assert isinstance(claim, f.Holds)
    query = _posed(replace(claim, subject=f.Pronoun("they")), problem.question, case)
    is_ruled = any(is_about(provision, query, case.lexicon) for provision in provisions)
    return rows.named(claim.subject) if is_ruled else None


def _in_context(query: CaseQuestion, question: str, case: CaseFacts) -> list[CaseQuestion]:
    """What a question may be after, the likeliest first. "What do I get?" may be for a sum.

    "Is that allowed?" and "is that in time?" are about what the asker has said.
    """
    said = tokenised(question)
    is_late, enough = bool(said.ending("request.too_late")), said.find("request.enough", at=2)
    if (
        is_late
        or said.ending("request.in_time")
        or (enough and said.words[enough.stop :][:1] in ((), ("to",)))
    ):
        gist = replace(query.gist, verb="", modal="may", parts=())
        return [CaseQuestion(gist, "verdict", case.affirmed, TIMELY, is_late)]
    if said.match("request.what_is", "request.last_day"):
        core = query.gist.words - {"deadline", "last", "latest", "final", "day", "date", "due"}
        return [CaseQuestion(query.gist, "deadline", core or case.affirmed)]
    if not query.gist.verb and query.gist.phrase("object") in _POINTING and len(case.said) > 1:
        pointed = replace(query, core=case.said[-1].words)
        return [pointed, replace(pointed, measure=TIMELY)]
    if query.wanted == "object" and query.gist.verb in policy_words("receiving"):
        return [replace(query, wanted="amount"), query]
    return [replace(query, is_past=bool(said.match("request.past")))]


def _is_worth_reading(
    problem: Problem,
    statements: Sequence[Statement],
    lexicon: Lexicon,
    today: date,
    *,
    has_case: bool,
) -> bool:
    """A long text is read only if one of its likeliest few statements is a rule on the question.

    With no case, that rule must have a condition, or it says no more than its quote would.
    """
    asked = set(terms(problem.question))
    rules = [s for s in statements if s.cells or has_phrase(s.text, "rule.conditional")]
    if _is_short(statements):
        return True
    if not has_case and not any(2 * len(asked & rule.terms) > len(asked) for rule in rules):
        return False
    try:
        query = _posed(problem.readings[0], problem.question, CaseFacts(lexicon, today))
    except UnreadError:
        return False
    core = with_alternatives(terms(" ".join(query.core)))
    said = asked.union(*(premise.terms for premise in problem.premises))
    is_amount = query.wanted == "amount"
    likely = [s for s in statements if (s.terms & core or is_amount) and _is_normative(s)]
    likely.sort(key=lambda s: -len(s.terms & said) / (1 + len(s.terms)))
    return any(is_about(p, query, lexicon) for p in provisions_of(likely[:_TRIED], today)[0])


def _is_normative(statement: Statement) -> bool:
    is_priced = any(sign in statement.text for sign in "$£€")
    return bool(statement.cells) or is_priced or has_phrase(statement.text, "rule.normative")


def _is_short(statements: Sequence[Statement]) -> bool:
    return sum(statement.text.count(" ") for statement in statements) <= SHORT_POLICY


def _likeliest(words: set[str], statements: Sequence[Statement]) -> set[Statement]:
    """Those that share most with the request, each with its neighbours, while the budget lasts."""
    telling, chosen, left = words - function_words(), set[Statement](), float(MAX_WORDS_READ)
    sharing = (s for s in statements if s.terms & telling or s.cells)
    for statement in sorted(sharing, key=lambda s: -len(s.terms & telling) / (1 + len(s.terms))):
        near = (s for s in statements if s.before is statement or s is statement.before)
        for one in (statement, *near):
            if one not in chosen and (work := 0 if one.cells else one.work) <= left:
                chosen.add(one)
                left -= work
    return chosen


def _about_it(claim: Form, row: NamedRow | None) -> Form:
    """A row's name says nothing of it."""
    return f.rewrite(claim, lambda part: f.Pronoun("they") if row and part == row.subject else None)


def _posed(claim: Form, question: str, case: CaseFacts) -> CaseQuestion:
    """The query. What the question takes for granted is a part of the case."""
    if isinstance(claim, f.Rule) and claim.kind == "if":
        said = next(_conditions_in(question), "") or wording(claim.condition)
        case.tell(claim.condition, Statement(f"Suppose that {said}."))
        claim = claim.conclusion
    if not isinstance(claim, f.Holds):
        raise UnreadError
    query = query_of(claim)
    case.presuppose(query.gist)
    return query


def _tell_all(case: CaseFacts, premise: Statement, policy: Sequence[Statement]) -> bool:
    """Whether it was read, but for clauses that have no figure, hedge or word of the policy."""
    if _tell(case, premise):
        return True
    known = frozenset[str]().union(*(statement.terms for statement in policy)) - function_words()
    clauses, rest = [], tokenised(premise.text)
    while joint := rest.find("request.next_clause", at=1):
        clauses.append(rest.before(joint.start))
        rest = tokenised(rest.since(joint.start + 1))
    return all(
        _tell(case, clause)
        or not (
            clause.terms & {term for term in known if len(term) > 2}
            or any(map(str.isdigit, clause.text))
            or has_phrase(clause.text, "request.doubt")
        )
        for clause in (Statement(f"{text}.") for text in (*clauses, rest.text.rstrip(".")))
    )


def _tell(case: CaseFacts, premise: Statement) -> bool:
    for act in premise.readings(case.today):
        if isinstance(act, Tell) and supports(premise.text, act.form):
            try:
                case.tell(act.form, premise)
            except UnreadError:
                continue
            return True
    return False


def _reply(
    condition: Trait | Limit, asked: str, text: str, today: date
) -> tuple[bool | Figure, Statement] | None:
    statement = Statement(f"{asked} {text}")
    if isinstance(condition, Trait):
        return None if (value := yes_or_no(text)) is None else (value, statement)
    bound = condition.figure
    unit = "years" if bound.amount.measure == AGE else ""
    for said in (text, f"It is {text.strip(' .')} {unit if text.strip(' .').isdecimal() else ''}"):
        for act in readings_of(said.strip(" .") + ".", today)[:1]:
            figures = list(figures_in(act.form)) if isinstance(act, Tell) else []
            measure = "time" if bound.amount.measure == AGE else bound.amount.measure
            if len(figures) == 1 and figures[0].amount.measure == measure:
                return figures[0], statement
    return None


def question_about(condition: Trait | Limit, rule: Statement) -> str:
    """It quotes the clause of the rule that has the condition, if that is a clause."""
    own = set(terms(condition.text)) & rule.terms
    clauses = (clause for clause in _conditions_in(rule.text) if set(terms(clause)) == own)
    said = next(clauses, condition.text.removeprefix("that "))
    if isinstance(condition, Trait):
        return f'Does this apply: "{said}"?'
    asked = _MEASURES.get(condition.figure.amount.measure, "How much is it")
    return f'{asked} in your case, for "{said}"?'


def _conditions_in(sentence: str) -> Iterator[str]:
    """Each clause that may be a condition, as it was written."""
    said, end = tokenised(sentence), 0
    while opening := said.find("rule.clause", at=end):
        marks = (at for at in range(opening.stop, len(said.words)) if said.words[at] in ",;")
        end = next(marks, len(said.words))
        if joint := said.find("rule.next_clause", at=opening.stop):
            end = min(end, joint.start)
        yield said.since(opening.stop, end).rstrip(".?")
