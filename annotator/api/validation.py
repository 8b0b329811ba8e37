"""Turn a request's body and query into checked values."""

import re
from collections.abc import Mapping
from typing import IO, Any

from django.core.exceptions import RequestDataTooBig
from django.core.files.uploadedfile import UploadedFile
from django.utils.datastructures import MultiValueDict
from rest_framework import serializers as s
from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser

from annotator.api.shapes import Input
from expansion.errors import InputError
from expansion.formats import MEGABYTE

MAX_JSON_BYTES = 5 * MEGABYTE
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_JSON_TYPES: list[tuple[Any, tuple[type, ...], str]] = [
    (s.Serializer, (dict,), "an object"),
    (s.ListSerializer | s.ListField, (list,), "a list"),
    (s.BooleanField, (bool,), "true or false"),
    (s.IntegerField | s.FloatField, (int, float), "a number"),
    (s.CharField | s.UUIDField, (str,), "a string"),
    (s.ChoiceField, (str, int), "one of the choices"),
]


class LimitedJSONParser(JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None
    ) -> Any:
        if int(parser_context["request"].META["CONTENT_LENGTH"]) > MAX_JSON_BYTES:
            raise RequestDataTooBig(f"A JSON body has up to {MAX_JSON_BYTES // MEGABYTE} MB.")
        try:
            return super().parse(stream, media_type, parser_context)
        except RecursionError:
            raise ParseError("The JSON is nested too deeply.") from None


def checked(shape: type[Input], data: Any, *, partial: bool = False) -> dict[str, Any]:
    serializer = shape(partial=partial)
    is_json = not isinstance(data, MultiValueDict)
    if not is_json:
        data = _single_values(serializer, data)
    _check(serializer, data, "", is_json)
    if data is None:
        raise s.ValidationError("The body must be an object.")
    return dict(serializer.run_validation(data))


def _single_values(serializer: Input, data: MultiValueDict[str, Any]) -> dict[str, Any]:
    found = {}
    for key, values in data.lists():
        is_list = isinstance(serializer.fields.get(key), s.ListField)
        if len(values) > 1 and not is_list:
            raise _invalid(key, "Give this once.")
        found[key] = values if is_list else values[0]
    return found


def _check(field: Any, value: Any, path: str, is_json: bool) -> None:
    """Refuse what the fields let pass: they take 1 for "1" or true, and skip unknown keys."""
    if value is None:
        return
    for kind, types, name in _JSON_TYPES if is_json else ():
        if isinstance(field, kind) and type(value) not in types:
            raise _invalid(path, f"This must be {name}." if path else "The body must be an object.")
    if is_json and isinstance(value, str) and isinstance(field, s.ChoiceField):
        if value not in field.choices:
            raise _invalid(path, f"This must be one of {', '.join(map(repr, field.choices))}.")
    elif isinstance(value, str) and _UNSTORABLE.search(value):
        raise InputError(f"{path}: text must hold neither NUL nor half a character.")
    if isinstance(value, UploadedFile) and not isinstance(field, s.FileField):
        raise _invalid(path, "This must not be a file.")
    if isinstance(value, list):
        if field.max_length is not None and len(value) > field.max_length:
            raise _invalid(path, f"This has up to {field.max_length:,} items.")
        for index, item in enumerate(value):
            if item is None and isinstance(field, s.ListSerializer):  # its own null would pass
                raise _invalid(f"{path}.{index}", "This must be an object.")
            _check(field.child, item, f"{path}.{index}", is_json)
    elif isinstance(value, Mapping):
        for key, inner in value.items():
            if key in field.fields:
                _check(field.fields[key], inner, f"{path}.{key}".lstrip("."), is_json)
            elif not field.ignores_unknown:
                known = ", ".join(field.fields) or "none"
                raise _invalid(path, f"{key[:100]!a} is unknown here. Known are: {known}.")


def _invalid(path: str, message: str) -> s.ValidationError:
    return s.ValidationError({path: [message]})
