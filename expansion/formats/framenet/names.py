"""Make names that suit FrameNet's schemas and every file system."""

import re
import unicodedata
from collections.abc import Callable, Iterable

from expansion.formats.markup import storable

_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f]|\.(?=\.|$)')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
_LONGEST_FILE_NAME = 100  # in bytes, which leaves room for the folders within Windows' 260


def role_name(name: str) -> str:
    """Return the name with the initial capital from A to Z that the schemas demand."""
    name = _single_line(name)
    if re.match("[A-Za-z]", name):
        return name[0].upper() + name[1:]
    return f"X_{name}"


def frame_name(name: str) -> str:
    return file_name(role_name(name))


def unit_name(name: str) -> str:
    """Return the name as the schemas demand: a lemma, a full stop and a part of speech."""
    name = _single_line(name)
    return name if "." in name[1:-1] else f"{name}.x"


def file_name(name: str) -> str:
    name = storable(name).encode()[:_LONGEST_FILE_NAME].decode(errors="ignore")
    name = _UNSAFE.sub("_", name)
    # NLTK turns a name of digits into a number, and then looks for the wrong file.
    return f"X_{name}" if _DEVICE.match(name) or name.isdigit() else name


def file_key(name: str) -> str:
    """Return a key that is equal for names that Windows or macOS take for the same file."""
    return unicodedata.normalize("NFC", name).casefold()


def assign(
    names: Iterable[str], legal: Callable[[str], str], key: Callable[[str], str] = str
) -> dict[str, str]:
    """Map each name to a legal and distinct one. Names that are legal already choose first."""
    assigned = {}
    taken: set[str] = set()
    requested = {name: legal(name) for name in set(names)}
    for name in sorted(requested, key=lambda name: (requested[name] != name, name)):
        written = wanted = requested[name]
        copy = 1
        while key(written) in taken:
            copy += 1
            written = f"{wanted}_{copy}"
        taken.add(key(written))
        assigned[name] = written
    return assigned


def _single_line(name: str) -> str:
    return re.sub("[\r\n]", " ", storable(name))
