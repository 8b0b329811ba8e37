"""Names for files, made from what people have typed in any script."""

import re
import unicodedata

_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)")  # no file on Windows
_LONGEST = 120  # in bytes, which leaves room for an ending and for folders within Windows' 260


def download_name(title: str, suffix: str) -> str:
    """Gives `große-straße.csv` for "Große Straße!". It is safe in a header and on any disk."""
    text = unicodedata.normalize("NFC", title.lower())
    kept = "".join(c for c in text if is_letter(c) or c.isspace() or c in "-_")
    name = re.sub(r"[-\s]+", "-", kept).strip("-_")
    return portable(name if any(map(str.isalnum, name)) else "corpus") + suffix


def is_letter(character: str) -> bool:
    """Digits count, and so do marks: unlike `\\w`, this keeps the vowels of Hindi or Thai."""
    return unicodedata.category(character)[0] in "LMN"


def portable(name: str) -> str:
    name = name.encode()[:_LONGEST].decode(errors="ignore")
    return f"_{name}" if _DEVICE.match(name) else name
