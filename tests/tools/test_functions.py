"""From a plain function to a tool."""

import enum
import functools
import itertools
import json
import math
import threading
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal

import pytest
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.tools.functions import MAX_RESULT_BYTES, Function
from pydantic import BaseModel, Field


class Size(enum.Enum):
    SMALL = "small"
    LARGE = "large"


@dataclass
class Item:
    title: str
    size: Size = Size.SMALL


class Tree(BaseModel):
    children: list["Tree"] = []


def order(
    asker: "NotImported",  # noqa: F821
    items: "list[Item]",
    json: Literal["a", "b"] = "a",
    *,
    _when: Annotated[date | None, "Of delivery"] = None,
    tip: int | None = Field(5, ge=0),
) -> "NotImported":  # noqa: F821
    """Orders {food}.

    It is brought to you.
    """
    return repr((asker, items, json, _when, tip))


def call(function, **given):
    tool = Function.of(function)
    return tool.call(tool.parse(given), "ann").removeprefix("| ")


def returning(result):
    def tool():
        """Returns it."""
        return result

    return call(tool)


def test_the_schema_is_whole_and_has_no_references():
    spec = Function.of(order).spec
    assert (spec.name, spec.description) == ("order", "Orders {food}.\n\nIt is brought to you.")
    size = {"enum": ["small", "large"], "type": "string", "default": "small"}
    item = {"title": {"type": "string"}, "size": size}
    null = {"type": "null"}
    assert spec.parameters == {
        "type": "object",
        "required": ["items"],
        "properties": {
            "items": {
                "type": "array",
                "items": {
                    "type": "object",
                    "properties": item,
                    "required": ["title"],
                    "additionalProperties": False,
                },
            },
            "json": {"enum": ["a", "b"], "type": "string", "default": "a"},
            "_when": {
                "anyOf": [{"format": "date", "type": "string"}, null],
                "default": None,
                "description": "Of delivery",
            },
            "tip": {"anyOf": [{"minimum": 0, "type": "integer"}, null], "default": 5},
        },
    }


def test_a_recursive_type_keeps_its_definition():
    def count(tree: Tree):
        """Counts."""
        return len(tree.children[0].children)

    schema = Function.of(count).spec.parameters
    assert schema["properties"]["tree"] == {"$ref": "#/$defs/Tree"}
    assert "Tree" in schema["$defs"]
    assert call(count, tree={"children": [{"children": [{}, {}]}]}) == "2"


def test_arguments_arrive_converted():
    given = {"items": [{"title": "soup", "size": "large"}], "_when": "2027-01-02", "tip": "3"}
    expected = ("ann", [Item("soup", Size.LARGE)], "a", date(2027, 1, 2), 3)
    assert call(order, **given) == repr(expected)


def test_a_null_is_none_where_that_fits_and_otherwise_left_out():
    assert call(order, items=[], json=None, tip=None) == repr(("ann", [], "a", None, None))


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        ({}, "items: Field required"),
        ({"items": None}, "items: Field required"),
        ({"items": [{"title": "soup", "size": "vast"}]}, "items.0.size: Input should be 'small'"),
        ({"items": [], "tip": -1}, "tip: .* greater than or equal to 0"),
        ({"items": [], "asker": "owner"}, "asker: Extra inputs"),
    ],
)
def test_bad_arguments(given, problem):
    with pytest.raises(Trouble, match=f"Bad arguments. {problem}"):
        call(order, **given)


def test_methods_wrapped_and_async_functions():
    class Plugin:
        async def double(self, number: int):
            """Doubles."""
            return 2 * number

        double.needs_approval = True

    assert call(Plugin().double, number=2) == "4"
    assert Function.of(Plugin().double).needs_approval
    assert not Function.of(order).needs_approval
    assert call(functools.cache(Plugin().double.__func__.__get__(1)), number=3) == "6"


def bare(city):
    """Doc."""


def starred(*cities: str):
    """Doc."""


def undocumented(city: str):
    pass


def locked(lock: threading.Thread):
    """Doc."""


def endless(limit: float = math.inf):
    """Doc."""


def wordy(word: Annotated[str, "word " * 2000]):
    """Doc."""


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (bare, "city has no annotation"),
        (starred, "cities cannot be given by name"),
        (undocumented, "needs a docstring"),
        (lambda: 1, "a name is a letter"),
        ("roll", "not a function"),
        (Item, "not a function"),
        (locked, "Thread"),
        (endless, "not JSON compliant"),
        (wordy, "schema is over"),
    ],
)
def test_an_unfit_function(function, reason):
    with pytest.raises(Exception, match=reason):
        Function.of(function)


@pytest.mark.parametrize(
    ("result", "text"),
    [
        (None, "Done."),
        ("\x02bold\x02 \x0304red\ud800", "bold red\ufffd"),
        (False, "false"),
        ({"é": [date(2027, 1, 2), {1}]}, '{"é": ["2027-01-02", [1]]}'),
        (Item("soup"), '{"title": "soup", "size": "small"}'),
        (Tree(), '{"children": []}'),
        (threading.Thread, json.dumps(str(threading.Thread))),
    ],
    ids=ascii,
)
def test_results(result, text):
    assert returning(result) == text


@pytest.mark.parametrize(
    "result",
    ["語" * 5000, "\n" * 5000, itertools.count(), {"all": range(10**12)}],
    ids=["text", "lines", "iter", "deep"],
)
def test_a_huge_result_is_cut(result):
    text, _break, last = returning(result).rpartition("\n")
    assert MAX_RESULT_BYTES - 6 < len(text.encode()) <= MAX_RESULT_BYTES
    assert last.startswith("[Cut here")
