"""`SymbolicRegressor`: the search behind scikit-learn's conventions, without needing it."""

import warnings
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np

from lmm_agent.core.displaying import Displayed
from lmm_agent.core.errors import UsageError
from lmm_agent.equations.formula import Array
from lmm_agent.equations.inputs import (
    Observations,
    labels_of,
    observations,
    read_columns,
    read_target,
)
from lmm_agent.equations.presenting import Equation, Sample, to_sympy
from lmm_agent.equations.pysr_backend import search_with_pysr
from lmm_agent.equations.search import THOROUGH, search

BACKENDS = {"numpy": search, "pysr": search_with_pysr}
SAMPLE_ROWS = 200


class NotFittedError(UsageError, AttributeError):
    """A regressor was used before `fit`."""


class DroppedRowsWarning(UserWarning):
    """Rows with missing or infinite values were left out of a fit."""


class SymbolicRegressor(Displayed):
    """Finds the short formula that gives `y` from the columns of `X`.

    `budget` counts evaluations of a formula, not seconds, so the same data, budget and
    `random_state` give the same formula on every run on one platform.

    After `fit`:

    - `expression_` is the formula in sympy, in a data frame's column names or in x0, x1, ...
    - `front_` holds the most accurate `Equation` of each size, smallest first.
    - `dropped_rows_` holds the positions of rows with a missing or infinite value.
    - `constant_columns_` names the columns that never vary, and so can explain nothing.
    - `sample_` holds up to 200 of the rows with their fitted values, for `plot`.
    - `evaluations_` is how much of the budget was spent.
    """

    def __init__(
        self,
        *,
        budget: int = THOROUGH,
        random_state: int = 0,
        backend: Literal["numpy", "pysr"] = "numpy",
    ) -> None:
        self.budget = budget
        self.random_state = random_state
        self.backend = backend

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        """Search. `X` is a data frame, a matrix or one flat column; neither input is changed."""
        self._check_options()
        data = observations(X, y)
        if data.dropped:
            warnings.warn(
                f"Dropped {len(data.dropped)} of {len(data.y) + len(data.dropped)} rows for "
                "missing or infinite values (NaN, inf); dropped_rows_ lists them.",
                DroppedRowsWarning,
                stacklevel=2,
            )
        seed = int(self.random_state)
        result = BACKENDS[self.backend](data.x, data.y, budget=int(self.budget), seed=seed)
        self._formula, self._names = result.best, data.names
        self.expression_ = to_sympy(result.best, data.names)
        self.front_ = tuple(
            Equation(entry.size, entry.error, to_sympy(entry.formula, data.names))
            for entry in result.front
        )
        name = getattr(y, "name", None)
        self.sample_ = self._sample(data, name if name and isinstance(name, str) else "y")
        self.evaluations_ = result.evaluations
        self.dropped_rows_ = data.dropped
        self.constant_columns_ = tuple(
            name for name, x in zip(data.names, data.x.T, strict=True) if (x == x[0]).all()
        )
        self.n_features_in_ = len(data.names)
        vars(self).pop("feature_names_in_", None)
        if labels_of(X):
            self.feature_names_in_ = np.array(data.names, dtype=object)
        return self

    def predict(self, X: Any) -> Array:  # noqa: N803
        """The value of `expression_` for each row, or NaN where it has none."""
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("This SymbolicRegressor is not fitted yet; call fit(X, y) first.")
        by_name = hasattr(self, "feature_names_in_")
        return self._formula.evaluate(read_columns(X, self._names, by_name=by_name))

    def score(self, X: Any, y: Any) -> float:  # noqa: N803
        """R² over the complete rows: 1 is perfect, and 0 is no better than the mean."""
        predicted = self.predict(X)
        x = read_columns(X, self._names, by_name=hasattr(self, "feature_names_in_"))
        actual = read_target(y, len(x))
        complete = np.isfinite(x).all(axis=1) & np.isfinite(actual)
        if not complete.any():
            raise UsageError("There is no row to score: each has a missing or infinite value.")
        return _r_squared(actual[complete], predicted[complete])

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"budget": self.budget, "random_state": self.random_state, "backend": self.backend}

    def set_params(self, **options: Any) -> Self:
        known = self.get_params()
        if unknown := sorted(options.keys() - known.keys()):
            raise UsageError(f'There is no option "{unknown[0]}"; use {", ".join(known)}.')
        vars(self).update(options)
        return self

    def __repr__(self) -> str:
        defaults = SymbolicRegressor().get_params()
        changed = (f"{k}={v!r}" for k, v in self.get_params().items() if v != defaults[k])
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "expression_")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, RegressorTags, Tags, TargetTags  # only it calls this

        return Tags(
            estimator_type="regressor",
            target_tags=TargetTags(required=True),
            regressor_tags=RegressorTags(),
            input_tags=InputTags(allow_nan=True),
        )

    def _sample(self, data: Observations, target: str) -> Sample:
        count = len(data.y)
        rows = np.random.default_rng(0).choice(count, min(count, SAMPLE_ROWS), replace=False)
        x, used = data.x[rows], {symbol.name for symbol in self.expression_.free_symbols}
        inputs = {name: x[:, i].tolist() for i, name in enumerate(data.names) if name in used}
        return Sample(target, inputs, data.y[rows].tolist(), self._formula.evaluate(x).tolist())

    def _check_options(self) -> None:
        for name, least in (("budget", 1), ("random_state", 0)):
            if not isinstance(value := getattr(self, name), Integral) or int(value) < least:
                raise UsageError(f"{name} is {value!r}; give a whole number, {least} or more.")
        if self.backend not in BACKENDS:
            raise UsageError(f'There is no backend "{self.backend}"; use {" or ".join(BACKENDS)}.')


def _r_squared(actual: Array, predicted: Array) -> float:
    scale = np.abs(actual).max() or 1.0  # squares of large values would overflow
    with np.errstate(all="ignore"):
        missed = float(np.sum(((actual - predicted) / scale) ** 2))
    if not np.ptp(actual):
        return float(missed < 1e-20)
    return 1 - missed / float(np.var(actual / scale) * len(actual))
