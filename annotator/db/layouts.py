"""Find and replace the ids in a JSON value, by the type that its field declares as its layout.

    Fill = tuple[Annotated[int, IdOf("lexicon.FrameRole")], Spans]
    roles = JSONField(layout=list[Fill])

A layout is made of `list`, `tuple`, `NamedTuple`, `TypedDict`, `| None` and `Annotated`. All else
is left as it is, and so are the items that an array has beyond those of its tuple.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints, is_typeddict

Layout = Any  # a type


@dataclass(frozen=True)
class IdOf:
    """Marks a number as the id of a row of the model with this label."""

    label: str
    may_be_gone: bool = False  # history also speaks of rows that have been deleted


Replace = Callable[[IdOf, int], int | None]
# Returns a copy of a value with each id replaced. Where no type can say which model an id is of,
# a layout is annotated with such a function.
Codec = Callable[[Any, Replace], Any]
# A value that is made anew from other data is emptied, rather than its ids replaced.
Derived = Annotated[Any, lambda value, _: type(value)()]


def layout_of(field: Any, *, may_be_gone: bool = False) -> Layout:
    """Return the layout of any field's values, or None if they hold no id."""
    if field.is_relation or field.primary_key:
        return Annotated[int, IdOf((field.related_model or field.model)._meta.label, may_be_gone)]
    return getattr(field, "layout", None)


@cache
def codec_of(layout: Layout) -> Codec:
    """Return the function that replaces the ids in a value of this layout."""
    codec = _codec_of(layout)
    return lambda value, replace: None if value is None else codec(value, replace)


def _codec_of(layout: Layout) -> Codec:
    origin: Any = get_origin(layout)
    parts = get_args(layout)
    if origin is Annotated:
        mark = parts[1]
        return (lambda pk, replace: replace(mark, pk)) if isinstance(mark, IdOf) else mark
    if origin in (Union, UnionType):
        return codec_of(parts[0])
    if origin is list:
        of_item = codec_of(parts[0])
        return lambda items, replace: [of_item(item, replace) for item in items]
    if is_typeddict(layout):
        by_key = {k: codec_of(t) for k, t in get_type_hints(layout, include_extras=True).items()}
        return lambda value, replace: {key: by_key[key](value[key], replace) for key in value}
    if hasattr(layout, "_fields"):
        origin, parts = tuple, tuple(get_type_hints(layout, include_extras=True).values())
    if origin is tuple:
        codecs = [codec_of(part) for part in parts]
        return lambda items, replace: [
            *(codec(item, replace) for codec, item in zip(codecs, items, strict=False)),
            *items[len(codecs) :],
        ]
    return lambda value, _: value
