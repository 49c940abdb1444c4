"""A proportional-integral controller whose output is clamped."""

from __future__ import annotations

from dataclasses import dataclass

MAX_CONTROL = 1.0
"""The control runs from 0 (no steering) to this."""


@dataclass(frozen=True, slots=True)
class Controller:
    """``control = kp * error + ki * integral``, clamped. ``after`` gives the next state."""

    kp: float
    ki: float
    integral: float = 0.0
    control: float = 0.0

    def after(self, error: float) -> Controller:
        """The state once ``error``, which is never negative, has been measured.

        Anti-windup: error is summed only as far as the output has room for it. Otherwise a few
        large errors would hold the control at its limit long after the error had fallen.
        """
        integral = self.integral + error
        if self.ki:
            saturating = (MAX_CONTROL - self.kp * error) / self.ki
            integral = min(integral, max(saturating, self.integral))
        control = min(self.kp * error + self.ki * integral, MAX_CONTROL)
        return Controller(self.kp, self.ki, integral, control)
