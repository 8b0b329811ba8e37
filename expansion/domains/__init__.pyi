from .domain import PRESETS, STRATEGIES, Domain
from .extent import extent_of
from .predicates import find_predicates
from .senses import gloss, synset_named

__all__ = [
    "PRESETS",
    "STRATEGIES",
    "Domain",
    "extent_of",
    "find_predicates",
    "gloss",
    "synset_named",
]
