"""Directed mutation: the edits to a formula that its derivatives say will help most.

A small term added or multiplied in at some node moves the result by that term times the slope at
the node. So one matrix product rates every term at every node, with the present constants free
to adjust, and only the best few edits need a real fit.
"""

from collections.abc import Iterator

import numpy as np

from lmm_agent.equations.blocks import Blocks, logarithms
from lmm_agent.equations.contest import Contest
from lmm_agent.equations.fitting import Tape, unit_rows
from lmm_agent.equations.formula import ONE, Array, Formula, add, call, constant, mul, power
from lmm_agent.equations.library import Library, join, listed
from lmm_agent.equations.pursuit import orthonormal, outside

TERMS = 400
BOLDEST = 0.5
"""The most that an edit may change a node by at first, as a share of its value."""


def edits(contest: Contest, blocks: Blocks, formula: Formula, count: int) -> Iterator[Formula]:
    """The formula with a term added, a factor put in, or a power taken, at its `count` best nodes."""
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
        rated += [
            (length, way, *edit) for length, *edit in _rate(directions, library, span, misses)
        ]
    previous = None
    for length, way, at, row, step in sorted(rated):
        if count and (previous is None or abs(length - previous) > 1e-6):  # else the same edit
            edit, _, library = ways[way]
            reach = float(np.abs(library.values[int(row)]).max())
            for node in edit(tape.nodes[int(at)], library.formula(int(row)), step, reach):
                yield formula.replace({int(at): node})
            previous, count = length, count - 1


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
