from .domain import PRESETS as PRESETS
from .domain import STRATEGIES as STRATEGIES
from .domain import Domain as Domain
from .extent import extent_of as extent_of
from .predicates import find_predicates as find_predicates
from .senses import gloss as gloss
from .senses import synset_named as synset_named
