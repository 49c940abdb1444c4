"""`SymbolicRegressor`: the search behind scikit-learn's conventions."""

from typing import Any, Self

import numpy as np

from lmm_agent.equations.formula import Array
from lmm_agent.equations.presenting import Equation, to_sympy
from lmm_agent.equations.search import THOROUGH, search


class SymbolicRegressor:
    """Finds the short formula that gives `y` from the columns of `X`."""

    def __init__(self, *, budget: int = THOROUGH, random_state: int = 0) -> None:
        self.budget = budget
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        x = np.asarray(X, dtype=np.float64).reshape(len(y), -1)
        names = [str(c) for c in getattr(X, "columns", [f"x{i}" for i in range(x.shape[1])])]
        result = search(x, y, budget=self.budget, seed=self.random_state)
        self._formula = result.best
        self.expression_ = to_sympy(result.best, names)
        self.front_ = tuple(
            Equation(c.size, c.error, to_sympy(c.formula, names)) for c in result.front
        )
        return self

    def predict(self, X: Any) -> Array:  # noqa: N803
        return self._formula.evaluate(X)
