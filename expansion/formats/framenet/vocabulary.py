"""These are the names that FrameNet's schemas use, and the marks by which our files are known."""

from expansion.sentences import NullType, Status

NAMESPACE = "http://framenet.icsi.berkeley.edu"
NS = f"{{{NAMESPACE}}}"
SCHEMA_LOCATION = "{http://www.w3.org/2001/XMLSchema-instance}schemaLocation"
KEY = "framenet"  # of our details in a sentence's metadata and an instance's provenance

CREATOR = "Frameloom"
DATE = "01/01/2000 00:00:00 UTC Sat"  # required, but the same data must give the same bytes

# AUTO_APP and AUTO_EDITED are sets that an annotator approved or edited, so they count as
# approved. FrameNet has no status for unchecked output; PROPOSED is ours.
STATUS_NAMES: dict[Status, str] = {
    "approved": "MANUAL",
    "proposed": "PROPOSED",
    "unfinished": "UNANN",
}
NULL_TYPES: dict[str, NullType] = {"DNI": "DNI", "INI": "INI", "CNI": "CNI", "INC": "INC"}
ITYPES = (*NULL_TYPES, "APos")
WITHDRAWN = "Problem"  # the status of a unit that a release neither indexes nor gives a file

_STATUSES = {name: status for status, name in STATUS_NAMES.items()}


def status_of(name: str) -> Status:
    return _STATUSES.get(name.upper(), "approved")


def unit_document(frame: str | None, unit: str | None) -> str:
    """Return the name of the document that a unit's examples form."""
    return f"{unit} ({frame})"
