"""JSON files, checked against the types that describe them."""

import json
from typing import Any, TypeVar

import msgspec

from workbench.errors import FormatError

Value = TypeVar("Value")


def parse_json(data: bytes) -> Any:
    """Some programs write 12 as 12.0, which is read as 12."""
    try:
        return json.loads(data, parse_float=_number)
    except (ValueError, RecursionError) as error:
        raise FormatError(f"expected JSON: {error}") from error


def _number(text: str) -> float:
    value = float(text)
    return int(value) if value.is_integer() else value


def fit(values: object, kind: type[Value]) -> Value:
    """Return parsed JSON as this type, or say which value does not fit it."""
    try:
        return msgspec.convert(values, kind)
    except (msgspec.ValidationError, UnicodeError, OverflowError) as error:
        raise FormatError(f"{str(error)[:1].lower()}{str(error)[1:]}") from error


def spelled(value: object, indent: str = "") -> str:
    """Return JSON with a line for each object in a list, for people and `diff` to read."""
    inner = f"{indent} "
    if isinstance(value, dict) and any(
        isinstance(each, dict | list | tuple) for each in value.values()
    ):
        lines = (f"{inner}{json.dumps(key)}: {spelled(each, inner)}" for key, each in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list | tuple) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(inner + json.dumps(each) for each in value) + f"\n{indent}]"
    return json.dumps(value)
