"""What a pronoun or a fragment stands for: a follow-up edits the form of the last question."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from lmm_agent.language.courtesy import without_courtesy
from lmm_agent.language.terms import split_pieces
from lmm_agent.logic import forms as f
from lmm_agent.logic.forms import Form, conjoin, conjuncts, head_of, rewrite, walk
from lmm_agent.semantics.keywords import word_set
from lmm_agent.semantics.noun_phrases import BE, is_literal, narrowed

MAX_THREAD = 12
"""How many questions back a fragment may reach."""

Rivals = Callable[[Form, Form], bool]
"""Whether a new name, value or noun takes the place of an old one, as 2024 does that of 2023."""

_LONGEST_FRAGMENT = 5
_ANYTHING = f.Wh("thing")


def thread(question: str, asked: Sequence[str]) -> tuple[str, ...]:
    """The last of the ``asked`` questions, back to one that needs no other, if ``question`` may."""
    earlier: list[str] = []
    for before in reversed(asked[-MAX_THREAD:]):
        words = _words(earlier[-1] if earlier else question)
        has_cue = _continues(words) or not word_set("anaphors").isdisjoint(words)
        if len(words) > _LONGEST_FRAGMENT and not has_cue:
            break
        earlier.append(before)
    return tuple(reversed(earlier))


def loose_pronoun(form: Form) -> f.Pronoun | None:
    """A pronoun that no phrase of its own sentence can stand for."""
    parts = list(walk(form))
    if (
        isinstance(form, f.Aggregate)
        and head_of(form) == _ANYTHING
        and any(getattr(p, "text", "") == "left" for p in parts)
    ):
        return f.Pronoun("them")  # "how many are left"
    pronouns = [p for p in parts if isinstance(p, f.Pronoun) and p.text in word_set("anaphors")]
    if not pronouns or any(isinstance(part, f.Quantified | f.Superlative) for part in parts):
        return None
    head, is_named = head_of(form), any(isinstance(p, f.Entity | f.Value) for p in parts)
    if head is pronouns[0] or (head == _ANYTHING and isinstance(form, f.And)):
        return pronouns[0]
    if head == f.Wh("person") and any(isinstance(p, f.Of) and p.owner in pronouns for p in parts):
        return None  # "who has not paid their fee"
    # "Teams and their points" names its own rows. "Which team is he in" does not.
    is_listed = isinstance(head, f.Several) or sum(isinstance(p, f.Noun) for p in parts) > 2
    return None if is_listed or is_named else pronouns[0]


def is_dependent(text: str, form: Form) -> bool:
    """Whether a follow-up has no subject of its own: "break that down by city", "and in May?"."""
    words = _words(text)
    is_asked = not word_set("question_words").isdisjoint(words[:3]) and words[1:2] != ["about"]
    is_opened = _continues(words) or words[0] in ("by", "per")
    return is_opened and head_of(form) == _ANYTHING and not is_asked


def regroups(text: str) -> bool:
    """Whether it can only be about an earlier answer: "show that by city", "break it down by"."""
    words = _words(text)
    return "by" in words[2:4] and words[1] in ("that", "this", "it")


def is_follow_up(text: str, form: Form) -> bool:
    """Whether a question cannot stand alone: it says so, or has no head, or a loose pronoun."""
    words, head = _words(text), head_of(form)
    if loose_pronoun(form) or _asks_for_rows(words, form):
        return True
    is_asked = not word_set("question_words").isdisjoint(words[:2]) and words[1:2] != ["about"]
    is_whole = is_asked and any(isinstance(part, f.Entity | f.Value) for part in walk(form))
    if _continues(words):
        return not is_whole
    is_bare = head == _ANYTHING and not is_asked and not isinstance(form, f.Aggregate)
    return is_bare or (
        isinstance(head, f.Superlative | f.Aggregate) and len(words) < 4 and not is_asked
    )


def amend(previous: Form, text: str, fragment: Form, are_rivals: Rivals) -> Form:
    """The whole question that a follow-up stands for."""
    head, *modifiers = conjuncts(fragment)
    pronoun, words = loose_pronoun(fragment), _words(text)
    if _asks_for_rows(words, fragment):
        return conjoin(f.Wh("everything"), f.Join(f.Relation(), subject_of(previous)))
    is_anew = words[0] in word_set("auxiliaries") or (words[0] == "which" and head is pronoun)
    if pronoun and (is_anew or not (head is pronoun or _is_headless(head, modifiers))):
        subject = subject_of(previous)
        if words[0] in word_set("auxiliaries") and head in (pronoun, _ANYTHING):
            said = (
                m.object if isinstance(m, f.Join) and m.object and pronoun in walk(m) else m
                for m in modifiers
            )
            rest = [part for m in said for part in conjuncts(m) if part != pronoun]
            return conjoin(_ANYTHING, f.Join(f.Relation(), subject), *rest)
        if pronoun not in walk(fragment):
            return narrowed(fragment, f.Join(f.Relation(), subject))
        return rewrite(fragment, lambda part: subject if part == pronoun else None)
    if (
        isinstance(head, f.Superlative)
        and head.of is not None
        and not isinstance(head_of(head), f.Noun)
    ):
        head = replace(head, of=None)
    for piece in (head, *modifiers):
        previous = _edited(previous, piece, are_rivals)
    return previous


def subject_of(form: Form) -> Form:
    """The things that a question was about: "sloops" for "the mean length of sloops"."""
    head, *modifiers = conjuncts(form)
    if isinstance(head, f.Aggregate | f.Apply):
        inner = subject_of(head.of) if head.of else _ANYTHING
        return conjoin(inner, *(m for m in modifiers if not isinstance(m, f.Adverb)))
    if isinstance(head, f.Of) and not isinstance(head.owner, f.Pronoun):
        return conjoin(head.owner, *modifiers)
    kept = [m for m in modifiers if not (_is_grouping(m) or isinstance(m, f.Adverb))]
    return conjoin(head, *kept)


def _asks_for_rows(words: Sequence[str], form: Form) -> bool:
    """ "Show all the rows", with room for no other subject."""
    is_said = any(isinstance(part, f.Adverb) and part.kind == "rows" for part in walk(form))
    return is_said and (len(words) <= 3 or head_of(form) == _ANYTHING)


def _is_headless(head: Form, modifiers: Sequence[Form]) -> bool:
    return head == _ANYTHING and any(isinstance(m, f.Adverb) or _is_grouping(m) for m in modifiers)


def _is_grouping(form: Form) -> bool:
    each = form.object if isinstance(form, f.Join) else form
    return isinstance(each, f.Quantified) and each.quantity == "each"


def _edited(form: Form, piece: Form, are_rivals: Rivals) -> Form:
    """The form with one piece of a fragment in place of its like, or else added."""
    if piece == _ANYTHING or isinstance(piece, f.Pronoun):
        return form
    if isinstance(piece, f.Adverb | f.Order):
        return conjoin(*(part for part in conjuncts(form) if type(part) is not f.Order), piece)
    if isinstance(piece, f.Aggregate | f.Superlative) and piece.of is None:
        return _with_figure(form, piece)
    if _is_grouping(piece):
        return _swapped(form, _is_grouping, piece) or narrowed(form, piece)
    new = next((part for part in walk(piece) if is_literal(part)), None)
    if new is not None and not isinstance(piece, f.Noun | f.Aggregate | f.Superlative | f.Of):
        swapped = _swapped(form, lambda old: is_literal(old) and are_rivals(old, new), new)
        return swapped or _within(
            form, piece if not isinstance(piece, f.And) else f.Join(f.Relation(), piece)
        )
    if isinstance(piece, f.Noun):
        swapped = _swapped(
            form, lambda old: isinstance(old, f.Noun) and are_rivals(old, piece), piece
        )
        return swapped or f.Of(piece, subject_of(form))
    if isinstance(piece, f.Join | f.Not):
        return _within(form, piece)
    return narrowed(piece, f.Join(f.Relation(), subject_of(form)))


def _within(form: Form, modifier: Form) -> Form:
    head, *rest = conjuncts(form)
    return conjoin(narrowed(head, modifier), *rest)


def _with_figure(form: Form, figure: f.Aggregate | f.Superlative) -> Form:
    """ "And the median?", "and the lowest?", "only the top 3"."""
    old = next((part for part in walk(form) if isinstance(part, f.Superlative)), None)
    if isinstance(figure, f.Superlative) and old:
        sense = figure if figure.sense == "scale" else old
        new: Form = replace(figure, of=old.of, by=old.by, scale=sense.scale, sense=sense.sense)
        return rewrite(form, lambda part: new if part is old else None)
    if isinstance(figure, f.Superlative) and figure.count > 1:
        return conjoin(form, f.Join(BE, figure))
    head, *rest = conjuncts(form)
    return conjoin(
        replace(figure, of=head.of if isinstance(head, f.Aggregate | f.Superlative) else head),
        *rest,
    )


def _swapped(form: Form, is_old: Callable[[Form], bool], new: Form) -> Form | None:
    old = next((part for part in walk(form) if is_old(part)), None)
    return None if old is None else rewrite(form, lambda part: new if part is old else None)


def _words(text: str) -> list[str]:
    return [token.word for token in split_pieces(without_courtesy(text))] or [""]


def _continues(words: Sequence[str]) -> bool:
    spelt = f" {' '.join(words)} "
    is_opened = any(spelt.startswith(f" {cue} ") for cue in word_set("continuing"))
    return is_opened or any(f" {cue} " in spelt for cue in word_set("referring"))
