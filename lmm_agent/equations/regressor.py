"""`SymbolicRegressor`: the search behind scikit-learn's conventions, without needing it."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from functools import partial
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np

from lmm_agent.core.errors import UsageError
from lmm_agent.equations.constraints import Constraints
from lmm_agent.equations.estimator import DroppedRowsWarning as DroppedRowsWarning
from lmm_agent.equations.estimator import Estimator
from lmm_agent.equations.estimator import NotFittedError as NotFittedError
from lmm_agent.equations.formula import Array
from lmm_agent.equations.inputs import (
    Observations,
    labels_of,
    observations,
    read_columns,
    read_target,
    read_weights,
)
from lmm_agent.equations.law import found_law, own_law
from lmm_agent.equations.operators import read_operators
from lmm_agent.equations.origins import search_from_any_origin
from lmm_agent.equations.presenting import Equation, Sample, to_sympy
from lmm_agent.equations.pysr_backend import search_with_pysr
from lmm_agent.equations.search import (
    CHECK_ROWS,
    FINAL_ROWS,
    THOROUGH,
    SearchResult,
    sample,
    search,
)

BACKENDS: dict[str, Callable[..., SearchResult]] = {"numpy": search, "pysr": search_with_pysr}
SAMPLE_ROWS = 200


class SymbolicRegressor(Estimator):
    """Finds the short formula that gives `y` from the columns of `X`, or fits a `form` of yours.

    `budget` counts evaluations of a formula, not seconds, so the same data, budget and
    `random_state` give the same formula on every run on one platform. `operators` limits what a
    formula may hold. `form` is text such as "a*exp(-k*t)" or a sympy expression, in which every
    name that is not a column is a constant to fit; `start` may give first guesses by name.

    After `fit`:

    - `expression_` is the formula in sympy, in a data frame's column names or in x0, x1, ...
    - `constants_` holds each fitted `Constant`, `covariance_` their covariance, and `form_` the
      formula with their names in place of their values.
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
        operators: Iterable[str] | None = None,
        form: Any = None,
        start: Mapping[str, float] | None = None,
    ) -> None:
        self.budget = budget
        self.random_state = random_state
        self.backend = backend
        self.operators = operators
        self.form = form
        self.start = start

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:  # noqa: N803
        """Search. `X` is a frame, a dict of columns, a matrix or one column; no input is changed.

        Columns and `y` may be pint quantities. `sample_weight` is 1/σ² for a row, up to a factor.
        """
        self._check_options()
        data = observations(X, y, sample_weight)
        if data.dropped:
            warnings.warn(
                f"Dropped {len(data.dropped)} of {len(y)} rows for "
                "missing or infinite values (NaN, inf); dropped_rows_ lists them.",
                DroppedRowsWarning,
                stacklevel=2,
            )
        fitted = data.take(sample(len(data.y), FINAL_ROWS, int(self.random_state)))
        if self.form is None:
            result = self._search(data)
            front, chosen = result.front, result.front.index(result.winner)
            # Only the winner's constants were fitted on more rows than the front was compared on.
            compared = data.take(sample(len(data.y), CHECK_ROWS, int(self.random_state)))
            self._laws = [
                found_law(entry.formula, entry.floor, fitted if row == chosen else compared)
                for row, entry in enumerate(front)
            ]
            figures = [(entry.size, entry.error) for entry in front]
            self.evaluations_ = result.evaluations
        else:
            law = own_law(self.form, self.start or {}, fitted, int(self.random_state))
            error = np.hypot.reduce(law.form.evaluate(fitted.x) - fitted.y) / len(fitted.y) ** 0.5
            self._laws, figures, chosen = [law], [(law.form.template.size, float(error))], 0
            self.evaluations_ = 0
        self._names, self._units = data.names, data.units
        self.front_ = tuple(
            Equation(size, error, to_sympy(law.formula(len(data.names)), data.names))
            for (size, error), law in zip(figures, self._laws, strict=True)
        )
        name = getattr(y, "name", None)
        self._target = name if name and isinstance(name, str) else "y"
        self._shown = data.take(sample(len(data.y), SAMPLE_ROWS, 0))
        self.dropped_rows_ = data.dropped
        self.constant_columns_ = tuple(
            name for name, x in zip(data.names, data.x.T, strict=True) if (x == x[0]).all()
        )
        self.n_features_in_ = len(data.names)
        vars(self).pop("feature_names_in_", None)
        if labels_of(X):
            self.feature_names_in_ = np.array(data.names, dtype=object)
        self._adopt(chosen)
        return self

    def select(self, row: int) -> Self:
        """A copy that has this row of `front_` as its formula, to predict and plot by."""
        self._check_fitted()
        if not isinstance(row, Integral) or not -len(self.front_) <= row < len(self.front_):
            raise UsageError(
                f"front_ has no row {row!r}; its rows are 0 to {len(self.front_) - 1}."
            )
        other = copy(self)
        other._adopt(row)  # noqa: SLF001 (a copy of this object)
        return other

    def predict(self, X: Any) -> Any:  # noqa: N803
        """The value of `expression_` for each row, or NaN where it has none.

        It is a quantity if `y` was one.
        """
        x = self._columns(X)
        return self._in_units(self._law.form.evaluate(x))

    def predict_interval(
        self,
        X: Any,  # noqa: N803
        level: float = 0.95,
        *,
        noise: bool = True,
        sample_weight: Any = None,
    ) -> tuple[Any, Any]:
        """The lower and upper bounds within which a new observation falls `level` of the time.

        With `noise=False`, the narrower bounds of the formula's own value. `sample_weight` gives
        the new rows' weights, on the scale of those in `fit`.
        """
        x = self._columns(X)
        values = self._law.form.evaluate(x)
        reach = self._law.reach(x, level, read_weights(sample_weight, len(x)), noise=noise)
        return self._in_units(values - reach), self._in_units(values + reach)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:  # noqa: N803
        """R² over the complete rows: 1 is perfect, and 0 is no better than the mean."""
        x = self._columns(X)
        actual = read_target(y, len(x), self._units[-1])
        complete = np.isfinite(x).all(axis=1) & np.isfinite(actual)
        weights = read_weights(sample_weight, len(x), np.flatnonzero(~complete).tolist())
        if not complete.any() or (weights is not None and not weights.any()):
            raise UsageError("There is no row to score: each has a missing or infinite value.")
        return _r_squared(actual[complete], self._law.form.evaluate(x[complete]), weights)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, RegressorTags, Tags, TargetTags  # only it calls this

        return Tags(
            estimator_type="regressor",
            target_tags=TargetTags(required=True),
            regressor_tags=RegressorTags(),
            input_tags=InputTags(allow_nan=True),
        )

    def _search(self, data: Observations) -> SearchResult:
        engine = partial(
            BACKENDS[self.backend],
            budget=int(self.budget),
            seed=int(self.random_state),
            precision=None if data.weights is None else data.precision,
        )
        constraints = Constraints(read_operators(self.operators), data.dimensions)
        return search_from_any_origin(engine, data, constraints)

    def _adopt(self, row: int) -> None:
        self._law = law = self._laws[row]
        self.expression_ = self.front_[row].expression
        self.form_ = to_sympy(law.form.template, self._names + law.names)
        self.constants_ = law.constants
        self.covariance_ = law.uncertainty.covariance
        x, used = self._shown.x, law.form.template.columns()
        inputs = {name: x[:, i].tolist() for i, name in enumerate(self._names) if i in used}
        fitted = law.form.evaluate(x).tolist()
        self.sample_ = Sample(self._target, inputs, self._shown.y.tolist(), fitted)

    def _columns(self, table: Any) -> Array:
        self._check_fitted()
        by_name = hasattr(self, "feature_names_in_")
        return read_columns(table, self._names, self._units, by_name=by_name)

    def _in_units(self, values: Array) -> Any:
        unit = self._units[-1]
        return values if unit is None else type(1 * (unit / unit))(values, unit)

    def _check_options(self) -> None:
        self._check_whole(budget=1, random_state=0)
        if self.backend not in BACKENDS:
            raise UsageError(f'There is no backend "{self.backend}"; use {" or ".join(BACKENDS)}.')
        if self.start is not None and (self.form is None or not isinstance(self.start, Mapping)):
            raise UsageError('start holds guesses for the constants of a form, as in {"k": 0.5}.')


def _r_squared(actual: Array, predicted: Array, weights: Array | None) -> float:
    scale = np.abs(actual).max() or 1.0  # squares of large values would overflow
    with np.errstate(all="ignore"):
        missed = float(np.average(((actual - predicted) / scale) ** 2, weights=weights))
    if not np.ptp(actual):
        return float(missed < 1e-22)
    return 1 - missed / float(np.cov(actual / scale, aweights=weights, bias=True))
