"""These names have a fixed meaning in SALSA/TIGER XML, and these checks say which it allows."""

import re
from functools import lru_cache

from expansion.formats.markup import storable
from expansion.sentences import NullType, Status
from expansion.syntax.trees import Tree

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
_ATTRIBUTE_NAME = re.compile(r"(?!xml|id$)[^\W\d][\w.-]*", re.ASCII)


def is_writable(tree: Tree) -> bool:
    nodes = tree.terminals + tree.nonterminals
    ids = "".join([node.id for node in nodes])
    names = set().union(*[node.features for node in nodes])
    return (
        storable(ids) == ids
        and all(map(is_attribute_name, names.union(tree.features)))
        and names.isdisjoint((SPACE_BEFORE, SPACE_AFTER))
        and "root" not in tree.features
    )


@lru_cache(maxsize=1000)
def is_attribute_name(name: str) -> bool:
    return bool(_ATTRIBUTE_NAME.fullmatch(name))
