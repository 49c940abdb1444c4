"""Functions as tools. Every annotation in this file is postponed."""

from __future__ import annotations

import functools
import inspect
import json
import pickle
import socket
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Optional

import pytest
from pydantic import BaseModel, Field

from lmm_agent import LmmError, Tool, tool
from lmm_agent.core.arguments import ArgumentError
from lmm_agent.declaring.functions import as_tool

if TYPE_CHECKING:
    from fractions import Fraction


class Size(Enum):
    SMALL = "small"
    LARGE = "large"


class Address(BaseModel):
    title: str
    floor: int = 0


@dataclass
class Parcel:
    grams: float
    to: Address


class Folder(BaseModel):
    children: list[Folder] = []


def taking(annotation):
    def function(value):
        return value

    function.__annotations__ = {"value": annotation}
    return as_tool(function)


def call(function, /, **arguments):
    made = as_tool(function)
    return made.bind(made.check(arguments))()


@pytest.mark.parametrize(
    ("annotation", "schema", "given", "received", "wrong"),
    [
        ("int", {"type": "integer"}, "3", 3, 2.5),
        ("str", {"type": "string"}, 90210, "90210", ["a"]),
        ("float", {"type": "number"}, 1, 1.0, "nan"),
        ("bool", {"type": "boolean"}, False, False, "perhaps"),
        (Literal["cup"], {"const": "cup"}, "cup", "cup", "mug"),
        ("Literal['tea', 'coffee']", {"enum": ["tea", "coffee"]}, "tea", "tea", "milk"),
        ("Size", {"enum": ["small", "large"]}, "small", Size.SMALL, "huge"),
        ("Optional[str]", {"anyOf": [{"type": "string"}, {"type": "null"}]}, None, None, []),
        ("list[int]", {"items": {"type": "integer"}}, ["1", 2], [1, 2], ["x"]),
        ("date", {"format": "date"}, "2031-02-03", date(2031, 2, 3), "2031-02-30"),
        ("datetime", {"format": "date-time"}, "2031-02-03T15:00", datetime(2031, 2, 3, 15), "x"),
        ("Path", {"format": "path"}, "a/b.txt", Path("a/b.txt"), []),
        ("Decimal", {}, "0.10", Decimal("0.10"), "ten"),
        ("Annotated[int, Field(ge=1, le=9)]", {"minimum": 1, "maximum": 9}, 9, 9, 10),
        ("Annotated[int, 'How many.']", {"description": "How many."}, 1, 1, "x"),
        ("Address", {"required": ["title"]}, {"title": "HQ"}, Address(title="HQ"), {}),
        (
            "Parcel",
            {"required": ["grams", "to"]},
            {"grams": 5, "to": {"title": "HQ"}},
            Parcel(5.0, Address(title="HQ")),
            {"grams": 5, "to": {}},
        ),
        ("Folder", {"type": "object"}, {"children": [{}]}, Folder(children=[Folder()]), 1),
    ],
)
def test_one_type_gives_schema_and_validation(annotation, schema, given, received, wrong):
    made = taking(annotation)
    assert made.parameters["properties"]["value"].items() >= schema.items()
    assert '"$' not in json.dumps(made.parameters)
    value = made.check({"value": given})["value"]
    assert (value, type(value)) == (received, type(received))
    with pytest.raises(ArgumentError, match=r"^value"):
        made.check({"value": wrong})


def test_the_whole_schema():
    def order(to: Address, size: Optional[Size] = None) -> list[int]:  # noqa: UP045
        """Order a drink.

        Args:
            size: The cup.
        """

    made = as_tool(order)
    assert (made.name, made.description) == ("order", "Order a drink.")
    assert made.returns == {"type": "array", "items": {"type": "integer"}}
    assert made.parameters == {
        "type": "object",
        "additionalProperties": False,
        "required": ["to"],
        "properties": {
            "to": {
                "type": "object",
                "required": ["title"],
                "properties": {
                    "title": {"type": "string"},
                    "floor": {"type": "integer", "default": 0},
                },
            },
            "size": {
                "anyOf": [{"type": "string", "enum": ["small", "large"]}, {"type": "null"}],
                "default": None,
                "description": "The cup.",
            },
        },
    }


@pytest.mark.parametrize(
    "annotation", [socket.socket, "list[socket.socket]", "Fraction", "Missing", "not a type", 3]
)
def test_an_unknown_type_fails_at_once_and_names_its_parameter(annotation):
    def send(text: str, line): ...

    send.__annotations__["line"] = annotation
    with pytest.raises(LmmError, match='parameter "line" of send'):
        tool(send)


def test_a_result_may_be_of_any_type():
    def third() -> Fraction: ...
    def line() -> socket.socket: ...

    assert as_tool(third).returns is as_tool(line).returns is None


def test_local_types_and_those_of_a_class_body_resolve():
    class Colour(Enum):
        RED = "red"

    class Painter:
        class Brush(Enum):
            FINE = "fine"

        def date(self): ...

        @tool
        def paint(self, colour: Colour, brush: Brush, day: date):
            return colour, brush, day.year

    painted = call(Painter().paint, colour="red", brush="fine", day="2031-01-01")
    assert painted == (Colour.RED, Painter.Brush.FINE, 2031)


def test_a_local_dataclass_may_hold_a_local_type():
    class Colour(Enum):
        RED = "red"

    @dataclass
    class Tin:
        colour: Colour

    def buy(tins: list[Tin]):
        return tins

    assert call(buy, tins=[{"colour": "red"}]) == [Tin(Colour.RED)]


def test_no_source_is_needed():
    cell = {}
    source = "from pathlib import Path\ndef suffix(path: 'Path'):\n  'Tell.'\n  return path.suffix"
    exec(compile(source, "<cell>", "exec"), cell)
    assert call(cell["suffix"], path="a.txt") == ".txt"


def test_unannotated_parameters_take_a_hint_from_the_docstring_or_default():
    def loose(anything, count, loud=False, ratio=1, note: str = None):  # noqa: RUF013
        """Do it.

        Args:
            count (int): How many.
        """
        return anything, count, loud, ratio, note

    arguments = {"anything": [1], "count": "2", "loud": "yes", "ratio": 0.5, "note": None}
    assert call(loose, **arguments) == ([1], 2, True, 0.5, None)


def test_defaults_stay_the_functions_own_and_a_field_gives_its_value():
    marker = object()

    def f(seen=marker, n: int = Field(4, ge=1), m: Annotated[int, Field(default=5)] = 6):
        return seen, n, m

    assert call(f) == (marker, 4, 6)
    with pytest.raises(ArgumentError, match=r"^n should be greater"):
        call(f, n=0)


def test_any_parameter_name_and_kind_works():
    def f(_id: int, skipped=1, /, copy=2, *schema: int, model_config: str, **function):
        return _id, skipped, copy, schema, model_config, function

    assert call(f, _id=0, schema=["7"], model_config="c", x=1) == (0, 1, 2, (7,), "c", {"x": 1})


def test_every_fault_is_named():
    def f(a: int, b: int, c: int): ...

    with pytest.raises(ArgumentError, match=r"a should be .*'x'.*; b is missing; d is unknown"):
        call(f, a="x", c=1, d=2)


class UnitPrice:
    """Price an order."""

    def __call__(self, count: int):
        return count * 2

    def discount(self, count: int):
        return count - 1


@tool(confirm=True, examples="wire {amount}")
def wire(account: str, amount: int, key: str = "", **notes):
    """Send money."""
    return account, amount, key


def test_objects_methods_partials_and_wrappers():
    priced = as_tool(UnitPrice())
    assert (priced.name, priced.description) == ("unit_price", "Price an order.")
    assert call(UnitPrice(), count="2") == 4
    assert call(UnitPrice().discount, count="2") == 1
    assert call(tool(abs, name="size"), x=-2) == 2
    assert call(functools.cache(UnitPrice().discount), count="2") == 1
    assert call(functools.partial(wire, "A1"), amount="5") == ("A1", 5, "")


def test_what_a_partial_fixed_is_hidden_and_cannot_be_overridden():
    fixed = functools.partial(wire, key="secret")
    assert "key" not in as_tool(fixed).parameters["properties"]
    assert as_tool(fixed).confirm
    with pytest.raises(ArgumentError, match="key is unknown"):
        call(fixed, account="A1", amount=1, key="mine")


def test_a_decorated_function_stays_itself():
    assert inspect.isfunction(wire)
    assert wire("A1", 2) == ("A1", 2, "")
    assert pickle.loads(pickle.dumps(wire)) is wire
    made = as_tool(wire)
    made.check({"account": "A1", "amount": 1})
    copy = pickle.loads(pickle.dumps(made))
    assert copy.examples == ("wire {amount}",)
    assert copy.check({"account": "A1", "amount": "1"})["amount"] == 1


@tool(read_only=True)
@functools.cache
def square(n: int):
    return n * n


def test_another_decorator_may_lie_beneath():
    assert pickle.loads(pickle.dumps(square)) is square
    assert as_tool(square).read_only
    assert call(square, n="3") == 9
    assert square.cache_info().misses == 1


def test_declaring_an_existing_function_leaves_it_alone():
    other = pickle.loads(pickle.dumps(tool(wire, name="pay")))
    assert (as_tool(other).name, as_tool(other).confirm) == ("pay", True)
    assert as_tool(wire).name == "wire"
    assert as_tool(tool(call, read_only=True)).read_only
    assert not as_tool(call).read_only


@pytest.mark.parametrize("name", ["", "2fast", "_x", "math.sqrt", "a b", "é", "a\n", "a" * 65])
def test_bad_names(name):
    with pytest.raises(LmmError, match="needs a name"):
        Tool.from_schema(name, "", {}, print)


@pytest.mark.parametrize("name", ["a", "getWeather", "get-weather_2", "a" * 64])
def test_good_names(name):
    assert Tool.from_schema(name, "", {}, print).name == name


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: tool("name"), "options are keywords"),
        (lambda: tool(confirmed=True), 'no option "confirmed"'),
        (lambda: tool(wire, timeout=0), "seconds above 0"),
        (lambda: tool(wire, examples=[1]), "list of strings"),
        (lambda: as_tool(lambda: 1), r"tool\(function, name="),
        (lambda: as_tool(lambda: (yield)), "Return a list"),
    ],
)
def test_misuse(misuse, message):
    with pytest.raises(LmmError, match=message):
        misuse()


@pytest.mark.parametrize(
    "docstring",
    [
        """Book a room.

        It is held for a day.

        Args:
            room (str): The room,
                such as: blue.
            guests: How many.

        Returns:
            room: Not this.
        """,
        """Book a room.

        It is held for a day.

        Parameters
        ----------
        room : str, optional
            The room,
            such as: blue.
        guests
            How many.

        Returns
        -------
        room : str
            Not this.
        """,
        """Book a room.

        It is held for a day.

        :param str room: The room,
            such as: blue.
        :param guests: How many.
        :type guests: int
        :returns: Not this.
        """,
        """Book a room. It is held for a day.
        Args:
        room: The room, such as: blue.
        guests: How many.
        """,
    ],
)
def test_docstring_styles(docstring):
    def book(room: str, guests: int): ...

    book.__doc__ = docstring
    made = as_tool(book)
    assert made.description == "Book a room. It is held for a day."
    descriptions = [p["description"] for p in made.parameters["properties"].values()]
    assert descriptions == ["The room, such as: blue.", "How many."]
