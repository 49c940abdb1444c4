"""The last stage: a seeded evolution that starts from the best formulas found so far."""

from collections.abc import Callable, Iterator, Sequence
from random import Random

import numpy as np

from lmm_agent.equations.blocks import Blocks
from lmm_agent.equations.contest import Contest
from lmm_agent.equations.formula import (
    FUNCTIONS,
    ONE,
    Array,
    Formula,
    add,
    call,
    constant,
    mul,
    power,
    split_exponent,
)
from lmm_agent.equations.simplifying import prunings
from lmm_agent.equations.stages.growth import edits, regrowths

PATIENCE = 14
"""Generations without real progress before the search gives up."""
PROGRESS = 3.0
"""The nats by which the best description must shrink to count as progress."""
EDITS, MUTANTS = 4, 8
SIZE_PRESSURES = (0.0, 3.0, 10.0, 25.0)
"""Extra nats for each node when a parent is chosen, in turn. Precise data rewards any added term,
and without them only ever longer approximations would breed."""


def evolution(contest: Contest, blocks: Blocks) -> Iterator[Formula]:
    """Each generation takes a formula that has not yet bred, and grows, prunes and mutates it."""
    random, bred = Random(contest.seed), set[Formula]()
    record, stalled = contest.best.length, 0
    while stalled < PATIENCE:
        pressure = SIZE_PRESSURES[len(bred) % len(SIZE_PRESSURES)]
        fresh = [c for skeleton, c in contest.population.items() if skeleton not in bred]
        if not fresh:
            return
        parent = min(fresh, key=lambda c: c.length + pressure * c.size).formula
        bred.add(parent.skeleton())
        yield from edits(contest, blocks, parent, EDITS)
        yield from regrowths(contest, blocks, parent, random)
        yield _loosened(parent, contest.x)
        yield from prunings(contest, parent, 3)
        donors = [node for c in contest.front() for node in c.formula.nodes() if node.args]
        for _ in range(MUTANTS):
            yield _mutant(parent, contest.x, blocks, donors, random)
        stalled += 1
        if contest.best.length < record - PROGRESS:
            record, stalled = contest.best.length, 0


def _loosened(parent: Formula, x: Array) -> Formula:
    """The parent with a fitted exponent on each of its positive columns, wherever they stand."""

    def loosen(node: Formula) -> Formula:
        base, exponent = split_exponent(node)
        if base.op == "column" and exponent.is_numeric and x[:, int(base.value)].min() > 0:
            return power(base, constant(exponent.value))
        return node.map(loosen)

    return loosen(parent)


def _mutant(
    parent: Formula, x: Array, blocks: Blocks, donors: Sequence[Formula], random: Random
) -> Formula:
    """The parent with one subtree changed, and scaled to be about as large as it was."""
    at, node = random.choice(list(enumerate(parent.nodes())))
    term = blocks.terms.formula(int(min(len(blocks.terms), 200) * random.random() ** 3))

    def near_one(formula: Formula) -> Formula:
        return mul(constant(random.uniform(0.3, 1.5) / _size(formula, x)), formula)

    function = random.choice(list(FUNCTIONS))
    changes: tuple[Callable[[], Formula], ...] = (
        lambda: term,
        lambda: random.choice(donors or [term]),
        lambda: mul(node, term),
        lambda: add(near_one(node), near_one(term)),
        lambda: mul(node, power(add(ONE, near_one(term)), -1)),
        lambda: power(add(ONE, near_one(node)), constant(random.choice((-1, -0.5, 0.5, 2)))),
        lambda: call(function, near_one(node)),
        lambda: call(function, node.args[0] if node.args else term),
    )
    new = random.choice(changes)()
    return parent.replace({at: mul(constant(_size(node, x) / _size(new, x)), new)})


def _size(formula: Formula, x: Array) -> float:
    return float(np.mean(formula.evaluate(x[:16]))) or 1.0
