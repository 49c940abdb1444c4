"""Stops sympy after a set amount of work.

The size of a formula does not tell whether its integral takes a millisecond or an hour, and a
thread cannot be stopped from outside. So the calling thread's function calls are counted, by the
hook that debuggers use, and the hook raises when the count runs out.
"""

from __future__ import annotations

import inspect
import sys
import threading
from collections.abc import Callable
from fractions import Fraction
from types import FrameType
from typing import Any, TypeVar

from lmm_agent.maths.evaluation import check_power
from lmm_agent.maths.limits import MAX_WORK, MathsError

_T = TypeVar("_T")

# One call in these may loop over every pair of a polynomial's terms, so their lines count too.
_LOOPING_FILES = ("densearith.py", "densetools.py", "galoistools.py")

_lock = threading.Lock()  # mpmath, under sympy, keeps its precision in a global


class _Stop(BaseException):
    """Not an ``Exception``, which sympy would catch in places and carry on."""


def within_budget(work: Callable[[], _T]) -> _T:
    """The result of ``work``. Raises ``MathsError`` if that takes too much, or sympy gives up."""
    import sympy

    powers = (sympy.Integer._eval_power.__code__, sympy.Rational._eval_power.__code__)
    left = MAX_WORK

    def count_line(frame: FrameType, event: str, arg: Any) -> Any:
        nonlocal left
        left -= 1
        return count_line

    def count(frame: FrameType, event: str, arg: Any) -> Any:
        nonlocal left
        left -= 1
        code = frame.f_code
        if code is powers[0] or code is powers[1]:
            _check_power(*(frame.f_locals[name] for name in code.co_varnames[:2]))
        elif left < 0 and _can_stop(frame):
            raise _Stop("That takes more work than the limit allows. Try a simpler form of it.")
        return count_line if code.co_filename.endswith(_LOOPING_FILES) else None

    with _lock:
        before = sys.gettrace()
        sys.settrace(count)
        try:
            return work()
        except _Stop as stop:
            raise MathsError(str(stop)) from None
        except MathsError:
            raise
        except Exception as error:  # sympy has no one error for this: "x < i" is a TypeError
            raise MathsError("There is no method here that can work that out.") from error
        finally:
            sys.settrace(before)


def _check_power(base: Any, exponent: Any) -> None:
    """A power is one call however long it runs, and sympy makes its own: 2^x at x = 10^100."""
    if exponent.is_Rational:
        try:
            check_power(Fraction(base.p, base.q), Fraction(exponent.p, exponent.q))
        except MathsError as error:
            raise _Stop(str(error)) from None


def _can_stop(frame: FrameType) -> bool:
    """Not while a generator is closed, where the error is lost, nor halfway through an import."""
    if frame.f_code.co_flags & inspect.CO_GENERATOR:
        return False
    caller: FrameType | None = frame
    while caller and caller.f_code is not within_budget.__code__:
        if caller.f_code.co_name in ("<module>", "__del__"):
            return False
        caller = caller.f_back
    return True
