"""The search for one state's rate of change.

Pursuit runs on the weak form of the engine's libraries, and the whole engine on smoothed rates.
All that they propose is refitted, shortened and priced in the weak form.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np

from lmm_agent.equations.blocks import PRODUCT, Blocks
from lmm_agent.equations.constraints import Constraints
from lmm_agent.equations.fitting import Tape, unit_rows
from lmm_agent.equations.formula import (
    ZERO,
    Array,
    Formula,
    add,
    column,
    constant,
    mul,
    number,
    operands,
    split_coefficient,
)
from lmm_agent.equations.library import Library, join, listed
from lmm_agent.equations.pursuit import Effort, least_squares, pursue
from lmm_agent.equations.rewriting import rewritings, without_spare_constants
from lmm_agent.equations.scoring import Scorer
from lmm_agent.equations.search import search
from lmm_agent.equations.stages.shapes import RESPONSES
from lmm_agent.equations.stages.sums import weighted_sum
from lmm_agent.equations.weak_form import WeakForm

MOST_MONOMIALS = 400
MOST_RESPONSES = 8_000
EVIDENCE = 80
"""The most integrals that count as independent. Beyond them, the slight bias of a solver or of
noise inside a function would pay for a term."""
EXPLAINED = 0.5
"""A squared error below this share of the noise's is no better than one at it."""
FEW = 1
"""A short formula has this many constants more than it has states."""
STEPS, SHORTENED = 12, 5
REACH = 5.0
"""The standard errors that a constant may move to become a simple number."""


class Rate:
    """The formulas tried for one state, each at its best constants and with its price."""

    def __init__(self, weak: WeakForm, state: int, constraints: Constraints) -> None:
        self.weak, self.state, self._constraints = weak, state, constraints
        self._matrix, self._target = weak.whitened(state, ZERO)
        self._scorer = Scorer(self._target, weak.x.shape[1])
        self._tried: dict[Formula, tuple[float, Formula]] = {}
        self.enter(ZERO)

    @property
    def best(self) -> Formula:
        return min(self._tried.values())[1]

    @property
    def is_settled(self) -> bool:
        """Whether a short formula fits exactly. A long one may only be a good approximation."""
        return self._error(self.best) < EXPLAINED and self.best.constants <= FEW + len(
            self.best.columns()
        )

    def linearised(self, formula: Formula) -> tuple[Array, Array]:
        """The whitened Jacobian of a formula's constants, and its whitened residuals."""
        tape = Tape(formula, self.weak.x)
        return self._linearised(tape, tape.constants)

    def enter(self, formula: Formula) -> tuple[float, Formula]:
        """Fit a formula, and return its description length and itself."""
        formula = self._fitted(without_spare_constants(formula))
        nodes, rows = formula.nodes(), min(len(self._target), EVIDENCE)
        fitted = sum(node.op == "constant" for node in nodes)
        free = len(self._target) - fitted
        if free < 2 or not (error := self._error(formula)) < math.inf:
            return math.inf, formula
        length = rows / 2 * math.log(max(error * len(self._target) / free, EXPLAINED))
        length += self._scorer.structure(nodes, doubted=False) + fitted * math.log(rows) / 2
        if self._constraints.allows(formula):
            skeleton = formula.skeleton()
            self._tried[skeleton] = min(
                self._tried.get(skeleton, (math.inf, ZERO)), (length, formula)
            )
        return length, formula

    def pursue(self, library: Library, effort: Effort) -> None:
        weak = replace(
            library, values=np.nan_to_num(library.values @ self._matrix.T, posinf=0, neginf=0)
        )
        for found in pursue(weak, self._target, np.ones(len(self._target)), effort):
            self.enter(weighted_sum(library, found))

    def settle(self) -> None:
        """Weigh the noise by the best formula so far, and shorten the leaders."""
        leaders = [formula for _, formula in sorted(self._tried.values())[: 3 * SHORTENED]]
        self._matrix, self._target = self.weak.whitened(self.state, leaders[0])
        self._tried = {}
        for length, formula in sorted(map(self.enter, [ZERO, *leaders]))[:SHORTENED]:
            self.shorten(length, formula)

    def shorten(self, length: float, formula: Formula) -> None:
        while length < math.inf:
            options = map(self.enter, dict.fromkeys(self._simpler(formula)))
            if (best := min(options, default=(length, formula)))[0] > length - 0.01:
                return
            length, formula = best

    def _simpler(self, formula: Formula) -> Iterator[Formula]:
        """Algebra, and each constant as 0, ±1 or a whole or half exponent if it may be one."""
        yield from rewritings(formula)
        tape = Tape(formula, self.weak.x)
        if not tape.slots:
            return
        jacobian, misses = self._linearised(tape, tape.constants)
        unit, scales = unit_rows(jacobian)
        noise = math.sqrt(max(float(np.mean(misses**2)), EXPLAINED) * len(misses) / EVIDENCE)
        errors = noise * np.linalg.norm(np.linalg.pinv(unit, rcond=1e-13), axis=0) / scales
        exponents = {at + 1 + n.args[0].size for at, n in enumerate(tape.nodes) if n.op == "pow"}
        for at, value, error in zip(tape.slots, tape.constants.tolist(), errors, strict=True):
            near = (round(value), round(2 * value) / 2) if at in exponents else ()
            for target in (0, math.copysign(1, value), *near):
                if abs(value - target) < REACH * error:
                    yield formula.replace({at: number(target)})

    def _error(self, formula: Formula) -> float:
        return float(np.mean((self._target - self._matrix @ formula.evaluate(self.weak.x)) ** 2))

    def _misses(self, values: list[Array]) -> Array:
        return self._target - self._matrix @ np.broadcast_to(values[0], len(self.weak.x))

    def _linearised(self, tape: Tape, constants: Array) -> tuple[Array, Array]:
        values = tape.run(constants)
        slopes = tape.sensitivities(values, np.ones(len(self.weak.x)))
        return slopes @ self._matrix.T, self._misses(values)

    def _fitted(self, formula: Formula) -> Formula:
        """By Gauss-Newton, with a step cut short until it helps."""
        tape = Tape(formula, self.weak.x)
        constants = tape.constants
        for _ in range(STEPS if tape.slots else 0):
            jacobian, misses = self._linearised(tape, constants)
            if not (loss := misses @ misses) < math.inf:
                break
            step = least_squares(jacobian, misses)
            if ((step @ jacobian) ** 2).sum() < 1e-5 * loss:
                break
            trials = (constants + step / 3**cuts for cuts in range(6))
            better = (c for c in trials if (self._misses(tape.run(c)) ** 2).sum() < loss)
            if (trial := next(better, None)) is None:
                break
            constants = trial
        return tape.rebuilt(constants)


def find_rate(
    weak: WeakForm,
    smooth: tuple[Array, Array],
    state: int,
    *,
    budget: int,
    seed: int,
    constraints: Constraints,
) -> Rate:
    """The cheapest description of one state's rate. `smooth` holds smoothed states and rates."""
    rate, columns = Rate(weak, state, constraints), np.flatnonzero(np.ptp(weak.x, axis=0)).tolist()
    if state not in columns:
        return rate
    blocks, plain = Blocks(weak.x, columns, constraints), _polynomials(weak.x, columns)
    for _ in range(2):
        rate.pursue(plain, Effort(depth=8, width=24, keep=2, openings=20))
        rate.settle()
    terms = join(plain, blocks.terms.cheapest(600), blocks.functions.cheapest(200)).distinct()
    rate.pursue(terms, Effort(depth=6, width=24, keep=2, openings=20))
    rate.settle()
    if rate.is_settled:
        return rate
    for index in columns:
        for library in _responses(blocks, plain, index):
            rate.pursue(library, Effort(depth=5, width=24, keep=2, openings=8))
    rate.settle()
    if not rate.is_settled:
        states, rates = smooth
        result = search(states, rates[:, state], budget=budget, seed=seed, constraints=constraints)
        for candidate in result.front:
            rate.enter(_freed(candidate.formula))
        rate.settle()
    rate.settle()
    return rate


def _polynomials(x: Array, columns: list[int]) -> Library:
    """Products of up to three states, the cheapest first."""
    powers = [p for degree in range(4) for p in combinations_with_replacement(columns, degree)]
    powers = powers[:MOST_MONOMIALS]
    library = listed([mul(*map(column, each)) for each in powers], x)
    return replace(library, costs=np.array([2.0 * len(each) for each in powers]))


def _responses(blocks: Blocks, plain: Library, index: int) -> Iterator[Library]:
    """Low powers, and each kind of response to one state, alone or times a state."""
    scales = join(blocks.one, blocks.variables.cheapest(4))
    for shape in RESPONSES:
        bank = shape.over(column(index), blocks.x[:, index])
        yield join(plain.cheapest(21), bank.pair(PRODUCT, scales, MOST_RESPONSES))


def _freed(formula: Formula) -> Formula:
    """With a fitted coefficient on each term: smoothing biases those that the engine made exact."""
    terms = map(split_coefficient, operands("add", formula))
    return add(*(mul(constant(scale.value), rest) for scale, rest in terms))
