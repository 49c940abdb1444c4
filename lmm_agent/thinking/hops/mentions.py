"""The names in a question. A title is found whole, whatever words or marks it has."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.query import SearchQuery
from lmm_agent.language.terms import terms
from lmm_agent.thinking.bridges import named_in_goal
from lmm_agent.thinking.hops.entry_sentences import label_of, names_in, unqualified
from lmm_agent.thinking.hops.research import Research, Subject

MARK = re.compile(r"\bXx([a-z])\b", re.IGNORECASE)
"""What stands for a name. To the grammar it is one word, and a name too."""

MOST_NAMES = 12
TITLES_TRIED = 8


@dataclass(frozen=True, slots=True)
class Masked:
    """A question with a ``MARK`` in the place of each of its ``subjects``."""

    text: str
    subjects: tuple[Subject, ...]

    def subject(self, mark: str) -> Subject:
        return self.subjects[ord(mark[-1].lower()) - ord("a")]

    def spelt(self, text: str) -> str:
        """A part of the text, with its names put back."""
        return MARK.sub(lambda mark: self.subject(mark[0]).name, text)


def masked(query: SearchQuery, research: Research) -> Masked | None:
    """None if it has too many names, or a word that looks like a mark."""
    text = query.question.text
    if MARK.search(text):
        return None
    spans: list[tuple[int, int, Passage | None]] = [*_titles(query, research)]
    spans += ((start, end, None) for start, end in names_in(text) if start or " " in text[:end])
    chosen: list[tuple[int, int, Passage | None]] = []
    for start, end, passage in sorted(spans, key=lambda span: span[0] - span[1]):
        if all(end <= other[0] or other[1] <= start for other in chosen):
            chosen.append((start, end, passage))
    if len(chosen) > MOST_NAMES:
        return None
    parts: list[str] = []
    subjects, done = [], 0
    for start, end, passage in sorted(chosen, key=lambda span: span[0]):
        name = text[start:end]
        rivals = {p.source for s, e, p in spans if p and (s, e) == (start, end)}
        if passage and (len(rivals) == 1 or name.casefold() == label_of(passage).casefold()):
            label = label_of(passage)
            subjects.append(Subject(label if "(" in name else unqualified(label), passage))
        else:
            subjects.append(research.subject(name, text))
        parts += text[done:start], f"Xx{chr(ord('a') + len(subjects) - 1)}"
        done = end
    whole = re.sub('["“”]', "", "".join([*parts, text[done:]])).replace("’", "'")
    return Masked(" ".join(whole.split()), tuple(subjects))


def _titles(query: SearchQuery, research: Research) -> Iterator[tuple[int, int, Passage]]:
    """Where the question has the title of an entry: with its qualifier first, and then without."""
    snapshot, text = research.corpus.snapshot, query.question.text
    passages = [hit.passage for hit in snapshot.search(query.search_weights, TITLES_TRIED)]
    for name in named_in_goal(query, snapshot):
        passages += research.filed_under(name.subject)
    entries = [passage for passage in dict.fromkeys(passages) if passage.opens]
    for cut in (str, unqualified):
        for passage in entries:
            label = cut(label_of(passage))
            if not (said := re.findall(r"\w+", label)):
                continue
            ending = re.escape(re.split(r"\w", label)[-1])
            title = r"\W{1,4}".join(map(re.escape, said))
            for found in re.finditer(rf"(?<!\w){title}(?!\w)(?:{ending})?", text, re.IGNORECASE):
                is_marked = found[0][1:] != found[0][1:].lower() or (
                    found.start() and not found[0].islower()
                )
                if is_marked or len(terms(label)) > 1:
                    yield found.start(), found.end(), passage
