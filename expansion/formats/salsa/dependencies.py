"""Recover the dependency parse from a tree that our writer built."""

from expansion.formats.salsa.vocabulary import NO_VALUE, UNIVERSAL_POS
from expansion.formats.validation import Invalid, check_heads
from expansion.sentences import Parse, Span, Token
from expansion.syntax.trees import Tree


def recovered_parse(tree: Tree, spans: list[Span]) -> Parse:
    """Return the parse that `built_graph` was given, or raise Invalid if the tree has changed."""
    words = [
        (node, span, pos)
        for node, span in zip(tree.terminals, spans, strict=True)
        if (pos := node.features.get(UNIVERSAL_POS, node.features.get("pos", "X"))) != NO_VALUE
    ]
    numbers = {node.id: number for number, (node, _, _) in enumerate(words)}
    # A phrase stands for its head, to which its first edge leads.
    numbers |= {n.id: numbers.get(n.edges[0][1], -1) for n in tree.nonterminals if n.edges}
    arcs = {}
    for phrase in tree.nonterminals:
        is_root = phrase.id == tree.root
        for label, key in phrase.edges[0 if is_root else 1 :]:
            if (child := numbers.get(key)) is not None:
                arcs[child] = child if is_root else numbers[phrase.id], label
    tokens = []
    for number, (node, (start, end), pos) in enumerate(words):
        if number not in arcs or start == end:
            raise Invalid(f"word {number + 1} has no head or no letters")
        tag = node.features.get("pos", "") if UNIVERSAL_POS in node.features else ""
        tokens.append(Token(start, end, node.features.get("lemma", ""), pos, *arcs[number], tag))
    check_heads([token.head for token in tokens])
    return tuple(tokens)
