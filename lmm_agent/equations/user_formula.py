"""A formula of the user's own: read without running it, and fitted without a first guess."""

import ast
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lmm_agent.core.errors import UsageError
from lmm_agent.equations.blocks import TANGENT, U
from lmm_agent.equations.estimation import Form
from lmm_agent.equations.formula import (
    FUNCTIONS,
    MINUS_ONE,
    Array,
    Formula,
    add,
    call,
    column,
    mul,
    number,
    power,
)
from lmm_agent.equations.presenting import from_sympy
from lmm_agent.equations.pursuit import least_squares
from lmm_agent.equations.stages.cycles import strongest_rate

MAX_FORM_CHARS = 500
DRAWS, POLISHED, STEPS = 600, 12, 60
"""First guesses that are drawn, the best of them that are fitted, and the most steps for each."""

_BINARY: dict[type, Callable[[Formula, Formula], Formula]] = {
    ast.Add: add,
    ast.Sub: lambda a, b: add(a, mul(MINUS_ONE, b)),
    ast.Mult: mul,
    ast.Div: lambda a, b: mul(a, power(b, -1)),
    ast.Pow: power,
}
_CALLS = {
    **{name: call(name, U) for name in FUNCTIONS},
    "ln": call("log", U),
    "log10": mul(number(1 / math.log(10)), call("log", U)),
    "sqrt": power(U, 0.5),
    "tan": TANGENT,
}


def read_form(form: Any, columns: Sequence[str]) -> tuple[Formula, tuple[str, ...]]:
    """A `Form`'s template, and the names of its constants: all that are not `columns`."""
    names = list(columns)
    if isinstance(form, str):
        template = _read_text(form, names)
    elif hasattr(form, "free_symbols"):
        names += sorted({symbol.name for symbol in form.free_symbols} - set(columns))
        try:
            template = from_sympy(form, names, floats=number)
        except ValueError as error:
            raise UsageError(f"{error} Its functions are {', '.join(FUNCTIONS)}.") from None
    else:
        raise UsageError(f'form is {form!r:.60}; give a sympy expression, or text like "a*x0 + b".')
    if len(names) == len(columns):
        raise UsageError("The form has no constant to fit: every name in it is a column.")
    if min(template.columns(), default=len(columns)) >= len(columns):
        raise UsageError(f"The form names none of the columns, which are {', '.join(columns)}.")
    return template, tuple(names[len(columns) :])


def _read_text(text: str, names: list[str]) -> Formula:
    if len(text) > MAX_FORM_CHARS:
        raise UsageError(f"The form is longer than {MAX_FORM_CHARS} characters, the limit.")
    source = text.strip().replace("^", "**")
    try:
        return _read_node(ast.parse(source, mode="eval").body, source, names)
    except (SyntaxError, OverflowError, RecursionError):
        raise UsageError(
            f'The form "{text}" is not a formula. Write its right side only, as in "a*x0 + b". '
            "For names with spaces, give a sympy expression."
        ) from None


def _read_node(node: ast.expr, source: str, names: list[str]) -> Formula:
    """A name that is new joins `names`."""
    read = partial(_read_node, source=source, names=names)
    match node:
        case ast.Constant(int() | float() as value):
            return number(value)
        case ast.Name():
            name = ast.get_source_segment(source, node) or node.id  # Python turns µ into μ
            if name == "pi" and name not in names:
                return number(math.pi)
            if name not in names:
                names.append(name)
            return column(names.index(name))
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            return mul(number(-1 if isinstance(sign, ast.USub) else 1), read(operand))
        case ast.BinOp(left, op, right) if type(op) in _BINARY:
            return _BINARY[type(op)](read(left), read(right))
        case ast.Call(ast.Name(name), [argument], []) if name in _CALLS:
            return _CALLS[name].substitute(read(argument))
    raise UsageError(
        f'A form cannot hold "{ast.unparse(node)}"; use + - * / ** and {", ".join(_CALLS)}.'
    )


def fit_form(
    template: Formula,
    guesses: Mapping[int, float],
    count: int,
    data: tuple[Array, Array, Array],
    seed: int,
) -> Form:
    """The best of several fits of `count` constants to `(x, y, weights)`.

    A constant without a guess starts from the scales of the data, or is solved for if it is linear.
    """
    x, y, weights = data
    linear = [n for n in _linear(template, x.shape[1], count) if n not in guesses]
    starts = _draws(x, y, count, np.random.default_rng(seed))
    starts[:, list(guesses)] = list(guesses.values())
    if len(linear) + len(guesses) == count:
        starts = starts[:1]
    forms = [_solved(Form(template, start), linear, x, y, weights) for start in starts]

    def loss(form: Form) -> float:
        misses = (form.evaluate(x) - y) * weights
        return total if (total := float(misses @ misses)) < math.inf else math.inf

    best = [form for form in sorted(forms, key=loss)[:POLISHED] if loss(form) < math.inf]
    if not best:
        raise UsageError(
            "The form has no value on some rows, for any constants that were tried. Look for a "
            'root or logarithm of a negative number, or give first guesses, as in start={"a": 2}.'
        )
    fits = [polished(form, x, y, weights) for form in best]
    # Of fits that are as good, such as those with `s` and `-s` in `s**2`, the most positive wins.
    least = min(map(loss, fits)) * (1 + 1e-6) + 1e-20
    equals = (form for form in fits if loss(form) <= least)
    return min(equals, key=lambda form: (int((form.values < 0).sum()), np.abs(form.values).sum()))


def polished(form: Form, x: Array, y: Array, weights: Array) -> Form:
    """The form at the nearest least of its weighted squared error."""
    from scipy.optimize import least_squares as minimise

    scales = np.where(form.values != 0, np.abs(form.values), 1.0)
    found = minimise(
        lambda steps: (replace(form, values=steps * scales).evaluate(x) - y) * weights,
        form.values / scales,
        lambda steps: (replace(form, values=steps * scales).jacobian(x) * weights).T * scales,
        method="lm",
        x_scale="jac",
        ftol=1e-13,
        xtol=1e-13,
        max_nfev=STEPS * len(scales),
    )
    return replace(form, values=found.x * scales) if np.isfinite(found.cost) else form


def _linear(template: Formula, columns: int, count: int) -> list[int]:
    """Constants in which the form is linear, all at once."""

    def degree(node: Formula, among: set[int]) -> float:
        if not node.args:
            return node.op == "column" and node.value - columns in among
        degrees = [degree(arg, among) for arg in node.args]
        if node.op in ("add", "mul"):
            return max(degrees) if node.op == "add" else sum(degrees)
        return math.inf if any(degrees) else 0

    found: set[int] = set()
    for index in range(count):
        if degree(template, found | {index}) <= 1:
            found.add(index)
    return sorted(found)


def _solved(form: Form, linear: list[int], x: Array, y: Array, weights: Array) -> Form:
    if not linear:
        return form
    values = form.values.copy()
    values[linear] = 0.0
    form = replace(form, values=values)
    rest = (y - form.evaluate(x)) * weights
    if np.isfinite(rest).all():
        values[linear] = least_squares(form.jacobian(x)[linear] * weights, rest)
    return form


def _draws(x: Array, y: Array, count: int, random: np.random.Generator) -> Array:
    """Guesses near 1, near the sizes, places and periods in the data, or near their reciprocals."""
    sizes = [1.0, 1.0, np.abs(y).max()]
    for values in x.T[np.ptp(x, axis=0) > 0]:
        rate = strongest_rate(values, y - y.mean())
        sizes += [np.ptp(values) / 4, *np.quantile(values, (0.2, 0.5, 0.8))]
        sizes += [rate, rate / (2 * math.pi)]
    pool = np.array([size for size in sizes if size])
    shape = DRAWS, count
    draws = random.choice(np.concatenate([pool, 1 / pool]), shape)
    draws *= np.exp(random.normal(size=shape) * random.choice([0.0, 0.0, 0.5, 2.0], shape))
    return np.asarray(draws * random.choice([1, 1, 1, -1], shape))
