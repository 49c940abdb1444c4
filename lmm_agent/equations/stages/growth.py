"""Directed mutation: the edits to a formula that its derivatives say will help most.

A small term added or multiplied in at some node moves the result by that term times the slope at
the node. So one matrix product rates every term at every node, with the present constants free
to adjust, and only the best few edits need a real fit.
"""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

import numpy as np

from lmm_agent.equations.blocks import Blocks, logarithms
from lmm_agent.equations.contest import Contest
from lmm_agent.equations.fitting import Tape, unit_rows
from lmm_agent.equations.formula import ONE, Array, Formula, add, call, constant, mul, power
from lmm_agent.equations.library import Library, join, listed
from lmm_agent.equations.pursuit import Effort, least_squares, orthonormal, outside
from lmm_agent.equations.stages.sums import weighted_sum

TERMS = 400
LARGE, REGROWN = 6, 3
"""The nodes in a subtree worth seeking afresh, and how many such subtrees are tried at a time."""
BOLDEST = 0.5
"""The most that an edit may change a node by at first, as a share of its value."""


def edits(contest: Contest, blocks: Blocks, formula: Formula, count: int) -> Iterator[Formula]:
    """The formula with a term or a factor put in, for the `count` most promising edits."""
    tape = Tape(formula, contest.x)
    values = tape.run(tape.constants)
    slopes = tape.sensitivities(values, contest.weights, everywhere=True)
    span = orthonormal(slopes[tape.slots])
    misses = outside(((contest.y - values[0]) * contest.weights)[None], span)[0]
    levels = np.array(np.broadcast_arrays(*values, contest.y)[:-1])

    parts = listed([node for node in tape.nodes if node.args], contest.x, 6.0)
    terms = join(blocks.terms.cheapest(TERMS), parts).distinct()
    bases = join(blocks.variables, parts, blocks.factors.cheapest(TERMS // 4))
    bases = bases.take(np.flatnonzero((bases.values > 0).all(axis=1)))
    ways = (
        (_add_term, slopes, terms),
        (_scale, slopes * levels, terms),
        (_raise, slopes * levels, logarithms(bases)),
    )
    rated = []
    for way, (_, directions, library) in enumerate(ways):
        contest.charge(len(directions) * len(library) * (len(span) + 2) / 40)
        rated += [(*rating, way) for rating in _rate(directions, library, span, misses)]
    previous = None
    for length, at, row, step, way in sorted(rated):
        if count and (previous is None or abs(length - previous) > 1e-6):  # else the same edit
            edit, _, library = ways[way]
            reach = float(np.abs(library.values[row]).max())
            for node in edit(tape.nodes[at], library.formula(row), step, reach):
                yield formula.replace({at: node})
            previous, count = length, count - 1


def regrowths(
    contest: Contest, blocks: Blocks, formula: Formula, random: Random
) -> Iterator[Formula]:
    """The formula with a large subtree sought afresh, as a short sum, while the rest is held."""
    tape = Tape(formula, contest.x)
    values = tape.run(tape.constants)
    slopes = tape.sensitivities(values, contest.weights, everywhere=True)
    misses = (contest.y - values[0]) * contest.weights
    large = [at for at, node in enumerate(tape.nodes) if node.size >= LARGE]
    for at in random.sample(large, min(len(large), REGROWN)):
        inside = tape.nodes[at].nodes()
        parts = listed(
            [node for node in inside[1:] if 1 < node.size < len(inside) / 2], contest.x, 8.0
        )
        terms = join(blocks.terms.cheapest(TERMS), blocks.functions, parts)
        others = [slot for slot in tape.slots if not at <= slot < at + len(inside)]
        for found in contest.pursue(
            replace(terms, values=terms.values * slopes[at]),
            misses + slopes[at] * values[at],
            np.ones(len(misses)),
            Effort(depth=3, width=4),
            slopes[[at, *others]],
        ):
            # Where other constants could stand in for this node's, the sum is right only in shape.
            rows = np.concatenate([blocks.one.values, terms.values[list(found.rows)]])
            offset, *scales = least_squares(rows * slopes[at], misses + slopes[at] * values[at])
            total = weighted_sum(terms, replace(found, coefficients=np.array(scales)))
            yield formula.replace({at: add(constant(offset), total)})


def _rate(
    directions: Array, library: Library, span: Array, misses: Array
) -> Iterator[tuple[float, int, int, float]]:
    """For each node: the length expected of its best term, the node, the term, the coefficient."""
    if not len(library):
        return
    (unit, scales), (terms, sizes) = unit_rows(directions), unit_rows(library.values)
    overlaps = (unit * misses) @ terms.T
    squares = unit**2 @ (terms**2).T
    room = squares - sum(((unit * direction) @ terms.T) ** 2 for direction in span)
    left = np.maximum(misses @ misses - overlaps**2 / room, 1e-12 * (misses @ misses))
    lengths = np.where(
        room > 1e-10 * squares, len(misses) / 2 * np.log(left) + library.costs, np.inf
    )
    for at, row in enumerate(lengths.argmin(axis=1).tolist()):
        if np.isfinite(lengths[at, row]):
            step = overlaps[at, row] / room[at, row] / scales[at] / sizes[row]
            yield float(lengths[at, row]), at, row, float(step)


def _add_term(node: Formula, term: Formula, step: float, _: float) -> Iterator[Formula]:
    # The step assumes that the other constants move too, so the fit starts well short of it.
    yield add(node, mul(constant(step / 100), term))


def _scale(node: Formula, term: Formula, step: float, reach: float) -> Iterator[Formula]:
    """Three factors that agree to first order."""
    step = float(np.clip(step, -BOLDEST / reach, BOLDEST / reach))
    yield mul(node, add(ONE, mul(constant(step), term)))
    if term != ONE:
        yield mul(node, power(add(ONE, mul(constant(-step), term)), -1))
        yield mul(node, call("exp", mul(constant(step), term)))


def _raise(node: Formula, base: Formula, step: float, _: float) -> Iterator[Formula]:
    yield mul(node, power(base, constant(step / 100)))
