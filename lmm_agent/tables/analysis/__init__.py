"""Analysis of tables: statistics, series, the parts of a change, effects and predictions.

``linking`` adds the words for methods to the tables' domain, and the one grammar reads the phrases
between them. ``grounding`` makes a ``Study`` of the form, and ``running`` hands that to its method:

    ``distributions``   percentiles, spread, outliers
    ``comparing``       correlation, differences between groups
    ``series``          growth, running totals, moving averages, trend
    ``changes``         each group's part of a change
    ``effects``         drivers and adjusted effects
    ``prediction``      what a fitted law gives

Every method gets its rows through ``rows``, from ordinary queries. So it sees what the caller may
see, and all of that or else an error.
"""
