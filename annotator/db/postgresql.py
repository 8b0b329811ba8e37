"""Set up each connection to PostgreSQL. Only an installation that uses it has the driver."""

import re
from typing import Any

from django.db import OperationalError
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.types.string import StrDumperUnknown

from annotator.db.configuration import LOCK_SECONDS
from annotator.db.locks import lock_by_default

_SESSION = f"""
    SET default_transaction_isolation = 'read committed';  -- so all before a lock is seen after it
    SET lock_timeout = '{LOCK_SECONDS}s';
    SET jit = off;  -- compiling takes longer than any of our queries
    SET join_collapse_limit = 11;  -- past this many tables, a filter is applied only after joins
    SET from_collapse_limit = 11;
    SET random_page_cost = 1.1;  -- what is in use lies in memory, or on an SSD
    SET work_mem = '32MB';  -- with less, a search for a common word must check rows anew
    SELECT set_config('synchronous_commit', 'on', false)  -- an acknowledged save is on the disk
    WHERE current_setting('synchronous_commit') = 'off'"""

# PostgreSQL cannot store the character NUL, which an imported text may hold and must keep.
# Unicode sets these two aside for a program's own use. Where a text has them, they are escaped.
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


def set_up(database: Any) -> None:
    opened = database.connection
    encoding = opened.info.parameter_status("server_encoding")
    if encoding != "UTF8" and database.settings_dict["NAME"]:
        database.close()
        raise OperationalError(
            f"its encoding is {encoding}; make it with createdb -E UTF8 -T template0"
        )
    opened.adapters.register_dumper(str, _Dumper)
    for name in ("text", "varchar"):
        opened.adapters.register_loader(name, _Loader)
    with database.wrap_database_errors:
        opened.execute(_SESSION)
    if lock_by_default not in database.execute_wrappers:
        database.execute_wrappers.insert(0, lock_by_default)
