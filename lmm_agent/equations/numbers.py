"""Simple exact numbers: small fractions, perhaps times a power of pi."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from lmm_agent.equations.formula import Array

LARGEST_PART = 12
LARGEST_INTEGER = 64
PI_COSTS = {0.0: 0.0, 1.0: 2.5, -1.0: 2.5, 2.0: 4.0, -2.0: 4.0}
ROOT_COST = 4.0
UNLISTED_COST = 8.0


@dataclass(frozen=True, slots=True)
class Simple:
    """`numerator / denominator * pi**pi_power`, or the square root of that."""

    numerator: int
    denominator: int
    pi_power: float
    root: bool = False

    @property
    def value(self) -> float:
        value: float = self.numerator / self.denominator * math.pi**self.pi_power
        return math.sqrt(value) if self.root else value

    @property
    def cost(self) -> float:
        """The nats it takes to write it."""
        fraction = math.log(self.numerator * self.denominator)
        return fraction + PI_COSTS[self.pi_power] + ROOT_COST * self.root


@cache
def _table() -> dict[float, Simple]:
    small = range(1, LARGEST_PART + 1)
    parts = [(p, q) for p in small for q in small if math.gcd(p, q) == 1]
    for large in range(LARGEST_PART + 1, LARGEST_INTEGER + 1):
        parts += [(large, 1), (1, large)]
    numbers = [Simple(p, q, pi) for p, q in parts for pi in PI_COSTS]
    numbers += [Simple(p, q, pi, True) for p, q in parts if p * q < 4 for pi in (0.0, 1.0, -1.0)]
    return {_key(n.value): n for n in sorted(numbers, key=lambda n: -n.cost)}  # the cheapest stays


def _key(value: float) -> float:
    return round(abs(value), 13)


def recognise(value: float) -> Simple | None:
    """The simple number that has this magnitude, if there is one."""
    return _table().get(_key(value))


def number_cost(value: float) -> float:
    """The nats in an exact number."""
    if value.is_integer():
        return math.log(max(abs(value), 1))
    simple = recognise(value)
    return simple.cost if simple else UNLISTED_COST


@cache
def simple_numbers() -> tuple[Array, Array]:
    """Every simple positive number, and the cost of each."""
    numbers = _table().values()
    return np.array([n.value for n in numbers]), np.array([n.cost for n in numbers])
