"""The one scale, from 0 to 1, on which every ability says how sure it is.

A bid says how sure a tool is of a request before it has run, and an answer how sure it is after.
These levels name what is known at each point, so that equal knowledge gives an equal bid.
"""

EXACT = 0.9
"""The request has a form that only this ability has, and every name in it was found."""

UNDERSTOOD = 0.75
"""The ability's grammar read every word."""

SURE = 0.7
"""The request can hardly want anything else. No tool with side effects runs on less."""

LIKELY = 0.6
"""The request is about the ability's own subject, though some of it may not be understood."""

POSSIBLE = 0.5
"""Only trying tells, as with a search."""

UNLIKELY = 0.4
"""The request has some of the ability's words."""

FAINT = 0.3
"""It is worth a try once all else has passed. No tool runs on less."""
