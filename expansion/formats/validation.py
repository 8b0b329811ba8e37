"""Records from outside become sentences here, or are refused with the cause.

A key whose value is null counts as absent. Types are compared exactly, as a bool is an int.
"""

import json
import re
import sys
from collections.abc import Sequence
from typing import Any, NoReturn, TypeVar, get_args

import orjson

from expansion.formats.limits import MAX_NESTING, MAX_SENTENCE_LENGTH
from expansion.formats.records import Record
from expansion.sentences import (
    Coreferent,
    Instance,
    Label,
    Mention,
    NullType,
    Parse,
    Role,
    Sentence,
    Spans,
    Status,
    Token,
)

T = TypeVar("T")

_TYPE_NAMES = {
    str: "a string",
    int: "a whole number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}
_NULL_TYPES = get_args(NullType)
_STATUSES = get_args(Status)
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_TOO_DEEP = f"values are nested more than {MAX_NESTING} levels deep"


class Invalid(Exception):
    """This carries the cause of a refusal. Whoever catches it knows the file and the place."""


class Unfinished(Invalid):
    """This is raised for JSON that is sound as far as it goes, but ends too early."""


def _refuse_constant(constant: str) -> NoReturn:
    raise Invalid(f"{constant} is not a JSON number")


_DECODER = json.JSONDecoder(parse_constant=_refuse_constant)


def parse_record(line: str) -> Record:
    return expect(parse_value(line), dict, "each line")


def parse_value(line: str) -> object:
    # orjson is faster, but it rounds whole numbers beyond 64 bits and explains less.
    data = line.encode(errors="surrogatepass")
    if b"0" * 19 not in data.translate(_DIGITS_AS_ZEROS):
        try:
            return orjson.loads(data)
        except orjson.JSONDecodeError:
            pass
    try:
        value, end = parse_value_at(line, len(line) - len(line.lstrip()))
        if line[end:].strip():
            raise Invalid(f"broken JSON at column {end + 1} (more follows the value)")
    except Invalid as error:
        if str(error).startswith("broken JSON"):
            raise Invalid(f"{error}; each line must be one whole object") from error
        raise
    return value


def parse_value_at(text: str, start: int) -> tuple[object, int]:
    """Return the JSON value that begins at `start`, and its end."""
    try:
        value, end = _DECODER.raw_decode(text, start)
        if _ESCAPED_SURROGATE.search(text, start, end):
            json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        kind = Invalid if text[error.pos :].strip() else Unfinished
        raise kind(f"broken JSON at column {error.colno} ({error.msg})") from error
    except UnicodeEncodeError as error:
        raise Invalid("a string holds half a character (a lone surrogate)") from error
    except ValueError as error:
        raise Invalid("a number has too many digits") from error
    except RecursionError as error:
        raise Invalid(_TOO_DEEP) from error
    return value, end


def expect(value: object, wanted: type[T], what: str) -> T:
    if type(value) is not wanted:
        found = "but is missing" if value is None else f"not {_shown(value)}"
        raise Invalid(f"{what} must be {_TYPE_NAMES[wanted]}, {found}")
    return value


def optional(record: Record, key: str, default: T) -> T:
    """Return the value under the key, which must have the type of the default."""
    value = record.get(key)
    if type(value) is type(default):
        return value
    return default if value is None else expect(value, type(default), f'"{key}"')


def objects(record: Record, key: str) -> list[Record]:
    if key not in record:
        return []
    items: list[Record] = optional(record, key, [])
    for item in items:
        if type(item) is not dict:
            expect(item, dict, f'each item of "{key}"')
    return items


def to_sentence(record: Record, document: str = "") -> Sentence:
    text = expect(record.get("text"), str, '"text"')
    length = len(text)
    if length > MAX_SENTENCE_LENGTH:
        raise Invalid(f'"text" has {length:,} characters; the limit is {MAX_SENTENCE_LENGTH:,}')
    non_targets: list[object] = optional(record, "non_targets", [])
    return Sentence(
        text=text,
        id=_identifier(record, "id"),
        document=_identifier(record, "document") or document,
        tokens=_parse(objects(record, "tokens"), text),
        frames=tuple([to_instance(item, length) for item in objects(record, "frames")]),
        complete=optional(record, "complete", False),
        non_targets=tuple([_filled_spans(item, length, "a non-target") for item in non_targets]),
        tree=None if record.get("tree") is None else _free_form(record, "tree"),
        metadata=_free_form(record, "metadata"),
        coreference=tuple([_coreferent(item, length) for item in objects(record, "coreference")]),
    )


def to_instance(record: Record, length: int) -> Instance:
    confidence = record.get("confidence")
    if confidence is not None and not (
        type(confidence) in (int, float) and abs(confidence) <= sys.float_info.max
    ):
        raise Invalid(f'"confidence" must be a number, not {_shown(confidence)}')
    implied = "unfinished" if optional(record, "unfinished", False) else "approved"
    status = _choice(record, "status", _STATUSES) or (implied if confidence is None else "proposed")
    return Instance(
        target=_filled_spans(record.get("target"), length, '"target"'),
        frame=optional(record, "frame", "") or None,
        lu=optional(record, "lu", "") or None,
        roles=tuple([_role(item, length) for item in objects(record, "roles")]),
        status=status,  # type: ignore[arg-type]
        confidence=None if confidence is None else float(confidence),
        flags=_flags(record),
        labels=tuple([_label(item, length) for item in objects(record, "labels")]),
        provenance=_free_form(record, "provenance"),
        # Files from before this key was ours may hold anything under it.
        note=note if isinstance(note := record.get("note"), str) else "",
    )


def check_heads(heads: Sequence[int]) -> None:
    """Raise Invalid unless every chain of heads stays in the sentence and ends at a root."""
    first_visit = [-1] * len(heads)
    for origin, head in enumerate(heads):
        if not 0 <= head < len(heads):
            raise Invalid(f"the head of word {origin + 1} lies outside the sentence")
    for origin in range(len(heads)):
        index = origin
        while first_visit[index] < 0:
            first_visit[index] = origin
            index = heads[index]
        if first_visit[index] == origin and heads[index] != index:
            raise Invalid(f"the heads form a cycle through word {index + 1}")


def _parse(records: list[Record], text: str) -> Parse:
    tokens = []
    previous_end = 0
    for index, record in enumerate(records):
        get = record.get
        fields: Any = get("start"), get("end"), get("lemma"), get("pos"), get("head"), get("dep")
        start, end, lemma, pos, head, dep = fields
        tag = get("tag", "")
        # Most tokens are whole and sound, which one test shows.
        if not (
            type(start) is type(end) is type(head) is int
            and type(lemma) is type(pos) is type(dep) is type(tag) is str
            and previous_end <= start < end <= len(text)
        ):
            start, end, lemma, pos, head, dep, tag = _token(record, index, text)
            if start < previous_end:
                raise Invalid(f"the token [{start}, {end}] overlaps or precedes the one before it")
        previous_end = end
        tokens.append(Token(start, end, lemma, pos, head, dep, tag))
    if tokens:
        check_heads([token.head for token in tokens])
    return tuple(tokens)


def _token(record: Record, index: int, text: str) -> Token:
    start = _whole(record.get("start"), '"start" of a token')
    end = _whole(record.get("end"), '"end" of a token')
    head = _whole(record.get("head"), '"head" of a token')
    _check_span(start, end, len(text), "a token")
    lemma = optional(record, "lemma", text[start:end])
    dep = optional(record, "dep", "ROOT" if head == index else "dep")
    pos, tag = optional(record, "pos", "X"), optional(record, "tag", "")
    return Token(start, end, lemma, pos, head, dep, tag)


def _role(record: Record, length: int) -> Role:
    name = _name(record, "name", "a role")
    antecedent = record.get("antecedent")
    return Role(
        name,
        _spans(record.get("spans"), length, f"the role {name!r}"),
        _choice(record, "null", _NULL_TYPES),
        None if antecedent is None else _mention(expect(antecedent, dict, '"antecedent"')),
        tuple([_mention(item) for item in objects(record, "candidates")]),
        _flags(record),
        tuple([_mention(item) for item in objects(record, "mentions")]),
    )


def _coreferent(record: Record, length: int) -> Coreferent:
    if not (chain := _identifier(record, "chain")):
        raise Invalid('each item of "coreference" needs the name of a "chain"')
    return Coreferent(chain, _filled_spans(record.get("spans"), length, "a mention"))


def _mention(record: Record) -> Mention:
    if not (sentence := _identifier(record, "sentence")):
        raise Invalid('a link needs the id of a "sentence"')
    return Mention(sentence, _spans(record.get("spans"), MAX_SENTENCE_LENGTH, "a link"))


def _label(record: Record, length: int) -> Label:
    return Label(
        _name(record, "layer", "a label"),
        _name(record, "name", "a label"),
        _spans(record.get("spans"), length, "a label"),
        optional(record, "rank", 1),
    )


def _filled_spans(value: object, length: int, what: str) -> Spans:
    if not (spans := _spans(value, length, what)):
        raise Invalid(f"{what} needs at least one span, such as [[4, 8]]")
    return spans


def _spans(value: object, length: int, what: str) -> Spans:
    if value is None:
        return ()
    spans = []
    for span in value if type(value) is list else [None]:
        if type(span) is not list or len(span) != 2:
            raise Invalid(f"{what} needs spans such as [[4, 8]], not {_shown(value)}")
        start, end = span
        if not (type(start) is type(end) is int and 0 <= start < end <= length):
            start, end = _whole(start, "an offset"), _whole(end, "an offset")
            _check_span(start, end, length, what)
        spans.append((start, end))
    return tuple(sorted(spans))


def _whole(value: object, what: str) -> int:
    if type(value) is int:
        return value
    # Data frames write 4.0 for 4.
    return int(value) if type(value) is float and value.is_integer() else expect(value, int, what)


def _check_span(start: int, end: int, length: int, what: str) -> None:
    if not 0 <= start < end <= length:
        cause = "is empty" if start >= end else f"lies outside the text of {length} characters"
        raise Invalid(f"the span {_shown([start, end])} of {what} {cause}")


def _identifier(record: Record, key: str) -> str:
    return str(record[key]) if type(record.get(key)) is int else optional(record, key, "")


def _name(record: Record, key: str, owner: str) -> str:
    if not (name := optional(record, key, "")):
        raise Invalid(f'{owner} needs a "{key}"')
    return name


def _choice(record: Record, key: str, choices: tuple[str, ...]) -> Any:
    value = record.get(key)
    if value is not None and value not in choices:
        raise Invalid(f'"{key}" must be one of {", ".join(choices)}, not {_shown(value)}')
    return value


def _flags(record: Record) -> tuple[str, ...]:
    if "flags" not in record:
        return ()
    flags: list[object] = optional(record, "flags", [])
    return tuple([expect(flag, str, "a flag") for flag in flags])


def _free_form(record: Record, key: str) -> Record:
    value: Record = optional(record, key, {})
    level: list[Any] = list(value.values())
    for _ in range(MAX_NESTING):
        if not level:
            return value
        if any(type(item) is float and abs(item) > sys.float_info.max for item in level):
            raise Invalid(f'a number in "{key}" is too large')
        level = [
            inner
            for item in level
            if isinstance(item, dict | list)
            for inner in (item.values() if isinstance(item, dict) else item)
        ]
    raise Invalid(_TOO_DEEP)


def _shown(value: object) -> str:
    try:
        shown = json.dumps(value)
    except RecursionError:
        shown = "a deeply nested value"
    return shown if len(shown) <= 40 else shown[:39] + "…"
