"""Dividing out the columns that only scale the target, which leaves a smaller problem."""

from collections import Counter
from collections.abc import Iterator
from math import remainder

import numpy as np

from lmm_agent.equations.blocks import Blocks
from lmm_agent.equations.contest import Contest
from lmm_agent.equations.formula import Formula, mul, operands, power, split_exponent
from lmm_agent.equations.stages.shapes import shaped_products, shaped_sums
from lmm_agent.equations.stages.sums import modulated_sums, quotients, sums, transformed_sums

NEARLY = 0.05


def peeled(contest: Contest, blocks: Blocks) -> Iterator[Formula]:
    """The best product's outer powers of columns, times what other stages make of the rest."""
    products = (c for c in contest.population.values() if c.formula.op == "mul")
    scale = _outer_powers(min(products, key=lambda c: c.length, default=contest.best).formula)
    others = [index for index in blocks.columns if index not in scale.columns()]
    values = scale.evaluate(contest.x)
    if not scale.columns() or not others or not np.isfinite(contest.y / values).all():
        return
    rest = Contest(contest.x, contest.y / values, contest.budget, contest.seed)
    rest.weights = contest.weights * np.abs(values)
    fewer = Blocks(contest.x, others, contest.constraints)
    for stage in (sums, transformed_sums, quotients, modulated_sums, shaped_products, shaped_sums):
        for formula in stage(rest, fewer):
            contest.spent, rest.spent = contest.spent + rest.spent, 0.0
            yield mul(scale, formula)


def _outer_powers(product: Formula) -> Formula:
    """The factors that are a nearly whole power of a column that appears nowhere else."""
    uses = Counter(node for node in product.nodes() if node.op == "column")
    powers = map(split_exponent, operands("mul", product))
    return mul(
        *(
            power(base, round(exponent.value))
            for base, exponent in powers
            if uses[base] == 1
            and exponent.is_numeric
            and abs(remainder(exponent.value, 1)) < NEARLY
        )
    )
