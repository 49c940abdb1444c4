"""The PySR back end against a stand-in, since importing the real one starts Julia."""

import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

import numpy as np
import pandas as pd
import pytest
import sympy

from lmm_agent import LmmError, SymbolicRegressor

TABLE = pd.DataFrame(np.random.default_rng(0).uniform(1, 5, (30, 2)), columns=["N", "a b"])
Y = TABLE["N"] * TABLE["a b"] + 2


def test_its_formulas_are_refitted_and_shown_in_the_frames_names(monkeypatch):
    seen = {}

    class PySRRegressor:
        def __init__(self, **options):
            seen.update(options)

        def fit(self, x, y):
            seen["x"] = x
            found = ["11.2", "x0 + zoo", "Abs(x0)", "x0*x1 + 1.93"]
            self.equations_ = {"sympy_format": [sympy.sympify(text) for text in found]}

    module = ModuleType("pysr")
    module.__spec__, module.PySRRegressor = ModuleSpec("pysr", None), PySRRegressor
    monkeypatch.setitem(sys.modules, "pysr", module)
    model = SymbolicRegressor(backend="pysr", random_state=7).fit(TABLE, Y)
    assert model.expression_ == sympy.Symbol("N") * sympy.Symbol("a b") + 2
    assert model.front_[-1].expression == model.expression_
    assert (type(seen["x"]), seen["random_state"], seen["deterministic"]) == (np.ndarray, 7, True)


def test_without_pysr_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pysr", None)
    with pytest.raises(LmmError, match=r"lmm-agent\[pysr\]"):
        SymbolicRegressor(backend="pysr").fit(TABLE, Y)
