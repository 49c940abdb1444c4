"""Beam orthogonal matching pursuit: the few rows of a library that best sum to a target."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from lmm_agent.equations.fitting import unit_rows
from lmm_agent.equations.formula import Array
from lmm_agent.equations.library import Library

TERM_COST = 5.0
"""The nats in one more coefficient, on top of the cost of its row."""
DEPENDENT = 1e-12
"""A row with less of its square outside those already chosen adds only rounding error."""
EXCHANGES = 4
SOLVED = 1e-22
"""The share of the target's square that an exact combination leaves."""


@dataclass(frozen=True, slots=True)
class Effort:
    """How hard to look.

    Combinations have up to `depth` rows. `width` of each size are extended and `keep` returned.
    The cheapest `openings` rows are each tried as a first term, however poorly they fit alone.
    """

    depth: int
    width: int
    keep: int = 1
    openings: int = 0


@dataclass(frozen=True, slots=True)
class Combination:
    """Rows of a library with their coefficients. `base` holds those of the rows always included."""

    rows: tuple[int, ...]
    coefficients: Array
    base: Array


@dataclass(frozen=True, slots=True)
class _Beam:
    """The partial combinations of one depth, one to a row of each array."""

    chosen: list[tuple[int, ...]]
    bases: Array  # an orthonormal basis of each one's rows
    misses: Array  # what is left of the target
    room: Array  # the square of each library row that lies outside the basis
    costs: Array

    def merge(self, other: "_Beam") -> "_Beam":
        return _Beam(
            self.chosen + other.chosen,
            np.concatenate([self.bases, other.bases]),
            np.concatenate([self.misses, other.misses]),
            np.concatenate([self.room, other.room]),
            np.concatenate([self.costs, other.costs]),
        )

    @property
    def leading_length(self) -> float:
        """The description length, roughly, of the first combination, which is the best."""
        misses = self.misses[0]
        return float(len(misses) / 2 * np.log(misses @ misses) + self.costs[0])


def pursue(
    library: Library, target: Array, weights: Array, effort: Effort, base: Array | None = None
) -> list[Combination]:
    """The best combinations of each size, for as long as they improve, or an exact one alone.

    The rows of `base` are in every combination, free of charge. A row that is not finite is never
    chosen.
    """
    fixed = np.empty((0, len(target))) if base is None else base * weights
    goal = target * weights
    if not len(library) or not np.isfinite(goal @ goal) or not np.isfinite(fixed).all():
        return []
    span = orthonormal(fixed)
    atoms = outside(unit_rows(library.values * weights)[0], span)
    room = np.einsum("ij,ij->i", atoms, atoms)
    beam = _Beam(
        [()], np.empty((1, 0, len(goal))), outside(goal[None], span), room[None], np.zeros(1)
    )
    start = beam
    found: list[tuple[int, ...]] = []
    shortest, stalls = np.inf, 0
    for _ in range(min(effort.depth, len(goal) - len(span) - 2)):
        if (deeper := _deepen(beam, atoms, library.costs, effort.width)) is None:
            break
        beam = _exchange(deeper, start, atoms, library.costs, effort.width)
        if effort.openings and len(beam.chosen[0]) == 1:
            beam = beam.merge(_open(start, atoms, library.costs, effort.openings))
        left = np.einsum("ij,ij->i", beam.misses, beam.misses)
        if left.min() <= SOLVED * (goal @ goal):
            found = [beam.chosen[int(np.argmax(left <= SOLVED * (goal @ goal)))]]
            break
        if beam.leading_length < shortest:
            shortest, found = beam.leading_length, found + beam.chosen[: effort.keep]
        elif (stalls := stalls + 1) == 2:
            break
    return [_solve(rows, library.values[list(rows)] * weights, fixed, goal) for rows in found]


def _deepen(beam: _Beam, atoms: Array, costs: Array, width: int) -> _Beam | None:
    left = np.einsum("ij,ij->i", beam.misses, beam.misses)[:, None]
    after = np.maximum(left - (beam.misses @ atoms.T) ** 2 / beam.room, 1e-13 * left + 1e-300)
    lengths = atoms.shape[1] / 2 * np.log(after) + beam.costs[:, None] + costs
    flat = np.where(beam.room > DEPENDENT, lengths, np.inf).ravel()
    best = np.argpartition(flat, min(4 * width, len(flat) - 1))[: 4 * width]
    picks: dict[tuple[int, ...], tuple[int, int]] = {}
    for index in best[np.lexsort((best, flat[best]))].tolist():
        parent, row = divmod(index, len(atoms))
        if flat[index] < np.inf and len(picks) < width:
            picks.setdefault(tuple(sorted((*beam.chosen[parent], row))), (parent, row))
    if not picks:
        return None

    parents, rows = np.array(list(picks.values())).T
    return _extend(beam, atoms, costs, parents, rows)


def _extend(
    beam: _Beam, atoms: Array, costs: Array, parents: NDArray[np.intp], rows: NDArray[np.intp]
) -> _Beam:
    bases, new = beam.bases[parents], atoms[rows]
    for _ in range(2):  # once leaves too much rounding error when rows are nearly parallel
        new = new - np.einsum("bk,bkn->bn", np.einsum("bkn,bn->bk", bases, new), bases)
    new, misses = unit_rows(new)[0], beam.misses[parents]
    return _Beam(
        [tuple(sorted((*beam.chosen[p], int(r)))) for p, r in zip(parents, rows, strict=True)],
        np.concatenate([bases, new[:, None]], axis=1),
        misses - new * np.einsum("bn,bn->b", new, misses)[:, None],
        beam.room[parents] - (new @ atoms.T) ** 2,
        beam.costs[parents] + costs[rows] + TERM_COST,
    )


def _exchange(beam: _Beam, start: _Beam, atoms: Array, costs: Array, width: int) -> _Beam:
    """Swap rows of the leading combination for better ones, undoing early greedy choices."""
    first, size = beam, len(beam.chosen[0])
    for _ in range(EXCHANGES if size > 1 else 0):
        subsets = list(combinations(beam.chosen[0], size - 1))
        bases = np.linalg.qr(atoms[np.array(subsets)].transpose(0, 2, 1))[0].transpose(0, 2, 1)
        overlaps = (bases.reshape(-1, atoms.shape[1]) @ atoms.T).reshape(size, size - 1, -1)
        fewer = _Beam(
            subsets,
            bases,
            start.misses - np.einsum("bk,bkn->bn", bases @ start.misses[0], bases),
            start.room - np.einsum("bkl,bkl->bl", overlaps, overlaps),
            (costs[np.array(subsets)] + TERM_COST).sum(axis=1),
        )
        swapped = _deepen(fewer, atoms, costs, width)
        if swapped is None or swapped.leading_length > beam.leading_length - 0.01:
            break
        beam = swapped
    return beam if beam is first else beam.merge(first)


def _open(start: _Beam, atoms: Array, costs: Array, count: int) -> _Beam:
    rows = np.argsort(np.where(start.room[0] > DEPENDENT, costs, np.inf), kind="stable")[:count]
    return _extend(start, atoms, costs, np.zeros_like(rows), rows)


def _solve(rows: tuple[int, ...], chosen: Array, fixed: Array, goal: Array) -> Combination:
    solution = least_squares(np.concatenate([chosen, fixed]), goal)
    return Combination(rows, solution[: len(rows)], solution[len(rows) :])


def least_squares(rows: Array, goal: Array) -> Array:
    """The coefficients with which `rows` come closest to `goal`, whatever their scales."""
    unit, lengths = unit_rows(rows)
    return np.asarray(np.linalg.lstsq(unit.T, goal)[0] / lengths, dtype=np.float64)


def orthonormal(rows: Array) -> Array:
    """Orthonormal rows that span the given ones."""
    if not len(rows):
        return rows
    _, strengths, directions = np.linalg.svd(unit_rows(rows)[0], full_matrices=False)
    return np.asarray(directions[strengths > 1e-10], dtype=np.float64)


def outside(rows: Array, span: Array) -> Array:
    """The part of each row that orthonormal rows do not span."""
    return rows - (rows @ span.T) @ span if len(span) else rows
