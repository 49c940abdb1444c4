"""A sympy expression as a tree of plain data, and back. No text is ever parsed."""

from __future__ import annotations

from typing import Any

import sympy

# Only these are built, and those of the second list without working anything out.
_CONTAINERS = "Tuple FiniteSet Interval ImageSet Lambda ConditionSet Integral Derivative"
_OPERATIONS = """
Add Mul Pow Mod Abs Min Max sign floor ceiling factorial binomial gamma erf exp log LambertW
sin cos tan cot sec csc asin acos atan acot atan2 sinh cosh tanh asinh acosh atanh re im
Equality Unequality LessThan GreaterThan StrictLessThan StrictGreaterThan And Or Not
Union Intersection Complement
"""
_OPTIONS: dict[str, dict[str, bool]] = {
    **{name: {} for name in _CONTAINERS.split()},
    **{name: {"evaluate": False} for name in _OPERATIONS.split()},
}
_CONSTANTS = """
Pi Exp1 ImaginaryUnit Infinity NegativeInfinity ComplexInfinity NaN true false
EmptySet Naturals Naturals0 Integers Reals Complexes
"""
_MOST_BITS = 100_000  # of precision, which sympy allocates at once
_CONSTANT_NAMES = {getattr(sympy.S, name): name for name in _CONSTANTS.split()}


def to_tree(node: Any) -> list[Any]:
    """``[NAME, *ARGUMENTS]``, or ``LookupError`` if a part is of a kind that is not sent."""
    name = type(node).__name__
    if isinstance(node, sympy.Rational):
        return ["Rational", node.p, node.q]
    if isinstance(node, sympy.Float):
        exact = sympy.Rational(node)
        return ["Float", exact.p, exact.q, node._prec]
    if name in ("Symbol", "Dummy"):
        index = getattr(node, "dummy_index", None)
        return [name, node.name, dict(node._assumptions_orig), index]
    if name in _OPTIONS:
        return [name, *map(to_tree, node.args)]
    return ["Constant", _CONSTANT_NAMES[node]]


def from_tree(tree: Any) -> Any:
    """The reverse of ``to_tree``."""
    match tree:
        case ["Rational", int(p), int(q)]:
            return sympy.Rational(p, q)
        case ["Float", int(p), int(q), int(bits)] if 0 < bits <= _MOST_BITS:
            return sympy.Float(sympy.Rational(p, q), precision=bits)
        case ["Symbol", str(name), dict(assumptions), None]:
            return sympy.Symbol(name, **assumptions)
        case ["Dummy", str(name), dict(assumptions), int(index)]:
            return sympy.Dummy(name, dummy_index=index, **assumptions)
        case ["Constant", str(name)] if name in _CONSTANT_NAMES.values():
            return getattr(sympy.S, name)
        case [str(name), *arguments] if name in _OPTIONS:
            return getattr(sympy, name)(*map(from_tree, arguments), **_OPTIONS[name])
    raise ValueError("it holds an expression of an unknown kind")
