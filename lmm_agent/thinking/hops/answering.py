"""Answers a question across passages where one does not do, and never from its first hop alone."""

from __future__ import annotations

from dataclasses import replace

from lmm_agent.core.answer import Answer, Evidence, Step
from lmm_agent.knowledge.answers.case import BestQuote
from lmm_agent.knowledge.answers.extraction import Corpus, Extraction
from lmm_agent.knowledge.answers.related import distinct
from lmm_agent.language.terms import terms
from lmm_agent.lexicon import CORE
from lmm_agent.semantics.predications import DOER, DONE
from lmm_agent.thinking.hops.bridging import bridged, is_of_kind, links_for, named_by_its_entry
from lmm_agent.thinking.hops.chains import answers_to, follow, is_bare, roles_of, split_attribute
from lmm_agent.thinking.hops.checking import checked
from lmm_agent.thinking.hops.clauses import clauses_of
from lmm_agent.thinking.hops.comparisons import Pair, compared, is_ranking, pair_in
from lmm_agent.thinking.hops.countries import countries_in
from lmm_agent.thinking.hops.entry_sentences import is_entry, sentences_of
from lmm_agent.thinking.hops.findings import concluded
from lmm_agent.thinking.hops.gaps import Gap, gap_in
from lmm_agent.thinking.hops.mentions import Masked, masked
from lmm_agent.thinking.hops.paths import Path, path_in
from lmm_agent.thinking.hops.research import Research, Subject
from lmm_agent.thinking.hops.roles import is_mentioned
from lmm_agent.thinking.hops.vocabulary import is_person_noun, pattern, take, words

WHOLE = 0.95
"""A passage with this share of the question's words needs no second."""

MOSTLY = 0.75
"""An entry with a smaller share of them does not answer alone."""

FURTHER = 0.03
"""How much more of the question two entries must have than the quoted passage, to overrule it."""

_SHORT = "The closest entry has only a part of what the question asks."
_UNNAMED = "The question describes something without naming it, and no passage says what that is."


def across_passages(plain: Extraction, corpus: Corpus) -> Answer | None:
    """An answer or a refusal to give in place of the ``plain`` one, or None if that stands."""
    research = Research(corpus)
    if not (question := masked(plain.query, research)):
        return None
    pair, answer = pair_in(question), None
    if pair:
        answer = compared(pair, research) or _unsettled(pair, plain, research)
    is_read_whole = bool(pair and (pair.is_choice or pair.is_polar))
    if not answer and (path := path_in(question)):
        answer = _by_path(path, question, plain, research)
        is_read_whole |= bool(path.hops and (is_bare(path.rest) or split_attribute(path)[1]))
    if not (answer and answer.answered) and not is_read_whole:
        answer = _by_description(question, plain, research) or answer
    if not (answer := answer or checked(plain)):
        return None
    hops = (Step("hop", line.text) for line in answer.proof if line.kind == "inference")
    return replace(answer, trace=(*plain.answer.trace, *research.steps, *hops))


def _by_path(path: Path, question: Masked, plain: Extraction, research: Research) -> Answer | None:
    hops, wanted = split_attribute(path)
    roles = [role for hop in hops for role in roles_of(hop)]
    is_one_step = len(roles) + (bool(wanted) or not is_bare(path.rest)) < 2
    is_read_closely = bool(wanted) or (bool(roles) and roles[0].is_listed)
    if is_one_step and not is_read_closely and (plain.answer.answered or not roles):
        return None
    if found := answers_to(path, question, research):
        return concluded(" and ".join(dict.fromkeys(one.value for one in found)), found)
    if is_one_step and hops and hops[0].is_verb:
        return _done_to_another(hops[0].word, path, plain)
    people = [hop for hop in hops if not hop.is_verb and is_person_noun(hop.word)]
    is_kin = bool(roles) and CORE.is_a(roles[0].name, "relative")
    if is_one_step and not (is_kin and path.start.passage):
        return None
    if is_one_step and (not plain.answer.answered or is_mentioned(roles[0], plain.answer.text)):
        return None
    if _states_it_whole(path, plain, research) if people else not hops:
        return None
    reached = follow(path.start, hops[:1], research)
    if not (people or any(one.is_called(str(plain.answer.value)) for one, _ in reached)):
        return None
    description = f"the {hops[0].word} of {path.start.name}"
    if not reached:
        return _refusal(f"No passage says who {description} is.", plain)
    quotes = tuple(quote for _, before in reached for found in before for quote in found.quotes)
    reason = f"{reached[0][1][0].claim} No passage answers the rest of the question about them."
    return _refusal(reason, plain, quotes)


def _done_to_another(verb: str, path: Path, plain: Extraction) -> Answer | None:
    """A refusal, if the one whom the plain answer names did that to something else."""
    if not (plain.answer.answered and plain.case):
        return None
    quote, value = plain.case.quote.evidence(), Subject(str(plain.answer.value))
    said = (s for s in sentences_of(plain.case.best.setting.passage) if _overlap(s.quote, quote))
    for done, roles in (clause for sentence in said for clause in clauses_of(sentence)):
        others = roles.get(DONE, ()) if terms(done) == terms(verb) else ()
        if others and any(map(value.is_called, roles.get(DOER, ()))):
            is_same = not set(terms(" ".join(others))).isdisjoint(terms(path.start.name))
            reason = f"The closest passage says that of {others[0]}, and not of {path.start.name}."
            return None if is_same else _refusal(reason, plain)
    return None


def _by_description(question: Masked, plain: Extraction, research: Research) -> Answer | None:
    """What a linked entry says, or a refusal of a quote that gives only the first hop."""
    case = plain.case if plain.answer.answered else None
    held = case.best.share(case.in_passage) if case else 0.0
    is_short = bool(case and _is_one_entry_short(question, case))
    if not (gap := gap_in(plain.query.question.text)):
        return _refusal(_SHORT, plain) if is_short else None
    if case and (own := named_by_its_entry(gap, case, research)):
        return concluded(own.value, [own])
    is_astray = bool(case and _leaves_its_entry(question, gap, case))
    is_astray = is_astray or is_short or bool(case and _is_of_other_kind(gap, plain, research))
    if held >= WHOLE and not is_astray:
        return None
    links = links_for(plain.query, question, research)
    if found := bridged(gap, links, question, research):
        return concluded(found.value, [found])
    if case and links and links[0].cover > held + FURTHER:
        near, far = links[0].near.name, links[0].far.name
        reason = f"The question leads from {near} to {far}, and no sentence there answers it."
        openings = tuple(said.quote for said in research.entry(links[0].far)[:1])
        return _refusal(reason, plain, (links[0].tie.quote, *openings))
    return _refusal(_SHORT if is_short else _UNNAMED, plain) if is_astray else None


def _is_one_entry_short(question: Masked, case: BestQuote) -> bool:
    """Whether an entry is quoted though the whole of it lacks much of what is asked.

    An entry tells of one thing, so the rest is likelier of another than in other words.
    """
    passage = case.best.setting.passage
    is_named = any(subject.passage == passage for subject in question.subjects)
    is_own = is_entry(passage) or (is_named and _has_relative(question))
    return is_own and case.best.share(case.in_passage) < MOSTLY


def _has_relative(question: Masked) -> bool:
    return bool(pattern("questions", "relative").search(question.text.lower()))


def _is_of_other_kind(gap: Gap, plain: Extraction, research: Research) -> bool:
    """Whether the value has an entry, and that defines it as something that was not asked for."""
    value = str(plain.answer.value)
    if not gap.noun or gap.is_attribute or not value[:1].isupper() or value.count(" ") > 5:
        return False
    subject = research.subject(value)
    is_defined = bool(subject.passage and is_entry(subject.passage))
    return is_defined and not is_of_kind(gap, subject, research)


def _leaves_its_entry(question: Masked, gap: Gap, case: BestQuote) -> bool:
    """Whether an entry is quoted about a second thing that is only described, or of a kind that
    the quote does not show.
    """
    is_partial = case.best.share(case.best.mentions) < WHOLE
    if gap.noun in words("country") and not countries_in(case.best.text):
        return is_entry(case.best.setting.passage)
    is_described = pattern("questions", "description").search(question.text.lower())
    passage = case.best.setting.passage
    if _has_relative(question) and any(one.passage == passage for one in question.subjects):
        return is_entry(passage)
    lacking = {concept.term for concept in case.lacking(case.best.mentions)}
    is_unchecked = case.holder is None and not lacking.isdisjoint(terms(gap.noun))
    return bool(
        is_partial and (is_described or is_unchecked) and is_entry(case.best.setting.passage)
    )


def _states_it_whole(path: Path, plain: Extraction, research: Research) -> bool:
    """Whether the plain quote speaks of the role's holder, and not of the one who has them."""
    if not (plain.answer.answered and plain.case):
        return False
    quote = plain.case.quote.evidence()
    passage = plain.case.best.setting.passage
    is_first_hop = any(
        _overlap(said.quote, quote) and not said.is_owner for said in research.entry(path.start)
    )
    nouns = (hop for hop in path.hops if not hop.is_verb and is_person_noun(hop.word))
    text = f"{passage.context} {passage.text}"
    is_named = all(
        hop.word in text.lower() or (len(r := roles_of(hop)) == 1 and is_mentioned(r[0], text))
        for hop in nouns
    )
    own = path.start.passage
    is_another = bool(own and own.source != passage.source)
    is_another &= path.start.name.lower() not in text.lower()
    return is_named and not is_first_hop and not is_another


def _unsettled(pair: Pair, plain: Extraction, research: Research) -> Answer | None:
    """A quote about one side does not compare it with the other."""
    answer = plain.answer
    said = set(terms(" ".join(f"{quote.section} {quote.quote}" for quote in answer.evidence)))
    is_of_both = all(said.issuperset(terms(side.name)) for side in pair.sides)
    is_ranked = pair.is_choice and is_ranking(pair)
    has_entries = any(side.passage and is_entry(side.passage) for side in pair.sides)
    is_joint = pair.is_choice or pair.is_polar or take(pair.stem, words("sharing"))[0]
    if is_ranked:  # then one sentence must itself rank the two
        best = plain.case.best.text if plain.case and answer.answered else ""
        is_of_both = all(set(terms(best)).issuperset(terms(side.name)) for side in pair.sides)
        is_of_both &= not has_entries and is_ranking(replace(pair, stem=best.lower()))
    elif has_entries and not pair.is_polar:  # a quote that only mentions both is of neither
        is_of_both &= pair.is_choice and any(s.is_called(str(answer.value)) for s in pair.sides)
    is_alike = pair.is_polar and take(pair.stem, words("sharing"))[0]
    if not is_joint or is_of_both or not (has_entries or is_ranked or is_alike):
        return None
    openings = tuple(s.quote for side in pair.sides for s in research.entry(side)[:1])
    one, other = (side.name for side in pair.sides)
    return _refusal(
        f"The documents do not settle that for both {one} and {other}.", plain, openings
    )


def _refusal(reason: str, plain: Extraction, quotes: tuple[Evidence, ...] = ()) -> Answer:
    closest = (*quotes, *plain.answer.evidence, *plain.answer.related)
    return Answer.refusal(reason, related=distinct(closest))


def _overlap(one: Evidence, other: Evidence) -> bool:
    return one.source == other.source and one.start < other.end and other.start < one.end
