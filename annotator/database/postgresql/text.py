"""PostgreSQL cannot store the character NUL, which an imported text may hold and must keep."""

import re
from typing import Any

from psycopg import Connection
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.types.string import StrDumperUnknown

# Unicode sets both aside for a program's own use. Where a text has them even so, they are escaped.
_NUL, _ESCAPE = "\ufdd0", "\ufdd1"
_STORED = str.maketrans({"\0": _NUL, _NUL: _ESCAPE + _NUL, _ESCAPE: _ESCAPE + _ESCAPE})
_ESCAPED = re.compile(f"{_ESCAPE}(.)|{_NUL}")


class _Dumper(StrDumperUnknown):
    def dump(self, obj: str) -> bytes:
        if "\0" in obj or _NUL in obj or _ESCAPE in obj:
            obj = obj.translate(_STORED)
        return obj.encode()


class _Loader(Loader):
    def load(self, data: Buffer) -> str:
        text = str(data, "utf-8")
        if _NUL in text or _ESCAPE in text:
            return _ESCAPED.sub(lambda found: found[1] or "\0", text)
        return text


def escape_text(connection: Connection[Any]) -> None:
    connection.adapters.register_dumper(str, _Dumper)
    connection.adapters.register_loader("text", _Loader)
