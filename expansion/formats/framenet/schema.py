"""Check the details that came with imported data against the schemas of release 1.7."""

import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from expansion.formats.markup import storable

T = TypeVar("T")
Rules = Mapping[str, Callable[[str], object]]

LARGEST_ID = 2**31 - 1
PARTS_OF_SPEECH = "A ADV ART AVP C CCON IDIO INTJ N NUM PREP PRON SCON V".split()  # noqa: SIM905


def is_number(value: str) -> bool:
    return value.isascii() and value.isdigit() and len(value) < 11 and int(value) <= LARGEST_ID


def is_text(value: str) -> bool:
    return value.isprintable() or storable(value) == value


def is_layer(name: str, rank: int) -> bool:
    return bool(name) and is_text(name) and 0 < rank <= LARGEST_ID


_is_date = re.compile(
    r"\d\d/\d\d/\d{4} \d\d:\d\d:\d\d [A-Z]{3} (Sun|Mon|Tue|Wed|Thu|Fri|Sat)", re.ASCII
).fullmatch
_is_colour = re.compile("[0-9A-Fa-f]{6}").fullmatch
_is_boolean = ("true", "false", "1", "0").__contains__
_is_part_of_speech = PARTS_OF_SPEECH.__contains__

CREATION: Rules = {"cBy": is_text, "cDate": _is_date}
CHANGE: Rules = {"mDate": _is_date}
ROLE: Rules = {"fgColor": _is_colour, "bgColor": _is_colour, **CREATION}
UNIT: Rules = {"status": is_text, "POS": _is_part_of_speech, "lemmaID": is_number, **CREATION}
LEXEME: Rules = {
    "name": is_text,
    "POS": _is_part_of_speech,
    "order": is_number,
    "headword": _is_boolean,
    "breakBefore": _is_boolean,
}
SENTENCE: Rules = {
    **dict.fromkeys(("corpID", "docID", "paragNo", "sentNo", "aPos"), is_number),
    "externalID": is_text,
}
FRAME_SET: Rules = {"status": is_text, "cDate": _is_date}
TAG_SET: Rules = {"ID": is_number, **FRAME_SET, "cxnName": is_text, "cxnID": is_number}


def fitting(values: Mapping[str, Any], rules: Rules) -> dict[str, Any]:
    return {
        key: value
        for key, allows in rules.items()
        if key in values and type(value := values[key]) is str and allows(value)
    }


def listed(value: object, kind: type[T]) -> list[T]:
    """Return a list's items of this type, or none if the value is no list."""
    return [item for item in value if type(item) is kind] if type(value) is list else []


def number_in(value: object) -> int | None:
    """Return an id from a file as a number, if it can be written the same again."""
    if type(value) is str and is_number(value) and str(number := int(value)) == value:
        return number
    return None
