"""Stops sympy after a set amount of work.

The size of a formula does not tell whether its integral takes a millisecond or an hour, and a
thread cannot be stopped from outside. So the calling thread's function calls are counted, by the
hook that debuggers use, and the hook raises when the count runs out. The same hook makes a
long calculation stand aside for those of other threads.
"""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterator
from fractions import Fraction
from types import FrameType
from typing import Any, TypeVar

from lmm_agent.maths.limits import MAX_WORK, MathsError
from lmm_agent.maths.rationals import check_power
from lmm_agent.maths.sympy_lock import SympyLock

_T = TypeVar("_T")

# One call in these may loop over every pair of a polynomial's terms, so their lines count too.
_LOOPING_FILES = ("densearith.py", "densetools.py", "galoistools.py")

# These extend shared tables, of primes and of constants, which nobody may see half done.
_UNSHARED_MODULES = ("mpmath.libmp.", "sympy.ntheory.generate")
_STEPS_BETWEEN_LOOKS = 4  # few, since one step on huge numbers can take a tenth of a second


class OverBudget(BaseException):
    """Not an ``Exception``, which sympy would catch in places and carry on."""


def within_budget(work: Callable[[], _T]) -> _T:
    """The result of ``work``. Raises ``MathsError`` if that takes too much, or sympy gives up."""
    import sympy

    powers = (sympy.Integer._eval_power.__code__, sympy.Rational._eval_power.__code__)
    left = MAX_WORK

    def count_line(frame: FrameType, event: str, arg: Any) -> Any:
        nonlocal left
        left -= 1
        if not left % _STEPS_BETWEEN_LOOKS and turn.is_over() and _can_pause(frame):
            turn.stand_aside()
        return count_line

    def count(frame: FrameType, event: str, arg: Any) -> Any:
        count_line(frame, event, arg)
        code = frame.f_code
        if code is powers[0] or code is powers[1]:
            _check_power(*(frame.f_locals[name] for name in code.co_varnames[:2]))
        elif left < 0 and _can_stop(frame):
            raise OverBudget(
                "That takes more work than the limit allows. Try a simpler form of it."
            )
        return count_line if code.co_filename.endswith(_LOOPING_FILES) else None

    with SympyLock() as turn:
        before = sys.gettrace()
        sys.settrace(count)
        try:
            return work()
        except OverBudget as stop:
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
            raise OverBudget(str(error)) from None


def _can_stop(frame: FrameType) -> bool:
    """Not while a generator is closed, where the error is lost, nor halfway through an import."""
    is_generator = frame.f_code.co_flags & inspect.CO_GENERATOR
    return not (is_generator or any(map(_is_uninterruptible, _callers(frame))))


def _can_pause(frame: FrameType) -> bool:
    """Not in an import either: the next calculation could wait for that module for ever."""
    return not any(
        _is_uninterruptible(caller)
        or caller.f_globals.get("__name__", "").startswith(_UNSHARED_MODULES)
        or "importlib" in caller.f_code.co_filename
        for caller in _callers(frame)
    )


def _is_uninterruptible(frame: FrameType) -> bool:
    return frame.f_code.co_name in ("<module>", "__del__")


def _callers(frame: FrameType | None) -> Iterator[FrameType]:
    while frame and frame.f_code is not within_budget.__code__:
        yield frame
        frame = frame.f_back
