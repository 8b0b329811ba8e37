"""Make names for files from what people have typed in any script."""

import re
import unicodedata

_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)")  # no file on Windows
_LONGEST = 120  # in bytes, which leaves room for an ending and for folders within Windows' 260


def download_name(title: str, suffix: str) -> str:
    """Return a name that is safe in a header and on any disk: `große-straße.csv`, say."""
    text = unicodedata.normalize("NFC", title.lower())
    kept = "".join(c for c in text if is_letter(c) or c.isspace() or c in "-_")
    name = re.sub(r"[-\s]+", "-", kept).strip("-_")
    return portable(name if any(map(str.isalnum, name)) else "corpus") + suffix


def is_letter(character: str) -> bool:
    """Say whether it is a letter, a digit or a mark, such as a Hindi vowel, which `\\w` lacks."""
    return unicodedata.category(character)[0] in "LMN"


def portable(name: str) -> str:
    name = name.encode()[:_LONGEST].decode(errors="ignore")
    return f"_{name}" if _DEVICE.match(name) else name
