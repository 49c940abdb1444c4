"""Answers a request from documents, whatever its shape, and keeps the topic for the next."""

from __future__ import annotations

from lmm_agent.core.answer import Answer
from lmm_agent.knowledge.answers import compounds, overviews
from lmm_agent.knowledge.answers.extraction import Corpus, Extraction
from lmm_agent.knowledge.answers.topics import (
    Topic,
    about_another,
    has_pronoun,
    loose_pronoun,
    match_request,
    subject_of,
    with_subject,
)
from lmm_agent.language.courtesy import without_courtesy

_IN_FULL = (
    "That goes on from an earlier answer from the documents, and there is none. Ask it in full."
)


def answer_from_documents(
    request: str, corpus: Corpus, topic: Topic | None = None
) -> tuple[Answer, Topic | None]:
    """Quotes that answer the request, or a refusal with the closest passages; and the new topic."""
    text = without_courtesy(request, generic_you=True)
    wants_more, wants_example = (match_request("follow_ups", n, text) for n in ("more", "example"))
    if (wants_more or wants_example) and not (topic and topic.source):
        return Answer.refusal(_IN_FULL), topic
    if topic and wants_more:
        return overviews.more(topic, corpus.snapshot)
    if topic and wants_example:
        return overviews.example(topic, corpus), topic
    text, subject = _in_full(text, corpus, topic)
    if not text:
        return Answer.refusal(_IN_FULL), topic
    for name, survey in (("summary", overviews.summary), ("mentions", overviews.mentions)):
        if found := match_request("compounds", name, text):
            return survey(found["topic"], corpus), Topic(text, found["topic"])
    answer, last = _answer(text, corpus, topic)
    return answer, _topic_after(last, subject or subject_of(last.query), answer)


def _in_full(text: str, corpus: Corpus, topic: Topic | None) -> tuple[str, str]:
    """The question with what it takes from the last, and its subject if that gives one.

    The question is "" if it cannot stand alone and nothing came before.
    """
    found = match_request("follow_ups", "other", text)
    other = (found["subject"] or found["bare"]) if found else ""
    if not other and not has_pronoun(text):
        return text, ""
    query = corpus.interpret(other or text)
    if other and not query.question.asking:
        if topic:
            return about_another(corpus.interpret(topic.question), topic.subject, other), other
        return text if len(query.topic) > 1 or not found or found["subject"] else "", ""
    if not (pronoun := loose_pronoun(query)):
        return other or text, ""
    if topic and topic.subject:
        return with_subject(query, pronoun, topic.subject), topic.subject
    is_fragment = pronoun.word not in ("it", "one") and len(query.topic) < 2
    return "" if is_fragment else text, ""


def _answer(text: str, corpus: Corpus, topic: Topic | None) -> tuple[Answer, Extraction]:
    near = corpus.snapshot.passage(topic.source, topic.number) if topic and topic.source else None
    if found := match_request("compounds", "comparisons", text):
        readings = compounds.comparison((found["one"], found["other"]), corpus)
    elif 1 < len(parts := compounds.parts_of(text)) <= compounds.MOST_PARTS:
        readings = compounds.each_part(parts, corpus, near)
    else:
        first = corpus.read(text, near)
        if corpus.across and (answer := corpus.across(first, corpus)):
            return answer, first
        readings = compounds.referred_to(first, corpus) or [first]
    return compounds.together(readings), readings[-1]


def _topic_after(reading: Extraction, subject: str, answer: Answer) -> Topic:
    question = reading.query.question.text
    if not (answer.answered and reading.case and reading.answer.answered) or answer.proof:
        return Topic(question, subject)
    passage = reading.case.best.setting.passage
    return Topic(question, subject, passage.source, passage.number, reading.answer.evidence[-1].end)
