"""`DynamicsRegressor`: the differential equations behind trajectories."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np

from lmm_agent.core.errors import UsageError
from lmm_agent.equations.constraints import Constraints
from lmm_agent.equations.estimation import Constant, Form, uncertainty
from lmm_agent.equations.estimator import DroppedRowsWarning, Estimator
from lmm_agent.equations.formula import Array, Formula
from lmm_agent.equations.inputs import labels_of, read_columns, read_target
from lmm_agent.equations.operators import read_operators
from lmm_agent.equations.presenting import as_printed, constant_names, to_sympy
from lmm_agent.equations.rewriting import multiplied_out
from lmm_agent.equations.trajectories import trajectories

BUDGET = 10_000
MAX_SIMULATION_STEPS = 1_000_000
"""The most evaluations of the rates in one simulation."""


class DynamicsRegressor(Estimator):
    """Finds `dx/dt = f(x)` for each column `x` of a trajectory.

    `budget` is that of `SymbolicRegressor`, for each state that sums of terms do not explain.

    After `fit`:

    - `expressions_` holds the right-hand side for each column, in sympy, in a data frame's column
      names or in x0, x1, ..., which `names_` holds.
    - `constants_` holds each fitted `Constant`, and `forms_` the right-hand sides with their names.
    - `scores_` holds the R² of each state's rate, averaged over short stretches of time.
    """

    def __init__(
        self, *, budget: int = BUDGET, random_state: int = 0, operators: Iterable[str] | None = None
    ) -> None:
        self.budget = budget
        self.random_state = random_state
        self.operators = operators

    def fit(self, X: Any, t: Any) -> Self:  # noqa: N803
        """`X` has a row for each time in `t`, which may also be the step between rows.

        For several trajectories of one system, give a list of tables, and a list of times if they
        differ.
        """
        from lmm_agent.equations.rates import find_rate  # scipy is slow to import
        from lmm_agent.equations.weak_form import WeakForm, smoothed

        self._check_whole(budget=1, random_state=0)
        constraints, data = Constraints(read_operators(self.operators)), trajectories(X, t)
        if data.dropped:
            message = f"Dropped {data.dropped} rows for missing or infinite values (NaN, inf)."
            warnings.warn(message, DroppedRowsWarning, stacklevel=2)
        names, count = data.names, len(data.names)
        formulas, forms, constants, scores = [], [], list[Constant](), []
        with np.errstate(all="ignore"):
            weak = WeakForm.of(data.runs)
            states, rates = map(
                np.concatenate, zip(*(smoothed(*run) for run in data.runs), strict=True)
            )
            for state in range(count):
                rate = find_rate(
                    weak,
                    (states, rates),
                    state,
                    budget=int(self.budget),
                    seed=int(self.random_state),
                    constraints=constraints,
                )
                formulas.append(formula := as_printed(multiplied_out(rate.best), count))
                form, known = Form.of(formula, count), uncertainty(*rate.linearised(formula))
                labels = constant_names(len(form.values), names, len(constants))
                forms.append(to_sympy(form.template, names + labels))
                figures = zip(labels, form.values.tolist(), known.errors.tolist(), strict=True)
                constants += (Constant(*each, None, known.degrees_of_freedom) for each in figures)
                scores.append(weak.r_squared(state, formula))
        self._formulas: list[Formula] = formulas
        self._by_name = bool(labels_of(X[0] if isinstance(X, list | tuple) else X))
        self.expressions_ = tuple(to_sympy(formula, names) for formula in formulas)
        self.forms_, self.constants_, self.scores_ = tuple(forms), tuple(constants), tuple(scores)
        self.names_, self.n_features_in_ = names, count
        return self

    def predict(self, X: Any) -> Array:  # noqa: N803
        """The rate of each state, at each row of states."""
        self._check_fitted()
        x = read_columns(X, self.names_, [None], by_name=self._by_name)
        return np.column_stack([formula.evaluate(x) for formula in self._formulas])

    def simulate(self, start: Any, t: Any) -> Array:
        """The states at each time in `t`, a row for each, from `start` at the first of them.

        `start` is in the order of the columns, or by name. Raises `UsageError` if the solution
        does not reach the last time.
        """
        from scipy.integrate import solve_ivp

        self._check_fitted()
        first, times = self._start(start), read_target(t, np.size(t), what="t")
        steps = np.diff(times)
        if not (
            len(times) and np.isfinite(times).all() and ((steps > 0).all() or (steps < 0).all())
        ):
            raise UsageError("t must hold finite times that only rise or only fall.")
        if len(times) == 1:
            return first[None]
        calls = iter(range(MAX_SIMULATION_STEPS))

        def rates(time: float, x: Array) -> Array:
            found = np.array([formula.values(x) for formula in self._formulas])
            if next(calls, None) is None or not np.isfinite(found).all():
                raise UsageError(
                    f"The solution stops near t = {time:.6g}: it blows up, leaves the formulas' "
                    f"domain, or takes more than {MAX_SIMULATION_STEPS:,} steps."
                )
            return found

        tolerance = 1e-12 * (np.abs(first).max() or 1.0)
        with np.errstate(all="ignore"):
            solution = solve_ivp(
                rates, times[[0, -1]], first, "LSODA", times, rtol=1e-9, atol=tolerance
            )
        if not solution.success:
            raise UsageError(f"The solution does not reach t = {times[-1]:g}: {solution.message}")
        return np.asarray(solution.y.T, dtype=np.float64)

    def _start(self, start: Any) -> Array:
        if isinstance(start, Mapping) or (self._by_name and hasattr(start, "keys")):
            row = {name: [start[name]] for name in start.keys()}  # noqa: SIM118 (a pandas row)
            first = read_columns(row, self.names_, [None], by_name=True)[0]
        else:
            first = read_target(np.ravel(start), np.size(start), what="start")
        if len(first) != len(self.names_) or not np.isfinite(first).all():
            raise UsageError(f"start must hold one number for each of {', '.join(self.names_)}.")
        return np.asarray(first)
