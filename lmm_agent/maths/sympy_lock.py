"""Lets calculations in several threads take turns at sympy.

They cannot run freely side by side: mpmath keeps its precision in a global, and some tables grow
in several steps. So one runs at a time, and a long one stands aside for those that wait.
"""

from __future__ import annotations

import os
import threading
import time
from collections import deque

_SLICE_SECONDS = 0.02  # decides who runs when, and never a result

_queue: deque[SympyLock] = deque()  # the first one is running
_moved = threading.Condition()


def _forget_other_threads() -> None:
    global _moved
    _queue.clear()
    _moved = threading.Condition()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_other_threads)


class SympyLock:
    """One calculation's place in the queue. Its ``with`` block begins when it comes first."""

    def __enter__(self) -> SympyLock:
        from mpmath import mp

        try:
            self._wait()
        except BaseException:
            self._leave()
            raise
        self._usual_precision = mp.prec
        return self

    def __exit__(self, *exc_info: object) -> None:
        from mpmath import mp

        if _queue and _queue[0] is self:
            mp.prec = self._usual_precision  # a calculation that was stopped may have raised it
        self._leave()

    def is_over(self) -> bool:
        """Whether another calculation waits, and this one has had its share."""
        return len(_queue) > 1 and time.monotonic() > self._end

    def stand_aside(self) -> None:
        """Go to the back of the queue, and return at the next turn with the same precision."""
        from mpmath import mp

        own, mp.prec = mp.prec, self._usual_precision
        self._leave()
        self._wait()
        mp.prec = own

    def _wait(self) -> None:
        with _moved:
            _queue.append(self)
            _moved.wait_for(lambda: _queue[0] is self)
        self._end = time.monotonic() + _SLICE_SECONDS

    def _leave(self) -> None:
        with _moved:
            if self in _queue:
                _queue.remove(self)
            _moved.notify_all()
