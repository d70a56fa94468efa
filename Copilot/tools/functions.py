"""Makes a tool of a plain function. It all runs its author's code, so it is for worker threads."""

import asyncio
import inspect
import itertools
import json
import re
import typing
from collections.abc import Callable, Iterator, MutableMapping, Set
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic_core import to_jsonable_python

from ..core.blueprint import ToolSpec
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.plugins import Asker
from ..text.plain import clip, legal, size, unformatted
from ..text.quoting import quoted
from .schemas import bad_arguments, full_schema

MAX_RESULT_BYTES = 8000
# These two are paid for in every request.
_LONGEST_DESCRIPTION = 1000
_LARGEST_SCHEMA = 8000
_NAME = re.compile(r"[A-Za-z]\w{0,63}", re.ASCII)
_ASKER = "asker"


class Shape(NamedTuple):
    """What a function takes. Working it out costs far more than a call."""

    arguments: type[BaseModel]
    schema: dict[str, Any]
    wants_asker: bool


@dataclass(frozen=True)
class Function:
    spec: ToolSpec
    needs_approval: bool
    _function: Callable[..., Any]
    _shape: Shape

    @classmethod
    def of(cls, function: Any, shapes: MutableMapping[object, Shape] | None = None) -> "Function":
        """Raises Trouble, or whatever its annotations make pydantic raise, if it is unfit.

        `shapes` keeps those that have been worked out.
        """
        if not inspect.isroutine(function):
            raise Trouble(_("it is not a function"))
        if not _NAME.fullmatch(function.__name__):
            raise Trouble(_("a name is a letter, then up to 63 letters, digits and underscores"))
        description = legal(inspect.getdoc(function) or "")
        if not 0 < len(description) <= _LONGEST_DESCRIPTION:
            raise Trouble(_("it needs a docstring, of up to %d characters") % _LONGEST_DESCRIPTION)
        shapes = {} if shapes is None else shapes
        # A method is a new object at each look-up.
        plain = getattr(function, "__func__", function)
        shape = shapes[plain] = shapes.get(plain) or _shape(function)
        spec = ToolSpec(function.__name__, description, shape.schema)
        return cls(spec, bool(getattr(function, "needs_approval", False)), function, shape)

    def parse(self, given: dict[str, Any]) -> dict[str, Any]:
        """The function's arguments. A null that it cannot take counts as left out."""
        try:
            parsed = self._shape.arguments.model_validate(given)
        except ValidationError as error:
            refused = {each["loc"][0] for each in error.errors()}
            if nulls := {name for name in refused if given.get(str(name), "") is None}:
                return self.parse({name: each for name, each in given.items() if name not in nulls})
            raise bad_arguments(error) from None
        fields = self._shape.arguments.model_fields
        return {str(fields[name].alias): each for name, each in parsed}

    def call(self, arguments: dict[str, Any], asker: Asker) -> str:
        result = self._function(**arguments, **({_ASKER: asker} if self._shape.wants_asker else {}))
        return _text(asyncio.run(result) if inspect.iscoroutine(result) else result)


def _shape(function: Any) -> Shape:
    parameters = inspect.signature(function).parameters
    # By alias, as pydantic keeps names such as "json" and "schema" for itself.
    fields: dict[str, Any] = {
        f"field_{number}": _field(function, parameter)
        for number, parameter in enumerate(parameters.values())
        if parameter.name != _ASKER
    }
    arguments = create_model("Arguments", __config__=ConfigDict(extra="forbid"), **fields)
    schema = full_schema(arguments)
    if len(json.dumps(schema, allow_nan=False, ensure_ascii=False).encode()) > _LARGEST_SCHEMA:
        raise Trouble(_("its schema is over %d bytes") % _LARGEST_SCHEMA)
    return Shape(arguments, schema, _ASKER in parameters)


def _field(function: Any, parameter: inspect.Parameter) -> tuple[Any, Any]:
    name = parameter.name
    if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
        raise Trouble(_("%s cannot be given by name") % name)
    if parameter.annotation is parameter.empty:
        raise Trouble(_("%s has no annotation") % name)
    # One at a time, since those of the result and the asker need not make sense here.
    holder = SimpleNamespace(__annotations__={name: parameter.annotation})
    scope = getattr(inspect.unwrap(function), "__globals__", {})
    hint = typing.get_type_hints(holder, scope, include_extras=True)[name]
    words = [each for each in getattr(hint, "__metadata__", ()) if isinstance(each, str)]
    field = Field(alias=name, description=" ".join(words)) if words else Field(alias=name)
    default = ... if parameter.default is parameter.empty else parameter.default
    return Annotated[hint, field], default


def _text(result: Any) -> str:
    """For the model. No more of it is written out than can be used."""
    if result is None or isinstance(result, str):
        text = result or ""
    else:
        text = ""
        for piece in json.JSONEncoder(ensure_ascii=False, default=_plain).iterencode(result):
            if len(text := text + piece) > MAX_RESULT_BYTES:
                break
    shown = quoted("|", unformatted(text[:MAX_RESULT_BYTES])) if text else "Done."
    if max(len(text), size(shown)) <= MAX_RESULT_BYTES:
        return shown
    return f"{clip(shown, MAX_RESULT_BYTES)}\n[Cut here: the rest is too large to read.]"


def _plain(thing: Any) -> Any:
    if isinstance(thing, Iterator | Set | range):
        return list(itertools.islice(thing, MAX_RESULT_BYTES))
    return to_jsonable_python(thing, fallback=str)
