"""Keep the secrets in links out of the log."""

import logging
import re

# Not the files of the package `crowd`, which a traceback names.
_SECRET = re.compile(r"(/(?:welcome|reset|invitation|crowd)/+)(?!\w+\.(?:py|html)\b)[^/\s]+", re.I)


class WithoutSecrets(logging.Formatter):
    """A formatter that hides secrets in every line, since Django's own errors name paths too."""

    def format(self, record: logging.LogRecord) -> str:
        return _SECRET.sub(r"\1...", super().format(record))
