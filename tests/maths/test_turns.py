"""Calculations in several threads take turns, and do not disturb each other."""

import threading
from concurrent.futures import ThreadPoolExecutor

import mpmath

from lmm_agent import LmmAgent
from lmm_agent.maths.budget import within_budget


def test_a_long_calculation_stands_aside_and_keeps_its_precision():
    begun, finished = threading.Event(), threading.Event()

    def endless():
        with mpmath.workprec(300):
            begun.set()
            while not finished.wait(0.001):
                assert mpmath.mp.prec == 300
            return mpmath.mp.prec

    with ThreadPoolExecutor(1) as pool:
        long = pool.submit(within_budget, endless)
        begun.wait()
        try:
            answer = LmmAgent().ask_sync("differentiate x^3")
            precision = within_budget(lambda: mpmath.mp.prec)
            assert not long.done()
        finally:
            finished.set()
    assert (str(answer.value), precision, long.result()) == ("3*x**2", 53, 300)


def test_calculations_side_by_side_give_what_they_give_alone():
    problems = [f"integrate x^{n} * sin(x) from 0 to {n}" for n in range(1, 5)]
    problems += [f"factor {10**12 + n}" for n in range(3)]
    agent = LmmAgent()
    with ThreadPoolExecutor(len(problems)) as pool:
        together = list(pool.map(agent.ask_sync, problems))
    assert all(answer.answered for answer in together)
    assert [a.text for a in together] == [agent.ask_sync(problem).text for problem in problems]
