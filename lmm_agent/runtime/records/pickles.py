"""The records of format 1, which are pickles, read without doing what they say.

A pickle is a list of calls. ``outline`` gives each name in it an inert stand-in that only notes its
arguments, and ``value_of`` makes from those notes the values that a record of today can hold.
"""

from __future__ import annotations

import io
import pickle
import pickletools
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from pathlib import PosixPath, PurePosixPath, PureWindowsPath, WindowsPath
from typing import Any, ClassVar, Self
from zoneinfo import ZoneInfo

from lmm_agent.core.journal import Unpicklable
from lmm_agent.records import classes
from lmm_agent.records.values import FACTORIES
from lmm_agent.runtime.records.pickled_calls import Call, Name

# Format 1 has none of these. The first three find objects without asking ``find_class``.
_REFUSED = {"EXT1", "EXT2", "EXT4", "PUT", "BINPUT", "LONG_BINPUT"}

# A frozen dataclass with slots is pickled as a list. These are its fields as they were then.
_FIELDS = {
    "lmm_agent.core.answer.Answer": (
        "answered text value table kind confidence evidence artifacts trace"
    ),
    "lmm_agent.core.answer.Evidence": "source quote start end page line section",
    "lmm_agent.core.call.NotMine": "reason trace",
    "lmm_agent.runtime.report.Outcome": "persona task status value error tries uncertain",
    "lmm_agent.tables.column.Column": "name kind values present labels unit problem view",
}


class _Note:
    """Stands for whatever a pickle names, and takes whatever is done to it."""

    named: ClassVar[Name]
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    items: list[Any]
    state: Any = None

    def __new__(cls, /, *arguments: Any, **keywords: Any) -> Self:
        note = super().__new__(cls)
        note.arguments, note.keywords, note.items = arguments, keywords, []
        return note

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        self.items.append((key, value))

    def extend(self, items: Any) -> None:
        self.items.extend(items)

    def __call__(self, *arguments: Any) -> _Note:
        """A class method is pickled as ``getattr(cls, name)``, and then called."""
        owner, method = self.arguments
        return _noting(owner.named.module, f"{owner.named.name}.{method}")(*arguments)


class _Outliner(pickle.Unpickler):
    def find_class(self, module: str, name: str, /) -> type[_Note]:
        return _noting(module, name)


def _noting(module: str, name: str) -> type[_Note]:
    return type("Note", (_Note,), {"named": Name(module, name)})


def outline(data: bytes) -> Any:
    """The built-in values of a pickle, with a note in the place of each other object."""
    if any(opcode.name in _REFUSED for opcode, _, _ in pickletools.genops(data)):
        raise ValueError("This pickle is not from a journal.")
    return _Outliner(io.BytesIO(data)).load()


def value_of(data: bytes, text: str) -> Any:
    """The pickled value or, if it cannot be made, a stand-in that shows ``text``."""
    try:
        value = _Maker().made(outline(data))
    except Exception:  # it was never pickled, or it contains itself
        return Unpicklable(text)
    return Unpicklable(text) if isinstance(value, Unpicklable | Name) else value


class _Maker:
    def __init__(self) -> None:
        self._made: dict[int, tuple[object, Any]] = {}  # holds each part, so its id stays its own

    def made(self, part: Any) -> Any:
        if id(part) not in self._made:
            self._made[id(part)] = part, self._make(part)
        return self._made[id(part)][1]

    def _make(self, part: Any) -> Any:
        if type(part) in (list, tuple, set, frozenset):
            return type(part)(map(self.made, part))
        if type(part) is dict:
            return {self.made(key): self.made(value) for key, value in part.items()}
        if isinstance(part, type) and issubclass(part, _Note):
            return _constant(part.named)
        if not isinstance(part, _Note):
            return part
        details = (part.arguments, part.keywords, part.state, tuple(part.items))
        call = Call(part.named.module, part.named.name, *map(self.made, details))
        try:
            return _result(call)
        except Exception:
            return Unpicklable(f"{call.module}.{call.name}")


def _constant(name: Name) -> Any:
    if name.module.startswith("pandas") and name.name == "NA":
        from lmm_agent.records.arrays import CODECS

        return CODECS["pandas.NAType"].make()
    return name


def _result(call: Call) -> Any:
    library = call.module.partition(".")[0]
    if library in ("numpy", "pandas", "polars", "pyarrow"):
        from lmm_agent.runtime.records.pickled_arrays import MAKERS

        return MAKERS[f"{library}.{call.name}"](call)
    if library == "sympy":
        return _expression(call)
    if (kind := _VALUES.get(f"{library}.{call.name}")) is not None:
        return kind(*call.arguments)
    if (make := _MAKERS.get(f"{library}.{call.name}")) is not None:
        return make(call)
    return _instance(call)


def _instance(call: Call) -> Any:
    kind, items, state = classes.find(call.module, call.name), call.arguments, call.state or {}
    if isinstance(state, list):
        names = _FIELDS.get(f"{call.module}.{call.name}", "").split() or [*classes.fields_of(kind)]
        state = dict(zip(names[: len(state)], state, strict=True))
    elif isinstance(state, tuple):  # the instance's dict, and its slots
        state = (state[0] or {}) | state[1]
    state = dict(state)
    state |= state.pop("__dict__", {})  # pydantic's way
    if issubclass(kind, OSError) and len(items) > 1:
        state |= zip(("errno", "strerror", "filename"), items, strict=False)
        items = items[:2]
    if call.module == "uuid":
        state["is_safe"] = classes.make("uuid", "SafeUUID", (state.get("is_safe"),), {})
    return classes.make(call.module, call.name, items, state)


def _expression(call: Call) -> Any:
    import sympy

    from lmm_agent.maths.trees import from_tree, to_tree

    match call.name, call.arguments:
        case "Integer", [int(whole)]:
            return sympy.Integer(whole)
        case "Rational", [int(above), int(below)]:
            return sympy.Rational(above, below)
        case "Float", [(int(sign), str(digits), int(power), int(bits))]:
            return sympy.Float((sign, digits, power, bits), precision=call.keywords["precision"])
        case "Symbol", [str(name)]:
            return from_tree(["Symbol", name, call.keywords, None])
        case (("Zero" | "One" | "NegativeOne" | "Half") as name, []):
            return getattr(sympy.S, name)
        case name, []:
            return from_tree(["Constant", name])
    return from_tree([call.name, *map(to_tree, call.arguments)])


def _enum_member(call: Call) -> Any:
    """As the first releases of Python 3.11 pickle one."""
    owner, member = call.arguments
    return classes.find(owner.module, owner.name)._member_map_[member]


def _defaultdict(call: Call) -> Any:
    factory = next((name.name for name in call.arguments if name.module == "builtins"), "")
    return defaultdict(FACTORIES.get(factory), call.items)


_VALUES: dict[str, Any] = {
    f"{kind.__module__.partition('.')[0]}.{kind.__name__}": kind
    for kind in (
        *(complex, range, slice, Decimal, Fraction, Counter),
        *(date, datetime, time, timedelta, timezone),
        *(PosixPath, PurePosixPath, WindowsPath, PureWindowsPath),
    )
}
_MAKERS: dict[str, Callable[[Call], Any]] = {
    "builtins.bytearray": lambda call: bytearray(b"".join(call.arguments)),
    "builtins.getattr": _enum_member,
    "collections.OrderedDict": lambda call: OrderedDict(call.items),
    "collections.defaultdict": _defaultdict,
    "collections.deque": lambda call: deque(call.items, *call.arguments[1:]),
    "zoneinfo.ZoneInfo._unpickle": lambda call: ZoneInfo(call.arguments[0]),
    "pytz._UTC": lambda _: ZoneInfo("UTC"),
    "pytz._p": lambda call: ZoneInfo(call.arguments[0]),
    "lmm_agent.Unpicklable": lambda call: Unpicklable(*call.state),
}
