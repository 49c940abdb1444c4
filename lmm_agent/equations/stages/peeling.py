"""Dividing out the columns that only scale the target, which leaves a smaller problem."""

from collections.abc import Iterator

import numpy as np

from lmm_agent.equations.blocks import Blocks
from lmm_agent.equations.contest import Contest
from lmm_agent.equations.formula import Formula, mul, operands, split_exponent
from lmm_agent.equations.stages.shapes import shaped_products, shaped_sums
from lmm_agent.equations.stages.sums import quotients, sums, transformed_sums


def peeled(contest: Contest, blocks: Blocks) -> Iterator[Formula]:
    """The leader's outer powers of columns, times whatever the other stages make of the rest."""
    factors = operands("mul", contest.best.formula)
    outer = [factor for factor in factors if _is_plain_power(factor)]
    inner = {index for factor in factors if factor not in outer for index in factor.columns()}
    scale = mul(*(factor for factor in outer if inner.isdisjoint(factor.columns())))
    others = [index for index in blocks.columns if index not in scale.columns()]
    values = scale.evaluate(contest.x)
    if not scale.columns() or not others or not np.isfinite(contest.y / values).all():
        return
    rest = Contest(contest.x, contest.y / values, contest.budget, contest.seed)
    rest.weights = contest.weights * np.abs(values)
    fewer = Blocks(contest.x, others)
    for stage in (sums, transformed_sums, quotients, shaped_products, shaped_sums):
        for formula in stage(rest, fewer):
            contest.spent, rest.spent = contest.spent + rest.spent, 0.0
            yield mul(scale, formula)


def _is_plain_power(factor: Formula) -> bool:
    base, exponent = split_exponent(factor)
    return base.op == "column" and exponent.op == "number" and exponent.value.is_integer()
