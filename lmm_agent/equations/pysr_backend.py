"""PySR as the source of formulas. They are refitted, priced and simplified like our own."""

from collections.abc import Iterator
from inspect import signature
from typing import Any

from lmm_agent.core.extras import require_extra
from lmm_agent.equations.constraints import Constraints
from lmm_agent.equations.formula import Array, Formula
from lmm_agent.equations.presenting import from_sympy
from lmm_agent.equations.search import SearchResult, choose, sample

BINARY, UNARY = ("+", "-", "*", "/"), ("sqrt", "exp", "log", "sin", "cos")
ROWS = 1_000
"""The most rows that PySR sees. Its time grows with their number."""
EVALUATIONS_PER_UNIT = 10
"""PySR's compiled evaluations are cheaper than ours, so the same budget buys more of them."""


def search_with_pysr(
    x: Array, y: Array, *, budget: int, seed: int, precision: Array | None, constraints: Constraints
) -> SearchResult:
    """Like `search.search`. Importing PySR starts Julia, and may download it first."""
    require_extra("pysr", "pysr", needed_by='backend="pysr"')
    from pysr import PySRRegressor

    # Only a serial search is repeatable. PySR 1 renamed the option that asks for one.
    renamed = "parallelism" in signature(PySRRegressor).parameters
    serial = {"parallelism": "serial"} if renamed else {"procs": 0, "multithreading": False}
    model = PySRRegressor(
        binary_operators=[name for name in BINARY if name in constraints.operators],
        unary_operators=["square", *(name for name in UNARY if name in constraints.operators)],
        max_evals=budget * EVALUATIONS_PER_UNIT,
        precision=64,
        random_state=seed,
        deterministic=True,
        temp_equation_file=True,
        update=False,
        progress=False,
        verbosity=0,
        **serial,
    )
    rows = sample(len(y), ROWS, seed)
    weights = {} if precision is None else {"weights": precision[rows] ** 2}
    model.fit(x[rows], y[rows], **weights)  # as arrays: PySR would parse a frame's column names
    names = [f"x{index}" for index in range(x.shape[1])]
    formulas = _formulas(model.equations_["sympy_format"], names)
    return choose(
        formulas, x, y, budget=budget, seed=seed, precision=precision, constraints=constraints
    )


def _formulas(expressions: Any, names: list[str]) -> Iterator[Formula]:
    for expression in expressions:
        try:
            yield from_sympy(expression, names)
        except ValueError:  # sympy simplified it into something complex or infinite
            continue
