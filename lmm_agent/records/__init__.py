"""Values as JSON data that keeps their types, for journals, conversations and approvals.

Whoever can write to a home can put anything in a record. So reading one imports no module and
calls no function that it names. ``values`` has a fixed table of types, ``arrays`` adds those of
numpy, pandas and polars, and ``classes`` fills in instances of the program's own classes.
"""
