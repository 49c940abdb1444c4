"""A journal's records: endings as bytes that are only data, made with ``lmm_agent.records``.

``pickles`` and ``pickled_arrays`` read the records of format 1, and run no code of theirs either.
"""
