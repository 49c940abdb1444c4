"""Filters before it searches: lists the documents that a question picks, or answers from them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.call import NotMine
from lmm_agent.core.request import Request, local_time
from lmm_agent.knowledge.answers.topics import has_pronoun, match_request
from lmm_agent.knowledge.facets.columns import Facets, FacetTable, Period
from lmm_agent.knowledge.facets.selection_phrases import MAX_WORDS, Choice, Chooser
from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import without_courtesy
from lmm_agent.language.set_phrases import forms

if TYPE_CHECKING:
    from lmm_agent.knowledge.snapshot import Snapshot
    from lmm_agent.tables.table import Table

Search = Callable[[str, "Snapshot"], Answer | NotMine]

_LAST = "facets"  # in a conversation's state: the last question, and the documents it was put to
_MOST_LISTED = 20
_MOST_COMPARED = 5
_CONFIDENCE = 0.9


class Faceted:
    """One question. If it picks no documents, it goes to ``search`` as it is."""

    def __init__(
        self,
        facets: Callable[[], FacetTable],
        snapshot: Snapshot,
        search: Search,
        request: Request | None,
    ) -> None:
        self._snapshot, self._search = snapshot, search
        self._chooser = Chooser(facets, request.now if request else local_time())
        self._state = request.conversation.state if request and request.conversation else {}

    def answer(self, question: str) -> Answer | NotMine:
        text = " ".join(without_courtesy(question, generic_you=True).split()).rstrip("?.! ")
        last = self._state.pop(_LAST, None)
        for name in ("list", "count"):
            for listed in filter(None, (self._chooser.read(m[1]) for m in _matches(name, text))):
                # "Which tools are there?" may be about what the documents say.
                if not listed.is_definite and isinstance(said := self._whole(question), Answer):
                    return said
                return self._listing(listed, is_count=name == "count")
        for asked, phrase, is_set_off in self._scopes(text, last):
            choice = self._chooser.read(phrase)
            if choice and choice.is_narrowed and (choice.is_definite or _is_determined(phrase)):
                found = self._within(asked, phrase, choice)
                if is_set_off or choice.is_definite or isinstance(found, Answer):
                    self._state[_LAST] = [asked, phrase]
                    return found
                break  # "what is said in the reviews?" may be asked of any document
        return self._whole(question)

    def _whole(self, question: str) -> Answer | NotMine:
        return self._search(question, self._snapshot)

    def _scopes(self, text: str, last: Sequence[str] | None) -> Iterator[tuple[str, str, bool]]:
        """Each way to part the text: a question, its documents, and whether those stand apart."""
        for found in _matches("leading", text):
            yield f"{found['question']}?", found["documents"], True
        for found in _matches("elsewhere", text) if last else ():
            yield (last or [""])[0], found["documents"], True
        words = text.split()
        openers = wordlists.grammar("facets")["words"]["trailing"].split()
        for at in range(max(2, len(words) - MAX_WORDS), len(words) - 1):
            if words[at].lower() in openers:
                rest = words[at + 1 + (words[at + 1] == "to") :]
                yield f"{' '.join(words[:at]).rstrip(',')}?", " ".join(rest), False
        names = ("more", "example", "other")
        if last and (has_pronoun(text) or any(match_request("follow_ups", n, text) for n in names)):
            yield f"{text}?", last[1], True

    def _within(self, question: str, phrase: str, choice: Choice) -> Answer | NotMine:
        summary = f'"{phrase}" is {_counted(len(choice.ids))}'
        step = Step("facets", summary, {"documents": sorted(choice.ids)[:_MOST_LISTED]})
        if not choice.ids:
            return NotMine(f'No document fits "{phrase}".{_undated(choice)}', trace=(step,))
        found = self._from_each(question, choice.ids)
        if isinstance(found, NotMine):
            found = replace(found, reason=f"In {phrase}: {found.reason}{_undated(choice)}")
        return replace(found, trace=(step, *found.trace))

    def _from_each(self, question: str, ids: frozenset[str]) -> Answer | NotMine:
        """The best answer or, if other documents give other values, each under its name."""
        before = dict(self._state)
        best = self._search(question, self._snapshot.within(ids))
        if isinstance(best, NotMine) or len(_sources(best)) != 1:
            return best
        after, answers = dict(self._state), [best]
        while len(answers) <= _MOST_COMPARED and (ids := ids - _sources(answers[-1])):
            self._state.clear()
            self._state.update(before)  # a follow-up builds on the same topic each time
            other = self._search(question, self._snapshot.within(ids))
            if isinstance(other, NotMine) or not other.evidence:
                break
            answers.append(other)
        self._state.update(after)
        return best if all(other.value == best.value for other in answers) else _compared(answers)

    def _listing(self, choice: Choice, *, is_count: bool) -> Answer:
        chosen = [each for each in self._chooser.documents if each.id in choice.ids]
        names = [f"- {'/'.join([*each.folders, _file_name(each.id)])}" for each in chosen]
        if len(names) > _MOST_LISTED:
            names[_MOST_LISTED:] = [f"... and {len(names) - _MOST_LISTED:,} more"]
        head = f"{_counted(len(chosen)).capitalize()}.{_undated(choice)}"
        return Answer(
            answered=True,
            text=head if is_count else "\n".join([head, *names]),
            value=len(chosen) if is_count else [each.id for each in chosen],
            table=None if is_count or not chosen else _table(chosen),
            kind="table",
            confidence=_CONFIDENCE,
            trace=(Step("facets", head),),
        )


def _sources(answer: Answer) -> set[str]:
    return {evidence.source for evidence in answer.evidence}


def _compared(answers: Sequence[Answer]) -> Answer:
    shown = answers[:_MOST_COMPARED]
    lines = [f"{_file_name(each.evidence[0].source)}: {each.text}" for each in shown]
    return replace(
        shown[0],
        text="\n".join(
            [*lines, *(["More documents answer it."] if len(answers) > len(shown) else [])]
        ),
        value=[each.value for each in shown],
        confidence=min(each.confidence for each in shown),
        evidence=tuple(evidence for each in shown for evidence in each.evidence),
    )


def _matches(name: str, text: str) -> Iterator[re.Match[str]]:
    return filter(None, (form.fullmatch(text) for form in forms("facets", "forms", name)))


def _is_determined(phrase: str) -> bool:
    """As "the PDFs" is, which means these. Bare "PDFs" are any at all."""
    return any(_matches("determined", phrase))


def _counted(number: int) -> str:
    return f"{number or 'no'} document{'s' * (number != 1)}"


def _undated(choice: Choice) -> str:
    count = len(choice.undated)
    return f" Left out for want of an exact date: {_counted(count)}." if count else ""


def _file_name(id_: str) -> str:
    return re.split(r"[/\\]", id_)[-1]


def _table(documents: Sequence[Facets]) -> Table:
    from lmm_agent.tables.table import Table

    own = ["document", "folder", "type", "date", "changed"]
    keys = sorted({key for each in documents for key in each.fields} - {*own, ""})[:_MOST_LISTED]
    rows = [
        [
            *(
                each.id,
                "/".join(each.folders),
                each.type,
                _written(each.dated),
                _written(each.changed),
            ),
            *(", ".join(each.fields.get(key, ())) for key in keys),
        ]
        for each in documents
    ]
    return Table([*own, *keys], rows, name="documents")


def _written(period: Period | None) -> str | None:
    """As a day, a month or a year in ISO 8601."""
    if period is None:
        return None
    first, last = (day.isoformat() for day in period)
    return next((first[:n] for n in (10, 7) if first[:n] == last[:n]), first[:4])
