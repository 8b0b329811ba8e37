"""Failures that a person can understand and put right."""


class InputError(Exception):
    """The input is bad. The message is one line that names the file, the place and the cause."""


class MissingResource(InputError):
    """A download is needed and could not be made. The message says how to supply it."""


def one_line(message: str) -> str:
    return " ".join(message.split())
