"""Read what the pages' scripts send, so that any other error can be taken for a bug of ours."""

import json
from dataclasses import MISSING, fields, is_dataclass
from datetime import datetime
from enum import EnumType
from functools import cache
from types import NoneType
from typing import Annotated, Any, Literal, TypeVar, cast, get_args, get_origin
from uuid import UUID

from django.core.validators import ProhibitNullCharactersValidator
from rest_framework import serializers as s

from expansion.errors import InputError

MAX_ID = 2**63 - 1
_MALFORMED = "The request is not in the expected form"

_SIMPLE: dict[type, Any] = {
    bool: s.BooleanField,
    float: s.FloatField,
    UUID: s.UUIDField,
    datetime: s.DateTimeField,
}

Shape = s.Serializer[Any]
Value = TypeVar("Value")


class Options:
    """In `Annotated`, these are arguments for the serializer field that reads a value."""

    def __init__(self, **options: Any) -> None:
        self.options = options


Omissible = Annotated[Value | None, Options(allow_null=False)]  # it may be left out, but not null


def typed_id(text: str) -> int | None:
    """Read an id from an address or a form, cut to fit its column. Other text gives None."""
    return int(text[:18]) if text.isdecimal() else None


def json_object(sent: bytes | str) -> dict[str, Any]:
    try:
        data = json.loads(sent)
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise InputError(f"{_MALFORMED}.")
    return data


def parsed(kind: type[Value], data: object) -> Value:
    """Read JSON values as a dataclass, by the types of its fields. Unknown keys are ignored."""
    return cast(Value, validated(_shape_of(cast(type, kind)), data))


def validated(shape: type[Shape], data: object) -> Any:
    try:
        return _serializer(shape).run_validation(data)
    except s.ValidationError as error:
        names = ", ".join(map(str, error.detail)) if isinstance(error.detail, dict) else "all of it"
        raise InputError(f"{_MALFORMED}: {names}.") from None


@cache
def _serializer(shape: type[Shape]) -> Shape:
    """Return one serializer for all requests: making its fields takes longer than using them."""
    return shape()


@cache
def _shape_of(kind: type) -> type[Shape]:
    members = {
        each.name: _field(each.type, required=each.default is each.default_factory is MISSING)
        for each in fields(kind)
    }
    return type(kind.__name__, (Shape,), members | {"validate": lambda _, given: kind(**given)})


def _field(kind: Any, **options: Any) -> Any:
    origin, inner = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _field(inner[0], **options | inner[1].options)
    if NoneType in inner:
        return _field(inner[0], **{"allow_null": True} | options)
    if origin in (list, dict):
        return (s.ListField if origin is list else s.DictField)(child=_field(inner[-1]), **options)
    if origin is Literal or isinstance(kind, EnumType):
        return s.ChoiceField(inner or list(kind), **options)
    if is_dataclass(kind):
        return _shape_of(cast(type, kind))(**options)
    if kind is int:
        options = {"min_value": 0, "max_value": MAX_ID} | options
        return s.IntegerField(**options)
    if kind is str:  # imported text may hold NUL, and a page sends it back as it came
        text = s.CharField(allow_blank=True, trim_whitespace=False, **options)
        text.validators = [v for v in text.validators if v != ProhibitNullCharactersValidator()]
        return text
    return _SIMPLE[kind](**options)
