"""What the maths tool costs a request, beside sympy's own parser on the same sums.

Run with ``python benchmarks/maths.py``. Times are CPU time, once everything is loaded.
"""

from __future__ import annotations

import random
import time
from collections.abc import Callable
from datetime import datetime

from sympy.parsing.sympy_parser import parse_expr

from lmm_agent.maths import answer_maths, is_maths

NOW = datetime(2024, 3, 13)
COUNT = 500


def microseconds(work: Callable[[str], object], requests: list[str]) -> float:
    work(requests[0])
    started = time.process_time()
    for request in requests:
        work(request)
    return (time.process_time() - started) / len(requests) * 1e6


def main() -> None:
    generator = random.Random(0)
    numbers = [generator.sample(range(1, 1000), 4) for _ in range(COUNT)]
    sums = ["({} + {}) * {} / {}".format(*four) for four in numbers]
    others = ["How many of the {} orders in room {} were late?".format(*four) for four in numbers]

    peer = microseconds(parse_expr, sums)
    timings = {
        "sympy's parse_expr on a sum": peer,
        "answering a sum": microseconds(lambda text: answer_maths(text, now=NOW), sums),
        "passing over a question": microseconds(lambda text: is_maths(text, now=NOW), others),
    }
    for name, spent in timings.items():
        print(f"{name:30}{spent:8.1f} µs{spent / peer:8.2f} × sympy")


if __name__ == "__main__":
    main()
