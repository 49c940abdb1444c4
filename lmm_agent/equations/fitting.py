"""Setting the constants of a formula: reverse-mode derivatives and Levenberg-Marquardt."""

import math

import numpy as np

from lmm_agent.equations.formula import FUNCTIONS, Array, Formula, constant, operate

SETTLED = 1e-4
"""A step that removes less than this share of the squared error is the last."""
FIRST_DAMPING, LEAST_DAMPING, MOST_DAMPING = 1e-4, 1e-15, 1e4


class Tape:
    """A formula laid out flat, so that it can be run and differentiated many times."""

    def __init__(self, formula: Formula, x: Array) -> None:
        self.formula, self.nodes = formula, formula.nodes()
        self.slots = [at for at, node in enumerate(self.nodes) if node.op == "constant"]
        self.constants = np.array([self.nodes[at].value for at in self.slots])
        self.runs = 0
        self._ones = np.ones(len(x))
        self._fixed: list[Array] = [self._ones] * len(self.nodes)
        self._steps: list[tuple[int, str, list[int]]] = []
        self._varying = set(self.slots)
        ready: list[int] = []
        for at, node in reversed(list(enumerate(self.nodes))):
            if node.args:
                below = [ready.pop() for _ in node.args]
                self._steps.append((at, node.op, below))
                if self._varying.isdisjoint(below):
                    self._fixed[at] = operate(node.op, [self._fixed[arg] for arg in below])
                else:
                    self._varying.add(at)
            else:
                self._fixed[at] = (
                    x[:, int(node.value)] if node.op == "column" else np.array(node.value)
                )
            ready.append(at)
        self._terms = self._linear_terms()

    def _linear_terms(self) -> list[tuple[int, int]]:
        """The position of each outermost term with a fitted coefficient, and that one's index."""
        terms = self._steps[-1][2] if self.formula.op == "add" else [0]
        leads = ((at, at + (self.nodes[at].op == "mul")) for at in terms)
        return [(at, self.slots.index(lead)) for at, lead in leads if lead in self.slots]

    def project(self, constants: Array, values: list[Array], y: Array, weights: Array) -> Array:
        """The constants with the outermost coefficients solved for, given all the others."""
        if not self._terms:
            return constants
        terms, scales = unit_rows(np.array([values[at] * weights for at, _ in self._terms]))
        gram = terms @ terms.T + LEAST_DAMPING * np.eye(len(terms))
        changes = _solve(gram, terms @ ((y - values[0]) * weights)) / scales
        solved = constants.copy()
        solved[[index for _, index in self._terms]] *= 1 + changes
        return solved

    def run(self, constants: Array) -> list[Array]:
        """The value of the node at each position."""
        self.runs += 1
        values = self._fixed.copy()
        for at, value in zip(self.slots, constants, strict=True):
            values[at] = value
        for at, op, below in self._steps:
            if at in self._varying:
                values[at] = operate(op, [values[arg] for arg in below])
        return values

    def sensitivities(
        self, values: list[Array], weights: Array, *, everywhere: bool = False
    ) -> Array:
        """How the weighted result moves with each constant or, if `everywhere`, with each node."""
        self.runs += 1
        slopes = [weights] * len(values)
        for at, op, below in reversed(self._steps):
            for arg in below:
                if everywhere or arg in self._varying:
                    slopes[arg] = _chain(slopes[at], op, at, below, arg, values)
        found = np.array(slopes if everywhere else [slopes[at] for at in self.slots])
        found[~np.isfinite(found)] = 0.0
        return found.reshape(-1, len(weights))

    def rebuilt(self, constants: Array) -> Formula:
        return self.formula.replace(dict(zip(self.slots, map(constant, constants), strict=True)))


def _chain(
    slope: Array, op: str, at: int, below: list[int], arg: int, values: list[Array]
) -> Array:
    """Carry the slope at a node down to one of its arguments."""
    if op == "add":
        return slope
    if op == "mul":
        return operate(op, [slope, *(values[other] for other in below if other != arg)])
    if op != "pow":
        return slope * FUNCTIONS[op].slope(values[arg], values[at])
    base, exponent = values[below[0]], values[below[1]]
    local: Array = exponent / base if arg == below[0] else np.log(base)
    return slope * values[at] * local


def fit(tape: Tape, y: Array, weights: Array, steps: int) -> Array:
    """The constants with the least weighted squared error, within `steps` steps of the start."""
    constants, damping = tape.constants, FIRST_DAMPING
    values = tape.run(constants)
    misses = (y - values[0]) * weights
    loss = float(misses @ misses)
    if not tape.slots or not math.isfinite(loss):
        return constants
    identity = np.eye(len(constants))
    for _ in range(steps):
        jacobian, scales = unit_rows(tape.sensitivities(values, weights))
        curvature, gradient = jacobian @ jacobian.T, jacobian @ misses
        while True:
            trial = constants + _solve(curvature + damping * identity, gradient) / scales
            values = tape.run(trial)
            misses = (y - values[0]) * weights
            if loss <= misses @ misses < math.inf:
                # Variable projection: a step along a curved valley is often right in the inner
                # constants and fails only because the outer ones lag behind.
                values = tape.run(trial := tape.project(trial, values, y, weights))
                misses = (y - values[0]) * weights
            if (trial_loss := float(misses @ misses)) < loss:
                break
            damping = max(damping * 30, 1e-7)
            if damping > MOST_DAMPING or loss < 1e-27 * len(y):
                return constants
        settled = loss - trial_loss < SETTLED * loss and damping < FIRST_DAMPING / 20
        constants, loss, damping = trial, trial_loss, max(damping / 30, LEAST_DAMPING)
        if settled:
            break
    return constants


def unit_rows(matrix: Array) -> tuple[Array, Array]:
    """The rows scaled to length 1, and their lengths. A row that cannot be scaled becomes 0."""
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    usable = (lengths > 0) & (lengths < np.inf)
    if not usable.all():
        matrix, lengths = np.where(usable[:, None], matrix, 0.0), np.where(usable, lengths, 1.0)
    return matrix / lengths[:, None], lengths


def _solve(matrix: Array, vector: Array) -> Array:
    try:
        return np.asarray(np.linalg.solve(matrix, vector), dtype=np.float64)
    except np.linalg.LinAlgError:
        return np.zeros_like(vector)
