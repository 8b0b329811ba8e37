from .graph import Graph
from .lemmatiser import lemmas
from .mapping import covered_nodes, map_instance, target_node
from .parser import check_parsable, needs_parse, other_parse, parse_texts, parsed, select_parses
from .patterns import first_tokens, read_pattern
from .phrases import all_phrases, likely_roles, phrase
from .pipeline import Words, fetch_pipeline, has_pipeline, load_pipeline, parse_tokens
from .token_edits import concatenated, join_tokens, part_of, split_token
from .units import Target, UnitIndex, default_target, has_word, plain_units, search_keys, unit_key
from .valence import realisation

__all__ = [
    "Graph",
    "Target",
    "UnitIndex",
    "Words",
    "all_phrases",
    "check_parsable",
    "concatenated",
    "covered_nodes",
    "default_target",
    "fetch_pipeline",
    "first_tokens",
    "has_pipeline",
    "has_word",
    "join_tokens",
    "lemmas",
    "likely_roles",
    "load_pipeline",
    "map_instance",
    "needs_parse",
    "other_parse",
    "parse_texts",
    "parse_tokens",
    "parsed",
    "part_of",
    "phrase",
    "plain_units",
    "read_pattern",
    "realisation",
    "search_keys",
    "select_parses",
    "split_token",
    "target_node",
    "unit_key",
]
