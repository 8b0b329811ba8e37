from .fillers import Match as Match
from .fillers import with_coreferents as with_coreferents
from .links import link_scores as link_scores
from .links import outcomes as outcomes
from .scores import score as score
