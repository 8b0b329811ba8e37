"""Read and write the comments above a sentence. Those without a field are kept, in their order."""

import re
from collections.abc import Mapping

from expansion.formats.conll.notes import MADE_UP, NOTE

DOCUMENT, ID, TEXT = USUAL = ("newdoc id", "sent_id", "text")
_OURS = re.compile(
    rf"#\s*(newdoc[\s_]id|sent_id|text|{NOTE})\s*=\s*(.*)"
    r"|#\s*(sent_id|sentence-text:)\s+([^\s=].*)"  # as in the first version of the format
)


def read_comments(lines: list[str]) -> tuple[dict[str, str], list[str]]:
    """Return the values that we use, and the lines with a key in place of each of those."""
    values: dict[str, str] = {}
    outline = []
    for line in lines:
        if match := _OURS.fullmatch(line):
            key = match[1] or match[3]
            key = DOCUMENT if key.startswith("newdoc") else TEXT if "text" in key else key
            if key != NOTE and key not in values:
                outline.append(key)
            values[key] = match[2] or match[4] or ""
        elif line != MADE_UP:
            outline.append(line)
    return values, outline


def is_usual(outline: list[str]) -> bool:
    """Say whether the writer would give these comments in this order by itself."""
    return outline == [key for key in USUAL if key in outline]


def comment_lines(values: Mapping[str, str], outline: object) -> list[str]:
    kept = [line for line in outline if _is_sound(line)] if isinstance(outline, list) else []
    lines = [key for key in (DOCUMENT, ID) if key not in kept] + kept + [TEXT] * (TEXT not in kept)
    return [
        f"# {line} = {values[line]}" if line in values else line
        for line in lines
        if line in values or line not in USUAL
    ]


def _is_sound(line: object) -> bool:
    if not isinstance(line, str) or "\n" in line or "\r" in line:
        return False
    return line in USUAL or (line.startswith("#") and not _OURS.fullmatch(line))
