"""These names have a fixed meaning in SALSA/TIGER XML, for the reader and the writer."""

from expansion.sentences import NullType, Status

# The flags of SemEval-2010 Task 10. The first two win where a role also names its licensor.
NULL_FLAGS: dict[NullType, str] = {
    "DNI": "Definite_Interpretation",
    "INI": "Indefinite_Interpretation",
    "CNI": "Constructional_licensor",
    "INC": "Incorporated_by_LU",
    "unknown": "Undecided_Interpretation",
}
STATUS_FLAGS: dict[Status, str] = {"proposed": "Machine_proposal", "unfinished": "Unfinished"}
UNDERSPECIFIED = "Underspecified"

# Features of terminals, written only where the text is not the words joined by single spaces.
SPACE_BEFORE = "space_before"
SPACE_AFTER = "space_after"
# In a tree that is built from a parse.
NO_VALUE = "--"  # as in the TIGER treebank
UNIVERSAL_POS = "upos"  # only where `pos` holds the language's own tag

DETAILS = "salsa"  # the key in metadata and provenance
