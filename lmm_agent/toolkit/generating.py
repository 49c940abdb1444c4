"""What an agent's ``generate`` does: write from quotes and findings, or else make text up.

This is not offered as a tool, so ``ask`` can never return made-up text.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING

from anyio import to_thread
from anyio.lowlevel import checkpoint

from lmm_agent.core.request import local_time
from lmm_agent.generation.generated import Generated, Sentence
from lmm_agent.generation.orders import Brief, Length, read_order
from lmm_agent.generation.paragraphs import Claim, compose, enough
from lmm_agent.generation.predictor import TextPredictor, check_length, check_prompt
from lmm_agent.generation.topics import topics_of
from lmm_agent.generation.trajectory import tone_and_rhythm
from lmm_agent.toolkit.web import cited, index_of, snippets_if_reachable

if TYPE_CHECKING:
    from lmm_agent.knowledge.base import Knowledge
    from lmm_agent.knowledge.snapshot import Snapshot
    from lmm_agent.lexicon import Lexicon
    from lmm_agent.thinking.loop import ThinkLoop


@dataclass(frozen=True, slots=True)
class Writer:
    """Writes from an agent's knowledge. ``predictor`` gives the trajectories, and makes text up."""

    knowledge: Knowledge
    think_loop: ThinkLoop
    lexicon: Lexicon
    predictor: TextPredictor
    _: KW_ONLY
    web: bool = False

    async def write(self, prompt: str, length: int | None = None) -> Generated:
        """From the tables and documents, else from the web if allowed, else made up."""
        check_prompt(prompt)
        order = read_order(prompt)
        if length is not None:
            check_length(length)
            order = replace(order, length=Length(length, "characters"))
        await checkpoint()
        if not order.is_invention and (text := await self._from_sources(prompt, order)):
            return text
        predict = self.predictor.predict
        prediction = predict(prompt) if length is None else predict(prompt, length=length)
        return Generated(str(prediction), prediction=prediction)

    async def _from_sources(self, prompt: str, order: Brief) -> Generated | None:
        quotes = self._quotes(prompt, order, await self.knowledge.snapshot_async())
        is_settled = bool(quotes) and order.length is None and not order.is_question
        has_tables = self.knowledge.has_tables()
        findings = await self._findings(order) if has_tables and not is_settled else []
        if findings or quotes:
            return self._paragraph(prompt, order, findings, quotes)
        snippets = await snippets_if_reachable(prompt) if self.web and order.subject else []
        if snippets and (quotes := self._quotes(prompt, order, index_of(snippets))):
            quotes = [replace(q, evidence=q.evidence and cited(q.evidence)) for q in quotes]
            return self._paragraph(prompt, order, [], quotes, kind="web")
        return None

    async def _findings(self, order: Brief) -> list[Claim]:
        from lmm_agent.toolkit.reporting.findings import answer_to, findings_on

        asked = order.subject, self.knowledge.catalogue(), self.lexicon, local_time().date()

        def find() -> list[Claim]:
            if order.is_question:
                return answer_to(*asked)
            if not order.subject and order.length is None:
                return []
            return enough(findings_on(*asked), order.length or Length())

        return await to_thread.run_sync(find, abandon_on_cancel=True)

    def _quotes(self, prompt: str, order: Brief, snapshot: Snapshot) -> list[Claim]:
        """Sentences for a paragraph. Failing that, the one that answers or is on the topics."""
        if not len(snapshot):
            return []
        from lmm_agent.knowledge.answers.extraction import Corpus
        from lmm_agent.knowledge.answers.overviews import sentence
        from lmm_agent.toolkit.reporting.quotes import openings, quotes_on

        corpus = Corpus(snapshot, self.lexicon, steering=self.think_loop.steer)
        if order.length and not order.subject:
            return openings(self.knowledge.document_ids(), corpus, order.length)
        if order.length and not order.is_question:
            return quotes_on(order.subject, corpus, order.length)
        reading = corpus.read(prompt)
        if not reading.answer.answered and not order.is_question:
            reading = corpus.read(", ".join(topics_of(prompt)))
        if not (reading.answer.answered and reading.case):
            return []
        text, evidence = sentence(reading.case.best)
        return [Claim((text,), evidence)]

    def _paragraph(
        self,
        prompt: str,
        order: Brief,
        findings: Sequence[Claim],
        quotes: Sequence[Claim],
        kind: str = "",
    ) -> Generated:
        length = Length(1) if order.is_question else order.length or Length()
        targets = zip(*tone_and_rhythm(self.predictor.seed(prompt)), strict=True)
        sentences = compose(findings, quotes, length, targets)
        written = sum(length.of(sentence.text) for sentence in sentences)
        is_short = order.length is not None and written < length.amount
        text = " ".join(sentence.text for sentence in sentences)
        return Generated(text, kind or _kind(sentences), sentences, is_short=is_short)


def _kind(sentences: Sequence[Sentence]) -> str:
    kinds = {"document" if sentence.evidence else "table" for sentence in sentences}
    return kinds.pop() if len(kinds) == 1 else "mixed"
