"""Answers from messages as from documents, each of which is about its speaker."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from lmm_agent.core.answer import Answer
from lmm_agent.core.message import Message
from lmm_agent.knowledge.answers.extraction import Corpus
from lmm_agent.knowledge.base import Knowledge
from lmm_agent.knowledge.document import Document
from lmm_agent.language.terms import terms, tokenize
from lmm_agent.lexicon import Lexicon
from lmm_agent.memory.sources import evidence_of, statements_in
from lmm_agent.memory.wording import words


def quote_from(
    messages: Sequence[Message], question: str, lexicon: Lexicon
) -> tuple[Answer, Message] | None:
    """The sentence that answers, and its message.

    A question about the asker is left to their facts, as the "my" of a message may be anyone's.
    """
    if any(token.word in words("first_person") for token in tokenize(question)):
        return None
    asked = set(terms(question))
    fitting = [
        sentence
        for message in sorted(messages, key=lambda message: -message.time.timestamp())
        for sentence in statements_in(message)
        if 2 * len(asked.intersection(terms(f"{message.name or ''} {sentence.text}"))) > len(asked)
    ]
    if not fitting:
        return None
    knowledge = Knowledge()  # equal scores go by id, and so to the newest
    knowledge.ingest(
        *(Document(id=f"{n:06}", title=m.name or "", text=m.text) for n, m in enumerate(fitting))
    )
    answer = Corpus(knowledge.snapshot(), lexicon).read(question).answer
    if not answer.answered:
        return None
    message = fitting[int(answer.evidence[0].source)]
    return replace(answer, evidence=(evidence_of(message),)), message
