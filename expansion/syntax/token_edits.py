"""A parse after a person has cut or joined its tokens or its sentence."""

from collections.abc import Sequence

from expansion.sentences import Parse, Token

_UNKNOWN = "dep"


def split_token(text: str, parse: Parse, node: int, at: int) -> Parse:
    """Cut a token in two. The second half keeps its place in the tree, like a compound's head."""
    token = parse[node]
    moved = [t._replace(head=t.head + (t.head >= node)) for t in parse]
    left, right = text[token.start : at].rstrip(), text[at : token.end].lstrip()
    first = Token(
        token.start, token.start + len(left), left.lower(), token.pos, node + 1, "compound"
    )
    second = moved[node]._replace(start=token.end - len(right), lemma=right.lower())
    return (*moved[:node], first, second, *moved[node + 1 :])


def join_tokens(text: str, parse: Parse, node: int) -> Parse:
    """Join a token to the next. The higher of the two gives its tag and its place in the tree."""
    higher = min(node, node + 1, key=lambda n: _depth(parse, n))
    start, end = parse[node].start, parse[node + 1].end
    joined = parse[higher]._replace(start=start, end=end, lemma=text[start:end].lower())
    tokens = (*parse[:node], joined, *parse[node + 2 :])
    return tuple(token._replace(head=token.head - (token.head > node)) for token in tokens)


def part_of(parse: Parse, first: int, end: int, offset: int) -> Parse:
    """Make some tokens a sentence that begins at `offset`, with one root for the orphans."""
    return _with_one_root(
        [
            t._replace(
                start=t.start - offset,
                end=t.end - offset,
                head=(t.head if first <= t.head < end else node) - first,
            )
            for node, t in enumerate(parse[first:end], first)
        ]
    )


def concatenated(first: Parse, second: Parse, offset: int) -> Parse:
    """Join two parses. `offset` is where the second sentence begins in the joined text."""
    moved = (
        t._replace(start=t.start + offset, end=t.end + offset, head=t.head + len(first))
        for t in second
    )
    return _with_one_root([*first, *moved])


def _with_one_root(tokens: Sequence[Token]) -> Parse:
    roots = [node for node, token in enumerate(tokens) if token.head == node]
    main = min(roots, key=lambda node: tokens[node].pos != "VERB", default=0)
    return tuple(
        token._replace(head=main, dep="ROOT" if node == main else _UNKNOWN)
        if token.head == node
        else token
        for node, token in enumerate(tokens)
    )


def _depth(parse: Parse, node: int) -> int:
    depth = 0
    while parse[node].head != node:
        node, depth = parse[node].head, depth + 1
    return depth
