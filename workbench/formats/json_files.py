"""JSON files, checked against the types that describe them."""

import json
from typing import Any, TypeVar

import msgspec

from workbench.errors import FormatError

Value = TypeVar("Value")


def parse_json(data: bytes) -> Any:
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise FormatError(f"expected JSON: {error}") from error


def fit(values: object, kind: type[Value]) -> Value:
    """Return parsed JSON as this type, or say which value does not fit it."""
    try:
        return msgspec.convert(values, kind)
    except (msgspec.ValidationError, UnicodeError, OverflowError) as error:
        raise FormatError(f"{str(error)[:1].lower()}{str(error)[1:]}") from error
