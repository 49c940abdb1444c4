"""Settles which letters are constants: "i" is a current in "V = i R", and "c" a speed beside kg."""

from __future__ import annotations

from dataclasses import replace

from lmm_agent.language import wordlists
from lmm_agent.maths.node import Node

_DOUBTFUL = {"e", "i"}


def with_letters_settled(parse: Node) -> Node:
    """The parse with each letter as a variable or a constant, by what the request does with it."""
    nodes = list(parse.walk())
    variables = _DOUBTFUL & _used_as_variables(parse, nodes)
    has_amounts = any(node.op == "QUANTITY" for node in nodes)
    constants = wordlists.table("maths")["constant_letters"] if has_amounts else {}

    def settled(node: Node) -> Node:
        if node.op == "CONSTANT" and node.value in variables:
            return replace(node, op="VARIABLE")
        if node.op == "VARIABLE" and node.value in constants:
            return replace(node, op="PHYSICAL", value=constants[node.value])
        if "e" in variables and node.args and node.args[0].written in ("e^", "e**"):
            return Node("power", (Node("VARIABLE", value="e"), *map(settled, node.args[1:])))
        return replace(node, args=tuple(map(settled, node.args)))

    return settled(parse) if variables or constants else parse


def _used_as_variables(parse: Node, nodes: list[Node]) -> set[str]:
    """Those that are solved for, summed over or given a value, and those in a formula of letters.

    Rearranging holds for any value of a letter, so there it does no harm to leave the value out.
    """
    names = {node.value for node in nodes if node.op in ("UNKNOWN", "DIFFERENTIAL")}
    equations = [node for node in nodes if node.op == "equation"]
    if parse.op in ("given", "given_first"):
        names |= {equation.args[0].value for equation in equations if not equation.args[0].args}
    if parse.op == "solve" and len(parse.variables()) > len(equations) > 0:
        names.add("i")
        names |= {side.value for each in equations for side in each.args[::2] if not side.args}
    if parse.op == "summation" and not names and not parse.args[0].variables():
        names.add("i")
    return names
