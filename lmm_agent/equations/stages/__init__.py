"""The stages of the search. Each is a generator of formulas that may fit."""
