"""Writes `reknock.api`: a type for each schema and each request."""

import json
import keyword
from typing import Literal

from .operations import Json, Operation, pascal
from .source import HEADER, docstring

Direction = Literal["request", "reply"]

PREAMBLE = '''"""The requests and replies of the API."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, TypeAlias

from typing_extensions import NotRequired, TypedDict
'''
SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
STEP_OPERATIONS = ("queue.publish", "event.publish", "webhook.send")
PAYLOAD_TEXT = {
    "type": "string",
    "description": "The payload's JSON text, before any parsing. The client adds it.",
}


def union(types: list[str]) -> str:
    if "Any" in types:
        return "Any"
    return " | ".join(sorted(dict.fromkeys(types), key=lambda it: it == "None"))


def literal(values: list[object]) -> str:
    words = ", ".join(repr(value) for value in values if value is not None)
    types = [f"Literal[{words}]"] if words else []
    return union([*types, "None"] if None in values else types)


def description_of(schema: Json | bool) -> str | None:
    return None if isinstance(schema, bool) else schema.get("description")


class Declarations:
    """Each comes after those that it names, since an alias is evaluated on import."""

    def __init__(self, schemas: Json) -> None:
        self.undeclared = dict(schemas)
        self.sources: dict[str, str] = {}

    def add(self, name: str, source: str) -> None:
        if name in self.sources:
            raise ValueError(f"two types would be named {name}")
        self.sources[name] = source

    def declare_schema(self, name: str) -> None:
        if name not in self.undeclared:
            return
        schema = self.undeclared.pop(name)
        if "properties" not in schema:
            alias = self.type_of(schema, f"{name}Value", "reply")
            self.add(name, f"{name}: TypeAlias = {alias}\n{docstring(description_of(schema), '')}")
            return
        if "payload" in schema["properties"]:
            schema = schema | {"properties": schema["properties"] | {"payload_text": PAYLOAD_TEXT}}
        self.declare_object(name, schema, "reply")

    def declare_object(self, name: str, schema: Json, direction: Direction) -> None:
        types = {}
        for field, member in schema["properties"].items():
            member_name = name.removesuffix("Request").removesuffix("Step") + pascal(field)
            annotation = self.type_of(member, member_name, direction)
            is_required = field in schema.get("required", [])
            types[field] = annotation if is_required else f"NotRequired[{annotation}]"
        if not all(field.isidentifier() and not keyword.iskeyword(field) for field in types):
            self.add(name, f'{name} = TypedDict("{name}", {json.dumps(types)})\n')
            return
        body = docstring(description_of(schema), "    ")
        for field, annotation in types.items():
            body += f"    {field}: {annotation}\n"
            body += docstring(description_of(schema["properties"][field]), "    ")
        self.add(name, f"class {name}(TypedDict):\n{body or '    pass'}\n")

    def type_of(self, schema: Json | bool, name: str, direction: Direction) -> str:
        """`name` is for an object that has none of its own."""
        if isinstance(schema, bool):
            return "Any"
        if "$ref" in schema:
            target: str = schema["$ref"].rpartition("/")[2]
            self.declare_schema(target)
            return target
        if "const" in schema:
            return literal([schema["const"]])
        if "enum" in schema:
            return literal(schema["enum"])
        if choices := schema.get("anyOf") or schema.get("oneOf"):
            objects = [it for it in choices if isinstance(it, dict) and "properties" in it]
            types = []
            for choice in choices:
                number = objects.index(choice) + 1 if choice in objects[1:] else ""
                types.append(self.type_of(choice, f"{name}{number}", direction))
            return union(types)
        kinds = schema.get("type")
        if kinds is None:
            return "Any"
        kinds = [kinds] if isinstance(kinds, str) else kinds
        return union([self.type_of_kind(kind, schema, name, direction) for kind in kinds])

    def type_of_kind(self, kind: str, schema: Json, name: str, direction: Direction) -> str:
        is_request = direction == "request"
        if kind == "array":
            item = self.type_of(schema.get("items", True), f"{name}Item", direction)
            return f"Sequence[{item}]" if is_request else f"list[{item}]"
        if kind == "object" and "properties" in schema:
            # A step's fields have the types that its request has declared.
            if name not in self.sources:
                self.declare_object(name, schema, direction)
            return name
        if kind == "object":
            value = self.type_of(
                schema.get("additionalProperties", True), f"{name}Value", direction
            )
            return f"Mapping[str, {value}]" if is_request else f"dict[str, {value}]"
        if kind == "string" and is_request and schema.get("format") == "date-time":
            return "str | datetime"
        return SCALARS[kind]


def render_types(schemas: Json, operations: list[Operation]) -> str:
    declarations = Declarations(schemas)
    for name in schemas:
        declarations.declare_schema(name)
    for operation in operations:
        if operation.fields is None:
            continue
        declarations.declare_object(operation.request_name, operation.fields, "request")
        if operation.id in STEP_OPERATIONS:
            required = [it for it in operation.fields.get("required", []) if it != "payload"]
            fields = operation.fields | {"required": required}
            declarations.declare_object(f"{pascal(operation.id)}Step", fields, "request")
    exports = f"__all__ = {sorted(declarations.sources)!r}\n"
    return "\n".join([HEADER + PREAMBLE, exports, *declarations.sources.values()])
