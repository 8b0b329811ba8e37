"""A log from which nobody can take a link that lets them in."""

import logging
import re

# Not the files of the package `crowd`, which a traceback names.
_SECRET = re.compile(r"(/(?:welcome|reset|invitation|crowd)/+)(?!\w+\.(?:py|html)\b)[^/\s]+", re.I)


class WithoutSecrets(logging.Formatter):
    """For every line, since Django's own errors name the path too."""

    def format(self, record: logging.LogRecord) -> str:
        return _SECRET.sub(r"\1...", super().format(record))
