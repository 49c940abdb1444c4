"""What an agent's ``generate`` does: quote a sentence that fits, or else make text up.

This is not offered as a tool, so ``ask`` can never return made-up text.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from anyio.lowlevel import checkpoint

from lmm_agent.core.answer import Answer, Evidence
from lmm_agent.generation.predictor import Prediction, TextPredictor, check_prompt
from lmm_agent.generation.topics import topics_of
from lmm_agent.language import wordlists
from lmm_agent.language.questions import question_terms
from lmm_agent.language.terms import tokenize
from lmm_agent.toolkit.web import cited, index_of, snippets_if_reachable

if TYPE_CHECKING:
    from lmm_agent.knowledge.base import Knowledge
    from lmm_agent.knowledge.snapshot import Snapshot
    from lmm_agent.thinking.loop import ThinkLoop


@dataclass(frozen=True, slots=True)
class Generated:
    """A text and its origin. A quote has ``evidence``, and made-up text its ``prediction``."""

    text: str
    kind: Literal["document", "web", "prediction"]
    evidence: tuple[Evidence, ...] = ()
    prediction: Prediction | None = None


async def generate(
    prompt: str, knowledge: Knowledge, think_loop: ThinkLoop, *, behavior: str, web: bool
) -> Generated:
    """From the documents, else from the web if allowed and reachable, else made up."""
    check_prompt(prompt)
    await checkpoint()
    if found := _fitting(prompt, await knowledge.snapshot_async(), think_loop):
        return Generated(found.text, "document", found.evidence)
    snippets = await snippets_if_reachable(prompt) if web else []
    if snippets and (found := _fitting(prompt, index_of(snippets), think_loop)):
        return Generated(found.text, "web", tuple(map(cited, found.evidence)))
    prediction = TextPredictor(behavior=behavior).predict(prompt)
    return Generated(prediction.continuation, "prediction", prediction=prediction)


def _fitting(prompt: str, snapshot: Snapshot, think_loop: ThinkLoop) -> Answer | None:
    """The answer to a question. Any other prompt may settle for a sentence on its topics."""
    if not len(snapshot) or _asks_for_invention(prompt):
        return None
    from lmm_agent.knowledge.answers.overviews import quoted, sentence
    from lmm_agent.knowledge.answers.reading import Corpus

    corpus = Corpus(snapshot, steering=think_loop.steer)
    reading = corpus.read(prompt)
    if not reading.answer.answered and not _is_question(prompt):
        reading = corpus.read(", ".join(topics_of(prompt)))
    return (
        quoted([sentence(reading.case.best)]) if reading.answer.answered and reading.case else None
    )


def _asks_for_invention(prompt: str) -> bool:
    """True of "write a poem about the sea", and not of "who wrote the poem?" or "the poem"."""
    asking = wordlists.function_words(word_class="interrogatives")
    is_ordered = False
    for token in tokenize(prompt):
        if token.word in asking or token.word == "the":
            break
        if is_ordered and token.term in question_terms("inventions"):
            return True
        is_ordered |= token.word in wordlists.grammar("questions")["commissions"].split()
    return False


def _is_question(prompt: str) -> bool:
    asking = wordlists.function_words(word_class="interrogatives")
    return "?" in prompt or any(token.word in asking for token in tokenize(prompt))
