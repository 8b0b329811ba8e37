"""The refusal that pages and the API answer with status 409."""

from expansion.errors import InputError


class Outdated(InputError):
    """The request was made from an old view of the data, and cannot be carried over."""
