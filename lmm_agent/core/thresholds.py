"""How strong a bid must be before its tool is called."""

LEAST_TO_READ = 0.3
"""The weakest bid on which a read-only tool is called."""

LEAST_TO_ACT = 0.7
"""The weakest bid on which any other tool is called. A wrong action cannot be taken back."""
