"""Make names and ids that suit FrameNet's schemas and every file system."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable
from itertools import count

from expansion.formats.framenet.schema import number_in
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


class IdAllocator:
    """An allocator keeps the ids that fit, and gives out the smallest free ones for the others.

    Reserve all wanted ids before claiming the first.
    """

    def __init__(self) -> None:
        self.replaced: list[tuple[str, str]] = []
        self._owners: dict[str, Hashable] = {}  # None while it is only reserved
        self._substitutes: dict[tuple[str, Hashable], str] = {}
        self._free = (number for number in map(str, count(1)) if number not in self._owners)

    def reserve(self, wanted: object) -> None:
        if type(wanted) is str and number_in(wanted) is not None:
            self._owners[wanted] = None

    def claim(self, wanted: object, owner: Hashable = None) -> str:
        """Return the wanted id or a free one. Only the same owner gets the same id again."""
        if type(wanted) is not str or not wanted:
            return next(self._free)
        holder = self._owners.get(wanted, self)
        if holder is None or (owner is not None and holder == owner):
            self._owners[wanted] = self if owner is None else owner
            return wanted
        if owner is None or (wanted, owner) not in self._substitutes:
            self._substitutes[wanted, owner] = next(self._free)
            self.replaced.append((wanted, self._substitutes[wanted, owner]))
        return self._substitutes[wanted, owner]

    def claim_quietly(self, wanted: str) -> str:
        """Claim an id that the file also holds elsewhere, so replacing it is not reported."""
        return self.claim(wanted if self._owners.get(wanted, self) is None else None)

    def report(self, what: str) -> list[str]:
        if not self.replaced:
            return []
        shown = ", ".join(f"{old[:30]!r} to {new}" for old, new in self.replaced[:3])
        cause = "that were too large, not unique or no numbers"
        return [f"Replaced ids of {what} {cause} ({len(self.replaced):,}), such as {shown}"]
