"""Symbolic regression: the short formula behind a table of numbers.

`regressor` is the public face and `search` the engine under it. Each module in `stages` proposes
formulas; `fitting` sets their constants, `simplifying` shortens them, `scoring` prices them and
`contest` keeps the best of each size. Only `presenting` and `pysr_backend` touch sympy.
"""
