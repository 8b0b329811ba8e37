"""The shapes of what a worker's browser sends."""

from typing import Any

import orjson
from rest_framework import serializers as s

from expansion.errors import InputError


class Joining(s.Serializer[Any]):
    parameters = s.DictField(child=s.CharField(allow_blank=True))  # those of the link
    passes = s.ListField(child=s.CharField(), default=list)  # that this browser was given before


class Working(s.Serializer[Any]):
    """An answer is a lease and, for each question, its first and last word or null."""

    worker = s.CharField()
    lease = s.UUIDField(required=False)
    marks = s.ListField(
        child=s.ListField(child=s.IntegerField(), min_length=2, max_length=2, allow_null=True),
        default=list,
    )


def read(shape: type[s.Serializer[Any]], body: bytes) -> dict[str, Any]:
    try:
        message = shape(data=orjson.loads(body))
    except orjson.JSONDecodeError:
        raise InputError("The request is not JSON.") from None
    if not message.is_valid():
        raise InputError("The request is not in the expected form.")
    return dict(message.validated_data)
