"""Check which trees TIGER XML can hold."""

import re
from functools import lru_cache

from expansion.formats.markup import storable
from expansion.formats.salsa.vocabulary import SPACE_AFTER, SPACE_BEFORE
from expansion.syntax.trees import Tree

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
