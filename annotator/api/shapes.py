"""Provide the base classes and the fields of the API's serializers."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar

from django import forms
from rest_framework import serializers as s

from annotator.lib.json_requests import MAX_ID as MAX_ID
from expansion.errors import InputError

USUAL_PAGE, MAX_PAGE = 50, 500

Form = TypeVar("Form", bound=forms.Form)


class Output(s.Serializer[Any]):
    """A dictionary has this shape already, and is passed on as it is."""

    def to_representation(self, instance: Any) -> dict[str, Any]:
        return instance if isinstance(instance, dict) else super().to_representation(instance)


class Input(s.Serializer[Any]):
    # A misspelt option must not pass for its default. Records may carry whatever they came with.
    ignores_unknown = False


class Paged(Input):
    limit = s.IntegerField(min_value=1, max_value=MAX_PAGE, default=USUAL_PAGE)
    offset = s.IntegerField(min_value=0, max_value=MAX_ID, default=0)


@cache
def page_of(item: type[Output]) -> type[Output]:
    fields = {
        "count": s.IntegerField(),
        "next": s.CharField(allow_null=True, help_text="The address of the next page."),
        "previous": s.CharField(allow_null=True),
        "results": item(many=True),
    }
    return type(f"{item.__name__.removesuffix('Serializer')}Page", (Output,), fields)


def text(length: int, **options: Any) -> s.CharField:
    """Make a text field that allows blanks, which the service behind it may still refuse."""
    return s.CharField(max_length=length, allow_blank=True, trim_whitespace=False, **options)


def identifier(**options: Any) -> s.IntegerField:
    return s.IntegerField(min_value=1, max_value=MAX_ID, **options)


def identifiers(**options: Any) -> s.ListField:
    return s.ListField(child=identifier(), max_length=1000, **options)


def pair(child: s.Field[Any, Any, Any, Any]) -> s.ListField:
    return s.ListField(child=child, min_length=2, max_length=2)


def lines(**options: Any) -> s.ListField:
    return s.ListField(child=s.CharField(), **options)


def filled(kind: Callable[[Any], Form], data: Mapping[str, Any]) -> Form:
    """Fill in one of the pages' forms, so that its rules hold here too."""
    form = kind(dict(data))
    if not form.is_valid():
        field, [message, *_] = next(iter(form.errors.items()))
        raise InputError(f"{field}: {message}".removeprefix("__all__: "))
    return form
