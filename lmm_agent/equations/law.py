"""A formula fitted to observations, with all that a paper would say of it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lmm_agent.core.errors import UsageError
from lmm_agent.equations.estimation import Constant, Form, Uncertainty, student, uncertainty
from lmm_agent.equations.formula import Array, Formula, column, constant
from lmm_agent.equations.inputs import Observations
from lmm_agent.equations.presenting import constant_names
from lmm_agent.equations.scoring import NOISE_FLOORS, UNEVEN_NOISE_COST, spread, typical_size
from lmm_agent.equations.search import SEARCH_ROWS, sample
from lmm_agent.equations.user_formula import fit_form, polished, read_form


@dataclass(frozen=True, slots=True)
class Law:
    """`floor` is the noise's model, as in `scoring.spread`, and `typical` the size of the target.

    `usual_weight` is that of a new row of which nothing is said.
    """

    form: Form
    names: tuple[str, ...]
    units: tuple[Any, ...]
    uncertainty: Uncertainty
    floor: float
    typical: float
    usual_weight: float

    @property
    def constants(self) -> tuple[Constant, ...]:
        known = self.uncertainty
        fields = self.names, self.form.values.tolist(), known.errors.tolist(), self.units
        return tuple(
            Constant(name, value, error, unit, known.degrees_of_freedom)
            for name, value, error, unit in zip(*fields, strict=True)
        )

    def formula(self, columns: int) -> Formula:
        constants = map(constant, self.form.values)
        return self.form.template.substitute(*map(column, range(columns)), *constants)

    def reach(self, x: Array, level: float, weights: Array | None, *, noise: bool) -> Array:
        """Half the width of the interval for a new observation or, without `noise`, its mean."""
        known = self.uncertainty
        errors = known.of_values(self.form.jacobian(x))
        if noise:
            sizes = spread(self.form.evaluate(x), self.floor, self.typical)
            precision = self.usual_weight if weights is None else weights
            with np.errstate(divide="ignore"):
                errors = np.hypot(errors, known.noise * sizes / np.sqrt(precision))
        return student(level, known.degrees_of_freedom) * errors


def found_law(formula: Formula, floor: float, data: Observations) -> Law:
    """A formula from the search, whose constants are fitted already."""
    form = Form.of(formula, len(data.names))
    names = constant_names(len(form.values), data.names)
    return _law(form, names, _units(form, data) or [None] * len(names), floor, data)


def own_law(text: Any, start: Mapping[str, float], data: Observations, seed: int) -> Law:
    """A form of the user's, fitted under the model of the noise that suits it best."""
    template, names = read_form(text, data.names)
    if unknown := sorted(map(str, start.keys() - set(names))):
        raise UsageError(f'start names "{unknown[0]}"; the constants are {", ".join(names)}.')
    if len(names) >= len(data.y):
        raise UsageError(f"The form has {len(names)} constants, so it needs more rows than that.")
    few = data.take(sample(len(data.y), SEARCH_ROWS, seed))
    guesses = {names.index(name): float(value) for name, value in start.items()}
    typical = typical_size(data.y)
    with np.errstate(all="ignore"):
        even = fit_form(
            template, guesses, len(names), (few.x, few.y, few.precision / typical), seed
        )
        floors = NOISE_FLOORS if data.weights is None else NOISE_FLOORS[:1]
        _, floor, form = min(
            (_refitted(even, floor, typical, data) for floor in floors), key=lambda fit: fit[0]
        )
    if (units := _units(form, data)) is None:
        raise UsageError("The form cannot hold in these units, whatever units its constants have.")
    return _law(form, names, units, floor, data)


def _refitted(
    form: Form, floor: float, typical: float, data: Observations
) -> tuple[float, float, Form]:
    """The nats in the residuals under one model of the noise, the model, and the fit."""
    for _ in range(1 if math.isinf(floor) else 3):
        weights = data.precision / spread(form.evaluate(data.x), floor, typical)
        form = polished(form, data.x, data.y, weights)
    misses = (data.y - form.evaluate(data.x)) * weights
    length = len(misses) / 2 * np.log(misses @ misses + 1e-24) - np.log(weights).sum()
    return float(length) + UNEVEN_NOISE_COST * math.isfinite(floor), floor, form


def _units(form: Form, data: Observations) -> list[Any] | None:
    """The unit of each constant, or ``None`` if no units would make the form hold."""
    if (dimensions := data.dimensions) is None:
        return [None] * len(form.values)
    units = dimensions.of_parameters(form.template, len(data.names), form.values)
    return None if units is None else [dimensions.in_pint(unit) for unit in units]


def _law(
    form: Form, names: Sequence[str], units: Sequence[Any], floor: float, data: Observations
) -> Law:
    values, typical = form.evaluate(data.x), typical_size(data.y)
    weights = data.precision / spread(values, floor, typical)
    with np.errstate(all="ignore"):
        known = uncertainty(form.jacobian(data.x) * weights, (data.y - values) * weights, data.x)
    usual = float(1 / np.mean(data.precision**-2.0))
    return Law(form, tuple(names), tuple(units), known, floor, typical, usual)
