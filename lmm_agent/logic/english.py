"""Prints forms and acts in English. Brackets show what belongs to what."""

from __future__ import annotations

from functools import singledispatch

from lmm_agent.logic import acts
from lmm_agent.logic import forms as f

_OPERATORS = {
    "eq": "the same as",
    "ne": "other than",
    "lt": "less than",
    "le": "at most",
    "gt": "more than",
    "ge": "at least",
    "between": "between",
    "contains": "containing",
    "starts": "starting with",
    "ends": "ending with",
}
_QUESTION_WORDS = {"thing": "what", "person": "who", "time": "when", "place": "where"}


@singledispatch
def english(form: f.Form | acts.Act) -> str:
    """One wording for each meaning: "the salary of (the manager of Ann)"."""
    return str(getattr(form, "text", ""))


def _inner(form: f.Form | None) -> str:
    """In brackets, if words after it could be taken for a part of it."""
    if form is None:
        return ""
    is_open = isinstance(form, f.And | f.Or | f.Several | f.Of | f.Holds | f.Rule)
    return f"({english(form)})" if is_open else english(form)


def _words(*words: str) -> str:
    return " ".join(filter(None, words))


@english.register
def _unknown(form: f.Wh) -> str:
    return form.scale.text if form.scale else _QUESTION_WORDS.get(form.kind, form.kind)


@english.register
def _join(form: f.Join) -> str:
    relation, other = form.relation, _inner(form.object)
    if relation.is_inverse and other:
        return _words("that", other, relation.verb, relation.preposition)
    return _words("is" * relation.is_inverse, relation.verb, relation.preposition, other)


@english.register
def _of(form: f.Of) -> str:
    return f"the {_inner(form.attribute)} of {_inner(form.owner)}"


@english.register
def _joined(form: f.And | f.Or | f.Several) -> str:
    is_narrowed = isinstance(form, f.And) and not isinstance(form.parts[0], f.Holds)
    between = ", " if is_narrowed else " or " if isinstance(form, f.Or) else " and "
    return between.join(english(p) if isinstance(p, f.Holds) else _inner(p) for p in form.parts)


@english.register
def _not(form: f.Not) -> str:
    return f"not {_inner(form.part)}"


@english.register
def _compare(form: f.Compare) -> str:
    scale = f"in {form.scale.more[0]}" if form.scale and form.sense == "scale" else ""
    return _words(_OPERATORS[form.operator], _inner(form.standard), scale)


@english.register
def _quantified(form: f.Quantified) -> str:
    quantity = form.quantity if isinstance(form.quantity, str) else _inner(form.quantity)
    return f"{quantity} {_inner(form.of)}"


@english.register
def _function(form: f.Aggregate | f.Apply) -> str:
    return _words("the", form.function, "of" if form.of else "", _inner(form.of))


@english.register
def _superlative(form: f.Superlative) -> str:
    is_scaled = form.scale and form.sense == "scale"
    key = _inner(form.by) or (form.scale.more[0] if form.scale and is_scaled else form.sense)
    return _words(
        "the top" if form.is_greatest else "the bottom",
        str(form.count) if form.count > 1 else "",
        f"after {form.offset}" if form.offset else "",
        _inner(form.of),
        key and f"by {key}",
    )


@english.register
def _order(form: f.Order) -> str:
    key = _inner(form.by) or (form.scale.more[0] if form.scale else "")
    return _words("sorted", key and f"by {key}", "descending" if form.is_descending else "")


@english.register
def _holds(form: f.Holds) -> str:
    is_verbal = any(isinstance(part, f.Join) for part in f.walk(form.predicate))
    return _words(_inner(form.subject), "" if is_verbal else "is", _inner(form.predicate))


@english.register
def _rule(form: f.Rule) -> str:
    condition, conclusion = english(form.condition), english(form.conclusion)
    if form.kind == "otherwise":
        return f"otherwise {conclusion}"
    if form.kind in ("iff", "except", "even if"):
        return f"{conclusion} {form.kind} {condition}"
    return f"if {condition} then {conclusion}"


@english.register
def _event(form: f.Event) -> str:
    return " ".join(map(_inner, form.parts))


@english.register
def _modal(form: f.Modal) -> str:
    return f"{form.kind} {_inner(form.part)}"


@english.register
def _said(act: acts.Ask | acts.Tell) -> str:
    return english(act.form) + ("?" if isinstance(act, acts.Ask) else ".")


@english.register
def _do(act: acts.Do) -> str:
    roles = (_words(preposition, _inner(form)) for preposition, form in act.roles)
    return _words("do not" if act.is_forbidden else "", act.verb, *roles) + "!"


@english.register
def _define(act: acts.Define) -> str:
    return f'"{act.phrase}" means {english(act.form)}.'


@english.register
def _if(act: acts.If) -> str:
    return f"if {english(act.condition)} then {english(act.act)}"
