"""Fragments that amend the last question: "and for Chinstrap?", "what about the median?"."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from lmm_agent.language import lexicon
from lmm_agent.tables.engine.workflow import Aggregate
from lmm_agent.tables.english.meanings import Figure, Mention
from lmm_agent.tables.english.parsing import Parse
from lmm_agent.tables.english.sketch import Sketch
from lmm_agent.tables.english.words import Word, phrases, split

MAX_THREAD = 12
"""How many questions back a fragment may reach."""

_LONGEST_FRAGMENT = 5
_FUNCTIONS = ("mean", "median", "sum")


def thread(question: str, asked: Sequence[str]) -> tuple[str, ...]:
    """The last of the ``asked`` questions, back to one that needs no other, if ``question`` may."""
    earlier: list[str] = []
    for before in reversed(asked[-MAX_THREAD:]):
        words = split(earlier[-1] if earlier else question)
        if len(words) > _LONGEST_FRAGMENT and not (_opens(words) or _refers_back(words)):
            break
        earlier.append(before)
    return tuple(reversed(earlier))


def _opens(words: Sequence[Word]) -> bool:
    return any(_spelt(words).startswith(f" {cue} ") for cue in _cues("opening"))


def _refers_back(words: Sequence[Word]) -> bool:
    return any(f" {cue} " in _spelt(words) for cue in _cues("anywhere"))


def _spelt(words: Sequence[Word]) -> str:
    return f" {' '.join(word.word for word in words)} "


def _cues(where: str) -> list[str]:
    return phrases(lexicon.table("table_words")["follow_ups"][where])


def is_follow_up(parse: Parse, found: Sketch) -> bool:
    """Whether the question cannot stand alone: it says so, or it is only a filter or a grouping."""
    if _refers_back(parse.words):
        return True
    if _opens(parse.words):
        return not (found.asks and found.filters and found.marks & {"ask", "who"})
    is_bare = not (found.asks or found.context or found.rankings or found.marks or parse.unused())
    return is_bare and bool(found.filters or found.groupings or found.orderings)


def amend(previous: Sketch, fragment: Sketch) -> Sketch:
    """The last question, with each part that the fragment has in place of its own."""
    amended = previous.copy()
    changed = {facet for chosen in fragment.filters for facet, _ in chosen.options}
    changed |= {f for grouping in fragment.groupings for m in grouping.mentions for f in m.facets}
    amended.filters = [f for f in previous.filters if f.facet not in changed] + fragment.filters
    amended.groupings = fragment.groupings or previous.groupings
    amended.orderings = fragment.orderings or previous.orderings
    amended.tests = fragment.tests or previous.tests
    if fragment.figures or (fragment.asks and fragment.marks & {"ask", "who"}):
        amended.asks, amended.context, amended.marks = [*fragment.asks], fragment.context, set()
    elif columns := [noun for noun in (*fragment.columns, *fragment.context) if noun.facets]:
        _change_column(amended, columns[0])
    elif fragment.marks & {"who", "when", "where"}:
        amended.asks, amended.marks = [], set()
    _change_function(amended, fragment)
    amended.marks |= fragment.marks.difference(_FUNCTIONS)
    return amended


def _change_column(amended: Sketch, column: Mention) -> None:
    """ "And flipper length?" keeps the figure or the superlative, and changes what it is of."""
    scale = column.facets[0].scale if column.is_amount else None
    if scale and amended.rankings and amended.rankings[0].named:
        ranking = amended.rankings[0]
        key = replace(ranking.key, field=scale) if isinstance(ranking.key, Aggregate) else scale
        amended.rankings = [replace(ranking, key=key, named=column)]
    elif scale and amended.figures and amended.figures[0].mention.is_amount:
        old = (m for m in amended.figures[0].measures if isinstance(m, Aggregate))
        amended.asks = [Figure(tuple(replace(m, field=scale) for m in old), column)]
    else:
        amended.asks = [column]


def _change_function(amended: Sketch, fragment: Sketch) -> None:
    """ "And the median?", "and the lowest?"."""
    function = next((name for name in _FUNCTIONS if name in fragment.marks), None)
    if fragment.rankings:
        new = fragment.rankings[0]
        if new.key is None and amended.rankings:
            old = amended.rankings[0]
            amended.rankings = [
                replace(old, descending=new.descending, limit=new.limit or old.limit)
            ]
        elif new.key is None and amended.figures and amended.figures[0].mention.is_amount:
            function = "max" if new.descending else "min"
        else:
            amended.rankings = fragment.rankings
            amended.asks = [*amended.nouns] if not fragment.asks else amended.asks
    if function is not None:
        about = [ask.mention if isinstance(ask, Figure) else ask for ask in amended.asks]
        about += [ranking.named for ranking in amended.rankings if ranking.named]
        if column := next((noun for noun in about if noun.is_amount), None):
            measure = Aggregate(function, column.facet.scale)  # type: ignore[arg-type]
            amended.asks, amended.rankings = [Figure((measure,), column)], []
