"""A journal's records: endings as bytes that are only data.

Whoever can write to a home can put anything in a record. So reading one imports no module and
calls no function that it names. ``values`` has a fixed table of types, ``arrays`` adds those of
numpy, pandas and polars, and ``classes`` fills in instances of the program's own classes.
``pickles`` and ``pickled_arrays`` read the records of format 1 under the same rule.
"""
