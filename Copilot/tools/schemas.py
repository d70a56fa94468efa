"""Tells the model what a tool takes, and what was wrong with what it gave."""

from functools import cache
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from ..core.errors import Trouble

_MOST_PROBLEMS = 10


@cache
def brief_schema(arguments: type[BaseModel]) -> dict[str, Any]:
    """Without titles, defaults and bounds, which would be paid for in every request."""
    schema = arguments.model_json_schema()
    properties = {
        name: {key: field[key] for key in ("type", "description") if key in field}
        for name, field in schema["properties"].items()
    }
    required = {"required": schema["required"]} if "required" in schema else {}
    return {"type": "object", "properties": properties, **required}


def full_schema(arguments: type[BaseModel]) -> dict[str, Any]:
    """All but titles. Some providers follow no `$ref`, so only a recursive type keeps one."""
    schema = arguments.model_json_schema(schema_generator=_Untitled)
    definitions = schema.pop("$defs", {})
    recursive = False

    def inlined(node: Any, within: tuple[str, ...]) -> Any:
        nonlocal recursive
        if isinstance(node, list):
            return [inlined(each, within) for each in node]
        if not isinstance(node, dict):
            return node
        name = str(node.get("$ref", "")).removeprefix("#/$defs/")
        recursive |= name in within
        if name in definitions and name not in within:
            beside = {key: each for key, each in node.items() if key != "$ref"}
            return inlined(_untitled(definitions[name]) | beside, (*within, name))
        return {key: inlined(each, within) for key, each in node.items()}

    schema.pop("additionalProperties", None)
    whole: dict[str, Any] = inlined(schema := _untitled(schema), ())
    return schema | {"$defs": definitions} if recursive else whole


def bad_arguments(error: ValidationError) -> Trouble:
    errors = error.errors()[:_MOST_PROBLEMS]
    problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in errors)
    return Trouble(f"Bad arguments. {'; '.join(problems)}")


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _untitled(schema: dict[str, Any]) -> dict[str, Any]:
    return {key: each for key, each in schema.items() if key != "title"}
