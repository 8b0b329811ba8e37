"""Put numbers and lists into messages, and check text that people have typed."""

from expansion.errors import InputError


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: list[str]) -> str:
    if len(names) > 4:
        return f"{', '.join(names[:3])} and {len(names) - 3:,} more"
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def typed_text(text: str, limit: int, what: str) -> str:
    """Check and trim typed text. A line break counts as one character, as in the form's field."""
    text = text.replace("\r\n", "\n").strip()
    if len(text) > limit or "\0" in text:
        raise InputError(f"{what} is text of up to {limit:,} characters.")
    return text
