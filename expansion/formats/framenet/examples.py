"""Read the annotated example sentences inside a frame's definitions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from expansion.lexicon import RoleDefinition
from expansion.sentences import Instance, Role, Sentence, Span, overlap, united

# The markup is text inside the XML, and often not well-formed.
_EXAMPLE = re.compile(r"<ex>([^<]*(?:<(?!/?ex>)[^<]*)*)</ex>")
_TAG = re.compile(r'<(/?)(\w+)(?: name="([^"<>]*)")?[^<>]*>')
_NULL_MARKS = ("DNI", "INI", "CNI")


def examples_in(
    definitions: Iterable[str], frame: str, roles: Sequence[RoleDefinition]
) -> tuple[Sentence, ...]:
    markups = [m for text in definitions if "<ex>" in text for m in _EXAMPLE.findall(text)]
    if not markups:
        return ()
    names = {role.abbreviation.lower(): role.name for role in roles}
    names |= {role.name.lower(): role.name for role in roles}
    found = (_example(" ".join(markup.split()), frame, names) for markup in dict.fromkeys(markups))
    return tuple(filter(None, found))


def _example(markup: str, frame: str, names: Mapping[str, str]) -> Sentence | None:
    parts = iter(_TAG.split(markup))
    text = next(parts)
    opened: dict[str, tuple[int, str]] = {}
    target: list[Span] = []
    spans: dict[str, list[Span]] = defaultdict(list)
    for closes, tag, given, following in zip(parts, parts, parts, parts, strict=True):
        if not closes:
            opened[tag] = len(text), given
        elif tag in opened:
            start, name = opened.pop(tag)
            words = text[start:].strip()
            if words in _NULL_MARKS:
                text = text[:start]
            elif words and tag == "t":
                target.append((start, len(text)))
            elif words and tag == "fex" and (name := (name or "").lower()) in names:
                spans[names[name]].append((start, len(text)))
        text += following
    roles = tuple(Role(name, united(found)) for name, found in spans.items())
    if not target or not roles or any(overlap(target[:n], (s,)) for n, s in enumerate(target)):
        return None
    instance = Instance(tuple(sorted(target)), frame, roles=roles)
    return Sentence(text, frames=(instance,))
