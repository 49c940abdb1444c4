"""Fragments that amend the last question: "and for Chinstrap?", "what about the median?"."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import without_courtesy
from lmm_agent.language.wordlists import phrases
from lmm_agent.tables.engine.workflow import Aggregate
from lmm_agent.tables.english.meanings import Figure, Filter, Grouping, Mention, Ranking
from lmm_agent.tables.english.parsing import Parse
from lmm_agent.tables.english.sketch import Sketch
from lmm_agent.tables.english.words import Word, gap_words, split

MAX_THREAD = 12
"""How many questions back a fragment may reach."""

_LONGEST_FRAGMENT = 5
_FUNCTIONS = ("mean", "median", "sum")


def thread(question: str, asked: Sequence[str]) -> tuple[str, ...]:
    """The last of the ``asked`` questions, back to one that needs no other, if ``question`` may."""
    earlier: list[str] = []
    for before in reversed(asked[-MAX_THREAD:]):
        words = split(without_courtesy(earlier[-1] if earlier else question))
        has_cue = _opens(words) or _has(words, "anywhere", "pronouns", "things")
        if len(words) > _LONGEST_FRAGMENT and not has_cue:
            break
        earlier.append(before)
    return tuple(reversed(earlier))


def _opens(words: Sequence[Word]) -> bool:
    return any(_spelt(words).startswith(f" {cue} ") for cue in _cues("opening"))


def _has(words: Sequence[Word], *kinds: str) -> bool:
    return any(f" {cue} " in _spelt(words) for kind in kinds for cue in _cues(kind))


def has_loose_pronoun(parse: Parse, found: Sketch) -> bool:
    """Whether "she" or "it" stands for rows that the question itself does not name."""
    is_open = not (found.filters or found.tests or found.rankings or found.groupings)
    is_open |= "whether" in found.marks and _has(parse.words[1:2], "things")  # "is it a shrub?"
    cues = {*_cues("pronouns"), *(_cues("things") if is_open else ())}
    at = next((at for at, word in enumerate(parse.words) if word.word in cues), None)
    if at is None:
        return False
    # "Teams and how many points they have" names its rows. "Which team is he in" does not.
    is_apart = parse.words[at].word in gap_words("articles") or any(
        word.word in ("and", ",", "?") for word in parse.words[1:at]
    )
    return not any(_names_rows(p.meaning, is_apart) for p in parse.phrases if p.end <= at)


def _names_rows(meaning: object, is_apart: bool) -> bool:
    noun = meaning.mention if isinstance(meaning, Figure) else meaning
    if isinstance(noun, Mention):
        return bool(noun.text) and not noun.is_amount and (is_apart or not noun.facets)
    return isinstance(meaning, Filter | Ranking | Grouping)


def _spelt(words: Sequence[Word]) -> str:
    return f" {' '.join(word.word for word in words)} "


def _cues(where: str) -> list[str]:
    return phrases(wordlists.table("table_words")["follow_ups"][where])


def is_follow_up(parse: Parse, found: Sketch) -> bool:
    """Whether the question cannot stand alone: it says so, or it is only a filter or a grouping."""
    if _has(parse.words, "anywhere") or has_loose_pronoun(parse, found):
        return True
    if _opens(parse.words):
        return not (found.asks and found.filters and found.marks & {"ask", "who"})
    is_bare = not (found.asks or found.context or found.rankings or found.marks or parse.unused())
    return is_bare and bool(found.filters or found.groupings or found.orderings)


def amend(previous: Sketch, fragment: Sketch, *, is_of_rows: bool) -> Sketch:
    """The last question, with each part that the fragment has in place of its own.

    A fragment ``is_of_rows`` if it asks something new about the rows of the last answer.
    """
    amended = previous.copy()
    if is_of_rows:
        amended.rankings = [_as_before(ranking, previous) for ranking in amended.rankings]
    if is_of_rows and "whether" in fragment.marks and len(fragment.filters) == 1:
        asked = Mention((fragment.filters[0].facet,), fragment.filters[0].text)
        return replace(amended, asks=[asked, *fragment.asks], context=[], marks=set())
    changed = {facet for chosen in fragment.filters for facet, _ in chosen.options}
    changed |= {f for grouping in fragment.groupings for m in grouping.mentions for f in m.facets}
    amended.filters = [f for f in previous.filters if f.facet not in changed] + fragment.filters
    amended.groupings = fragment.groupings or previous.groupings
    amended.orderings = fragment.orderings or previous.orderings
    amended.tests = fragment.tests or previous.tests
    is_asked_anew = bool(fragment.asks) and (is_of_rows or bool(fragment.marks & {"ask", "who"}))
    if fragment.figures or is_asked_anew or (is_of_rows and "amount" in fragment.marks):
        amended.asks, amended.context, amended.marks = [*fragment.asks], fragment.context, set()
    elif columns := [noun for noun in (*fragment.columns, *fragment.context) if noun.facets]:
        _change_column(amended, columns[0])
    elif fragment.marks & {"who", "when", "where"}:
        amended.asks, amended.marks = [], set()
    elif is_of_rows and fragment.marks - {"which"} == {"ask"}:  # "which ones?"
        amended.asks, amended.marks = [Mention()], set()
    _change_function(amended, fragment)
    amended.marks |= fragment.marks.difference(_FUNCTIONS)
    return amended


def _as_before(ranking: Ranking, previous: Sketch) -> Ranking:
    """The same rows or groups stay on top, whichever of their columns is asked for next."""
    kinds = (noun for noun in previous.columns if not noun.is_amount)
    subject = ranking.subject or next(kinds, None)
    is_of_row = (
        ranking.key is not None and not (subject and subject.facets) and "who" not in previous.marks
    )
    return replace(
        ranking, asked=False, subject=subject, sense="row" if is_of_row else ranking.sense
    )


def _change_column(amended: Sketch, column: Mention) -> None:
    """ "And flipper length?" keeps the figure or the superlative, and changes what it is of."""
    scale = column.facets[0].scale if column.is_amount else None
    if scale and amended.rankings and amended.rankings[0].named:
        ranking = amended.rankings[0]
        key = replace(ranking.key, field=scale) if isinstance(ranking.key, Aggregate) else scale
        amended.rankings = [replace(ranking, key=key, named=column)]
    elif scale and amended.figures and amended.figures[0].mention.is_amount:
        amended.asks = [amended.figures[0].of(column)]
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
