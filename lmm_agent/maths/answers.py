"""Hands a request to the part that can work it out, and makes an ``Answer`` of the result."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from functools import partial
from importlib import import_module

from lmm_agent.core.answer import Answer, Step
from lmm_agent.language import wordlists
from lmm_agent.maths import arithmetic, calendar
from lmm_agent.maths.budget import within_budget
from lmm_agent.maths.evaluation import needs_sympy, with_conventions
from lmm_agent.maths.limits import MathsError
from lmm_agent.maths.meaning import SYMBOLIC
from lmm_agent.maths.node import Node, Solution
from lmm_agent.maths.parsing import read


def answer(text: str, now: datetime) -> Answer | None:
    """The result or a refusal, or ``None`` if ``text`` does not ask for a calculation."""
    trace: tuple[Step, ...] = ()
    try:
        if (request := read(text, now)) is None:
            return None
        request, notes = with_conventions(request)
        trace = (Step("parse", f"Read as {request}", {"operation": request.op}),)
        result = _work_out(request, now)
    except MathsError as error:
        return Answer.refusal(str(error), trace=trace)
    said = "; ".join(wordlists.grammar("maths")["notes"][note] for note in notes + result.notes)
    text = f"{result.text} ({said})" if said else result.text
    return Answer(
        answered=True, text=text, value=result.value, kind="maths", confidence=1.0, trace=trace
    )


def _work_out(request: Node, now: datetime) -> Solution:
    if request.op in calendar.OPERATIONS:
        return calendar.reckon(request, now)
    if request.op in SYMBOLIC:
        module = import_module(f"lmm_agent.maths.{SYMBOLIC[request.op]}")
        rule: Callable[[Node], Solution] = module.RULES[request.op]
        return within_budget(lambda: rule(request))
    if request.op == "measure":
        from lmm_agent.language.unit_registry import registry
        from lmm_agent.maths.measures import measure

        work = partial(measure, *request.args)
        registry()  # building it is no part of the calculation's work
        return within_budget(work) if needs_sympy(request) else work()
    if needs_sympy(request):
        return within_budget(lambda: _calculate(request))
    return _calculate(request)


def _calculate(request: Node) -> Solution:
    if request.op == "convert":
        from lmm_agent.maths.conversion import convert

        return convert(*request.args)
    rule = arithmetic.RULES.get(request.op)
    return rule(*request.args) if rule else arithmetic.calculate(request)
