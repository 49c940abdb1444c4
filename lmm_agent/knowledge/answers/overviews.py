"""Answers that survey the documents: a summary, the documents that mention a thing, "more"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from lmm_agent.core.answer import Answer
from lmm_agent.knowledge.answers.candidates import CandidateQuote, candidates_in
from lmm_agent.knowledge.answers.case import listing
from lmm_agent.knowledge.answers.confidence import SURE
from lmm_agent.knowledge.answers.excerpts import Excerpt, as_read, excerpt_of, first_sentence
from lmm_agent.knowledge.answers.extent import EXPLANATION_CHARS, Quote
from lmm_agent.knowledge.answers.extraction import Corpus
from lmm_agent.knowledge.answers.segments import PROSE
from lmm_agent.knowledge.answers.topics import Topic
from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.snapshot import Hit, Snapshot
from lmm_agent.knowledge.standing import Standing

MOST_DOCUMENTS = 20
"""This many documents are named as mentioning a thing."""

SUMMARY_CHARS = 1_200

_OPENING_WORDS = 8
_MOST_MENTIONS_READ = 400  # passages
_MOST_PASSAGES = 40  # of a section, when it is summarised or searched for an example


def summary(subject: str, corpus: Corpus) -> Answer:
    """The opening sentences of the section that the subject names, or else the best on it."""
    query = corpus.interpret(subject)
    hits = corpus.snapshot.search(query.search_weights, 30, excluding=[Standing.CONTENTS])
    found = [c for c in candidates_in(query, hits, None) if _covers(c, c.in_context)]
    if not query.topic or not found:
        return corpus.read(subject).answer
    best = max(
        found, key=lambda c: max(c.setting.heading.both, c.setting.title.both) + c.setting.rank / 4
    )
    setting = best.setting
    if max(setting.heading.both, setting.title.both) >= SURE:
        depth = len(setting.passage.headings) if setting.heading.both >= setting.title.both else 0
        excerpts = list(_topic_sentences(setting.passage, depth, corpus.snapshot))
    else:
        firsts = {id(c.setting): c for c in reversed(found) if _is_about(c)}
        excerpts = [sentence(c) for c in reversed(firsts.values())]
    return quoted(_within(excerpts, SUMMARY_CHARS)) if excerpts else corpus.read(subject).answer


def mentions(subject: str, corpus: Corpus) -> Answer:
    """The documents in which one sentence has all the subject's words, each with that sentence."""
    query = corpus.interpret(subject.strip("\"'“”‘’"))
    words = dict.fromkeys((concept.term for concept in query.topic), 1.0)
    hits = corpus.snapshot.search(words, _MOST_MENTIONS_READ, excluding=[Standing.COPY])
    first: dict[str, CandidateQuote] = {}
    for passage, score in hits:
        if passage.source not in first and len(first) <= MOST_DOCUMENTS:
            found = candidates_in(query, [Hit(passage, score)], None)
            if named := [c for c in found if _covers(c, c.in_context)]:
                first[passage.source] = max(named, key=lambda c: c.terms >= words.keys())
    if not first:
        return Answer.refusal(f"No document mentions {listing(query.topic or query.concepts)}.")
    shown = {source: sentence(c) for source, c in islice(first.items(), MOST_DOCUMENTS)}
    lines = [f"{source}: {' '.join(excerpt.text.split())}" for source, excerpt in shown.items()]
    if len(first) > MOST_DOCUMENTS or len(hits) == _MOST_MENTIONS_READ:
        lines.append("(These mention it most. Others may too.)")
    return quoted(list(shown.values()), text="\n".join(lines), value=list(shown))


def more(topic: Topic, snapshot: Snapshot) -> tuple[Answer, Topic]:
    """What follows the last quote in its entry or section."""
    for passage in _section_from(snapshot.passage(topic.source, topic.number), snapshot):
        start = topic.end - passage.start
        rest = [b._replace(start=max(b.start, start)) for b in passage.blocks if b.end > start]
        rest = [b._replace(start=b.end - len(passage.text[b.start : b.end].lstrip())) for b in rest]
        if rest := [b for b in rest if b is rest[0] or b.end - rest[0].start <= EXPLANATION_CHARS]:
            excerpt = excerpt_of(passage, rest)
            return quoted([excerpt]), topic._replace(
                number=passage.number, end=excerpt.evidence.end
            )
    return Answer.refusal("That section says no more."), topic


def example(topic: Topic, corpus: Corpus) -> Answer:
    """Code that follows the last quote in its section or, failing that, in its document."""
    snapshot, last = corpus.snapshot, corpus.snapshot.passage(topic.source, topic.number)
    for passage in _section_from(last, snapshot):
        if excerpt := _code_in(passage, topic.end - passage.start):
            return quoted([excerpt])
    query = corpus.interpret(f"{topic.question} example")
    subject = {concept.term for concept in corpus.interpret(topic.subject).topic}
    found = candidates_in(query, snapshot.search(query.search_weights, 30), None)
    shown = [c for c in found if c.kind is BlockKind.CODE and subject and subject <= c.terms]
    if best := max(
        shown,
        key=lambda c: (c.setting.passage.source == topic.source, c.share(c.in_context)),
        default=None,
    ):
        return quoted([_code_in(best.setting.passage, best.block.block.start) or sentence(best)])
    return Answer.refusal(f'The documents show no example of "{topic.subject or topic.question}".')


def quoted(excerpts: Sequence[Excerpt], *, text: str = "", value: object = None) -> Answer:
    """An answer made of these excerpts. They were picked by their place, so no rival counts."""
    text = text or "\n".join(excerpt.text for excerpt in excerpts)
    evidence = tuple(excerpt.evidence for excerpt in excerpts)
    return Answer(
        answered=True,
        text=text,
        value=value or text,
        kind="document",
        confidence=SURE,
        evidence=evidence,
    )


def _covers(candidate: CandidateQuote, strengths: Sequence[float]) -> bool:
    pairs = zip(candidate.query.concepts, strengths, strict=True)
    return all(found == 1 or concept.is_light for concept, found in pairs)


def _is_about(c: CandidateQuote) -> bool:
    """Whether it is a sentence that opens with the very words of the query."""
    opening = {token.word.removesuffix("s") for token in c.tokens[:_OPENING_WORDS]}
    return c.kind in PROSE and all(
        one.written.lower().removesuffix("s") in opening for one in c.query.topic
    )


def sentence(candidate: CandidateQuote) -> Excerpt:
    """The candidate alone."""
    return Excerpt(as_read([candidate]), Quote([candidate]).evidence())


def _within(excerpts: Sequence[Excerpt], room: int) -> list[Excerpt]:
    kept: list[Excerpt] = []
    for excerpt in excerpts:
        if (room := room - len(excerpt.text)) < 0 and kept:
            break
        kept.append(excerpt)
    return kept


def _topic_sentences(passage: Passage, depth: int, snapshot: Snapshot) -> Iterator[Excerpt]:
    """The first sentence of each paragraph under the passage's outer ``depth`` headings."""
    headings = passage.headings[:depth]
    for _ in range(_MOST_PASSAGES):
        earlier = snapshot.neighbour(passage, -1) if depth else snapshot.passage(passage.source, 0)
        if earlier is None or earlier.headings[:depth] != headings or earlier == passage:
            break
        passage = earlier
    following: Passage | None = passage
    for _ in range(_MOST_PASSAGES):
        if following is None or following.headings[:depth] != headings:
            return
        is_told = following.standing is not Standing.CONTENTS and not following.entries
        for at, block in enumerate(following.blocks if is_told else ()):
            if block.kind is BlockKind.PARAGRAPH and not block.level:
                excerpt = first_sentence(following, at)
                yield from [excerpt] if excerpt.text.rstrip("\"”')").endswith((".", "。")) else ()
        following = snapshot.neighbour(following)


def _section_from(passage: Passage | None, snapshot: Snapshot) -> Iterator[Passage]:
    following = passage
    for _ in range(_MOST_PASSAGES):
        if passage is None or following is None or not following.shares_section(passage):
            return
        yield following
        following = snapshot.neighbour(following)


def _code_in(passage: Passage, start: int) -> Excerpt | None:
    """The first code from ``start`` on, with its caption."""
    for at, block in enumerate(passage.blocks):
        if block.kind is BlockKind.CODE and block.start >= start:
            caption = passage.blocks[max(at - 1, 0)]
            is_captioned = caption.kind in PROSE and caption.start >= start
            is_captioned = is_captioned and caption.end - caption.start <= EXPLANATION_CHARS / 2
            return excerpt_of(passage, passage.blocks[at - is_captioned : at + 1])
    return None
