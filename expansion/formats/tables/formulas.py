"""Keep a spreadsheet from running text as a formula, in a way that can be undone."""

import re

# Text that looks escaped already is escaped once more, so that it comes back as it was.
_RISKY = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")


def as_text(cell: str) -> str:
    return f"'{cell}" if _RISKY.match(cell) else cell


def as_typed(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _RISKY.match(cell) else cell
