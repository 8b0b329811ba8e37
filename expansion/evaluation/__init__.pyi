from .fillers import Match, with_coreferents
from .links import link_scores, outcomes
from .scores import score

__all__ = [
    "Match",
    "link_scores",
    "outcomes",
    "score",
    "with_coreferents",
]
