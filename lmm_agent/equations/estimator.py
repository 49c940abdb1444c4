"""What the regressors share: scikit-learn's handling of options, and their errors."""

from inspect import signature
from numbers import Integral
from typing import Any, Self

from lmm_agent.core.displaying import Displayed
from lmm_agent.core.errors import UsageError


class NotFittedError(UsageError, AttributeError):
    """A regressor was used before `fit`."""


class DroppedRowsWarning(UserWarning):
    """Rows with missing or infinite values were left out of a fit."""


class Estimator(Displayed):
    """Its options are the parameters of `__init__`, each kept as given under its own name."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in signature(type(self)).parameters}

    def set_params(self, **options: Any) -> Self:
        known = self.get_params()
        if unknown := sorted(options.keys() - known.keys()):
            raise UsageError(f'There is no option "{unknown[0]}"; use {", ".join(known)}.')
        vars(self).update(options)
        return self

    def __repr__(self) -> str:
        defaults = type(self)().get_params()
        changed = (f"{k}={v!r}" for k, v in self.get_params().items() if v != defaults[k])
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_features_in_")

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first.")

    def _check_whole(self, **least: int) -> None:
        for name, bound in least.items():
            if not isinstance(value := getattr(self, name), Integral) or int(value) < bound:
                raise UsageError(f"{name} is {value!r}; give a whole number, {bound} or more.")
