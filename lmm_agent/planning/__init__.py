"""Goals, and how they are worked through.

``planner`` puts goals in order and ``splitting`` makes them from a compound task. ``working``
takes them in turn: ``results`` words each with what came before, and ``reflection`` judges it.
"""
