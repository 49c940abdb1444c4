"""Goals, and how they are worked through.

``planner`` puts goals in order and ``splitting`` makes them from a compound request. ``progress``
takes them in turn, and ``results`` words each with what came before. ``compound`` does that within
one ``ask``; ``working`` asks each goal by itself, so that ``reflection`` can judge it.
"""
