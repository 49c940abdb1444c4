"""A function's parameters as one pydantic model, which gives both the schema and the validation.

Importing this module imports pydantic, so that waits until the first function becomes a tool.
"""

from __future__ import annotations

import inspect
import re
import reprlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from inspect import Parameter
from typing import Annotated, Any, get_args, get_origin
from weakref import WeakKeyDictionary

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, create_model
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema

from lmm_agent.core.arguments import ArgumentError
from lmm_agent.core.callables import (
    definition,
    docstring_of,
    fixed_keywords,
    local_names,
    name_of,
    resolve,
)
from lmm_agent.core.context import context_parameter
from lmm_agent.core.errors import UsageError
from lmm_agent.core.schema import Schema, inlined
from lmm_agent.core.strict import without_placeholders
from lmm_agent.declaring.docstrings import Docstring, read_docstring

_NOISE = frozenset({"title", "discriminator"})  # one repeats the name, one holds references
_PLAIN_TYPES = {kind.__name__: kind for kind in (str, int, float, bool, list, dict)}
_TYPE_OF_DEFAULT: dict[type, Any] = {bool: bool, str: str, int: int | float, float: float}
_FAULTS = {"missing": "is missing", "extra_forbidden": "is unknown"}

# A model costs far more than an agent does, so all the agents that have a function share one.
_known: WeakKeyDictionary[Any, dict[object, Signature]] = WeakKeyDictionary()


class _QuietSchema(GenerateJsonSchema):
    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012


@dataclass(frozen=True)
class Signature:
    """How to describe a function, check arguments for it and call it."""

    description: str
    parameters: Schema
    returns: Schema | None
    context_parameter: str | None
    _model: type[BaseModel]
    _fields: Mapping[str, Parameter]
    _fixed: frozenset[str]
    _passed: tuple[Parameter, ...]

    @cached_property
    def _takes_keywords(self) -> bool:
        return all(p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY) for p in self._passed)

    def check(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The supplied arguments as the annotated types, or ``ArgumentError``."""
        if fixed := self._fixed.intersection(arguments):  # or **kwargs would let them through
            raise ArgumentError(f"{min(fixed)} is unknown")
        try:
            model = self._model.model_validate(arguments)
        except ValidationError as error:
            if (meant := without_placeholders(arguments, self.parameters)) is not arguments:
                return self.check(meant)
            raise ArgumentError("; ".join(map(_fault, error.errors()))) from None
        checked = {
            parameter.name: getattr(model, key)
            for key, parameter in self._fields.items()
            if parameter.name in arguments or _has_no_plain_default(parameter)
        }
        return checked | (model.model_extra or {})

    def bind(self, function: Callable[..., Any], arguments: Mapping[str, Any]) -> partial[Any]:
        """The call, with arguments passed by position where the function takes no keyword."""
        if self._takes_keywords:
            return partial(function, **arguments)
        keywords, positional = dict(arguments), []
        starred = any(p.kind is p.VAR_POSITIONAL for p in self._passed)
        for p in self._passed:
            if p.kind is p.VAR_POSITIONAL:
                positional.extend(keywords.pop(p.name, ()))
            elif p.kind is p.POSITIONAL_ONLY or (starred and p.kind is p.POSITIONAL_OR_KEYWORD):
                positional.append(keywords.pop(p.name, p.default))
        return partial(function, *positional, **keywords)


def signature_of(function: Callable[..., Any]) -> Signature:
    """Read a function without its source, or raise ``UsageError`` naming the parameter at fault."""
    try:
        declared = inspect.signature(function)
    except (TypeError, ValueError) as error:
        raise UsageError(
            f"Cannot read the parameters of {function!r}: {error}. Call it from a def of your own."
        ) from None
    key = (tuple(declared.parameters), fixed_keywords(function), docstring_of(function))
    variants: dict[object, Signature] = {}
    with suppress(TypeError):  # some built-in functions cannot be referred to weakly
        variants = _known.setdefault(definition(function), variants)
    if key not in variants:
        variants[key] = _read(function, declared)
    return variants[key]


def _read(function: Callable[..., Any], declared: inspect.Signature) -> Signature:
    docstring, fixed = read_docstring(docstring_of(function)), fixed_keywords(function)
    free = [p for p in declared.parameters.values() if p.name not in fixed]
    named = tuple(p for p in free if p.kind is not p.VAR_KEYWORD)
    if context := context_parameter(function):
        fixed |= {context}
    # Parameters go by alias, since a model cannot have a field called `_id`, `copy` or `schema`.
    fields = {f"parameter {index}": p for index, p in enumerate(named) if p.name != context}
    build = partial(_model, function, docstring, takes_others=len(named) < len(free))
    try:
        model, schema = build(fields)
    except Exception:
        for key, parameter in fields.items():  # one at a time, to learn which is at fault
            try:
                build({key: parameter})
            except Exception as error:
                raise UsageError(_unsupported(function, parameter, error)) from error
        raise
    returns = _result_schema(declared.return_annotation, function)
    return Signature(docstring.summary, schema, returns, context, model, fields, fixed, named)


def _model(
    function: Callable[..., Any],
    docstring: Docstring,
    fields: Mapping[str, Parameter],
    *,
    takes_others: bool,
) -> tuple[type[BaseModel], Schema]:
    config = ConfigDict(
        extra="allow" if takes_others else "forbid",
        coerce_numbers_to_str=True,
        allow_inf_nan=False,  # NaN would slip past every limit that a hook tests
    )
    definitions: dict[str, Any] = {key: _field(p, function, docstring) for key, p in fields.items()}
    model = create_model("Arguments", __config__=config, **definitions)
    model.model_rebuild(_types_namespace=local_names(function))  # for a local dataclass's fields
    return model, inlined(model.model_json_schema(schema_generator=_QuietSchema), without=_NOISE)


def _field(parameter: Parameter, function: Callable[..., Any], docstring: Docstring) -> Any:
    """The parameter as one ``Annotated`` type. Of two ``Field``s in it, the later wins."""
    name, default = parameter.name, parameter.default
    if parameter.annotation is parameter.empty:
        kind = _implied_type(default, docstring.types.get(name, ""))
    else:
        kind = resolve(parameter.annotation, function)
    kind, *notes = get_args(kind) if get_origin(kind) is Annotated else (kind,)
    description = next((n for n in notes if isinstance(n, str)), docstring.descriptions.get(name))

    if parameter.kind is parameter.VAR_POSITIONAL:
        kind, notes = list[Annotated[kind, Field(), *notes]], [Field(default_factory=list)]  # type: ignore[valid-type]
    elif isinstance(default, FieldInfo):
        notes.append(default)
    elif default is not parameter.empty:
        notes.append(Field(default=default))
    if default is None and kind is not Any:
        kind = kind | None
    described = Field(description=description) if description else Field()
    return Annotated[kind, described, *notes, Field(alias=name)]


def _implied_type(default: Any, stated: str) -> Any:
    """For a parameter with no annotation: the type in the docstring, or that of its default."""
    plain = re.sub(r", *optional$", "", stated.strip())
    return _PLAIN_TYPES.get(plain) or _TYPE_OF_DEFAULT.get(type(default), Any)


def _has_no_plain_default(parameter: Parameter) -> bool:
    """Whether Python could not fill the parameter in, as when its default is in a ``Field``."""
    return parameter.default is parameter.empty or isinstance(parameter.default, FieldInfo)


def _result_schema(annotation: Any, function: Callable[..., Any]) -> Schema | None:
    if annotation is Parameter.empty:
        return None
    try:
        adapter = TypeAdapter(resolve(annotation, function))
        return inlined(adapter.json_schema(schema_generator=_QuietSchema), without=_NOISE)
    except Exception:  # a tool may return anything at all; there is just no schema for it
        return None


def _unsupported(function: Callable[..., Any], parameter: Parameter, error: Exception) -> str:
    where = f'the parameter "{parameter.name}" of {name_of(function)}'
    if isinstance(error, NameError):
        return (
            f"Cannot resolve the type of {where}: {error}. "
            "Define or import it before the tool is made, and not under TYPE_CHECKING."
        )
    if isinstance(error, ImportError):
        return f"The type of {where} needs another package: {error}"
    if getattr(error, "code", None) == "typed-dict-version":
        return f"Before Python 3.12, {where} needs the TypedDict of typing_extensions."
    return (
        f"No request could give {where}: its type, {inspect.formatannotation(parameter.annotation)}"
        ", has no JSON form. Use a plain type, an enum, a dataclass or a pydantic model, "
        "or fix its value with functools.partial."
    )


def _fault(error: Mapping[str, Any]) -> str:
    place = ".".join(map(str, error["loc"]))
    if error["type"] in _FAULTS:
        return f"{place} {_FAULTS[error['type']]}"
    cause = re.sub(r"^: Input\b", "", f": {error['msg']}")
    return f"{place}{cause} (got {reprlib.repr(error['input'])})"
