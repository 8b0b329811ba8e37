"""Check what the pages' scripts send, so that any other error can be taken for a bug of ours."""

import json
from functools import cache
from typing import Any

from django.core.validators import ProhibitNullCharactersValidator
from rest_framework import serializers as s

from expansion.errors import InputError

MAX_ID = 2**63 - 1
ABSENT: dict[str, Any] = {"required": False, "allow_null": True}
_MALFORMED = "The request is not in the expected form"

Shape = s.Serializer[Any]


def number(**options: Any) -> s.IntegerField:
    return s.IntegerField(min_value=0, max_value=MAX_ID, **options)


def any_text(**options: Any) -> s.CharField:
    """Imported text may hold NUL, and a page sends it back as it came."""
    field = s.CharField(allow_blank=True, trim_whitespace=False, **options)
    field.validators = [v for v in field.validators if v != ProhibitNullCharactersValidator()]
    return field


def json_object(sent: bytes | str) -> dict[str, Any]:
    try:
        data = json.loads(sent)
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise InputError(f"{_MALFORMED}.")
    return data


def validated(shape: type[Shape], data: object) -> dict[str, Any]:
    try:
        return dict(_serializer(shape).run_validation(data))
    except s.ValidationError as error:
        fields = (
            ", ".join(map(str, error.detail)) if isinstance(error.detail, dict) else "all of it"
        )
        raise InputError(f"{_MALFORMED}: {fields}.") from None


@cache
def _serializer(shape: type[Shape]) -> Shape:
    """One serves all requests, since making its fields takes longer than using them."""
    return shape()
