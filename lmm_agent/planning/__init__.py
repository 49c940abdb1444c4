"""Goals, and how they are worked through.

``planner`` puts goals in order and ``splitting`` makes them from a compound request. ``progress``
takes them in turn. ``placeholders`` finds what their placeholders stand for, ``results`` words each
with what came before, and ``passing`` takes to a tool what cannot be put in words. ``compound``
does that within one ``ask``; ``working`` asks each goal alone, so that ``reflection`` can judge it.
"""
