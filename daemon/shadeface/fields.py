"""Typed reads from parsed JSON, with errors that name the field."""

import json
import reprlib
from typing import Any

from shadeface.errors import MalformedInputError


def parse(text: str | bytes, where: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise MalformedInputError(f"{where} is not valid JSON: {error}") from error


def field(record: object, key: str, where: str) -> Any:
    if not isinstance(record, dict):
        raise MalformedInputError(f"{where} must be an object")
    if key not in record:
        raise MalformedInputError(f'{where} has no "{key}"')
    return record[key]


def number(record: object, key: str, where: str, low: float, high: float) -> float:
    value = field(record, key, where)
    if type(value) not in (int, float) or not low <= value <= high:  # NaN fails the range too
        raise MalformedInputError(
            f'"{key}" of {where} must be a number from {low:g} to {high:g}, '
            f"not {reprlib.repr(value)}"
        )
    return float(value)


def items(record: object, key: str, where: str, most: int) -> list[Any]:
    value = field(record, key, where)
    if not isinstance(value, list):
        raise MalformedInputError(f'"{key}" of {where} must be a list')
    if len(value) > most:
        raise MalformedInputError(f"{where} has {len(value)} {key}; the limit is {most}")
    return value
