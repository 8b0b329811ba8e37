"""Bring every scheme's tree to one shape: verbs head auxiliaries, prepositions head nouns."""

from expansion.sentences import Parse
from expansion.syntax import schemes
from expansion.syntax.schemes import scheme_of


def normalise(parse: Parse) -> tuple[list[int], list[str]]:
    """Return each token's head and relation, with passive subjects marked."""
    scheme = scheme_of(parse)
    heads = [token.head for token in parse]
    relations = [scheme.relation(token.dep) for token in parse]
    if scheme.nouns_head_prepositions:
        _raise_prepositions(parse, heads, relations)
    if scheme.below_function_words:
        for node, token in enumerate(parse):
            relation = scheme.below_function_words.get(token.dep.lower())
            if relation and heads[node] != node:
                _raise_over(heads, relations, node, relation)
    if scheme.auxiliaries_head_verbs:
        _refine_by_part_of_speech(parse, heads, relations, scheme)
        _raise_main_verbs(parse, heads, relations)
    passives = {h for h, r in zip(heads, relations, strict=True) if r == schemes.PASSIVE_AUXILIARY}
    for node, head in enumerate(heads):
        if head == node:
            relations[node] = schemes.ROOT
        elif head in passives and relations[node] == schemes.SUBJECT:
            relations[node] = schemes.PASSIVE_SUBJECT
        elif relations[node] == schemes.INDIRECT_OBJECT and parse[node].pos == "ADP":
            relations[node] = schemes.PREPOSITION  # "sell to" gets either label, as it happens
    return heads, relations


def _swap(heads: list[int], relations: list[str], lower: int, relation: str) -> None:
    """Put `lower` in its head's place, and hang that head from it by `relation`."""
    upper = heads[lower]
    heads[lower] = lower if heads[upper] == upper else heads[upper]
    relations[lower] = relations[upper]
    heads[upper], relations[upper] = lower, relation


def _raise_over(heads: list[int], relations: list[str], lower: int, relation: str) -> None:
    """Swap as `_swap` does, and let `lower` take over the other dependents too."""
    upper = heads[lower]
    _swap(heads, relations, lower, relation)
    for other, head in enumerate(heads):
        if head == upper:
            heads[other] = lower


def _raise_prepositions(parse: Parse, heads: list[int], relations: list[str]) -> None:
    for node, token in enumerate(parse):
        noun = heads[node]
        if token.pos == "PART" and relations[node] == schemes.SUBORDINATOR:
            relations[node] = schemes.AUXILIARY  # the infinitive's "to"
        elif (
            relations[node] == schemes.CASE
            and token.pos == "ADP"
            and relations[noun] in ("obl", "nmod", schemes.AGENT)
        ):
            _swap(heads, relations, node, schemes.PREPOSITION_OBJECT)
            if relations[node] != schemes.AGENT:
                relations[node] = schemes.PREPOSITION


def _refine_by_part_of_speech(
    parse: Parse, heads: list[int], relations: list[str], scheme: schemes.Scheme
) -> None:
    is_penn = scheme is schemes.PENN
    refined = schemes.PENN_BY_PART_OF_SPEECH if is_penn else schemes.TIGER_BY_PART_OF_SPEECH
    for node, token in enumerate(parse):
        relation = refined.get((relations[node], token.pos))
        if relation:
            relations[node] = relation
        elif relations[node] == "nmod" and parse[heads[node]].pos == "ADP":
            relations[node] = schemes.PREPOSITION_OBJECT


def _raise_main_verbs(parse: Parse, heads: list[int], relations: list[str]) -> None:
    for verb, token in enumerate(parse):
        while token.pos == "VERB" and relations[verb] == schemes.COMPLEMENT:
            upper = heads[verb]
            auxiliary = parse[upper]
            is_auxiliary = auxiliary.tag.startswith(schemes.TIGER_AUXILIARY_TAGS)
            if upper == verb or not (is_auxiliary or auxiliary.pos == "AUX"):
                break
            is_passive = (auxiliary.lemma, token.tag) in schemes.PASSIVES
            relation = schemes.PASSIVE_AUXILIARY if is_passive else schemes.AUXILIARY
            _raise_over(heads, relations, verb, relation)
