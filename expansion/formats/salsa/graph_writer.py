"""Write a <graph>: an imported tree as it came, or one that is built from a parse."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from expansion.formats.markup import all_escaped, attributes_text, loose_words
from expansion.formats.markup import escaped_name as name
from expansion.formats.notes import note_text
from expansion.formats.salsa.vocabulary import NO_VALUE, SPACE_AFTER, SPACE_BEFORE, UNIVERSAL_POS
from expansion.sentences import Parse, Span, Token
from expansion.syntax.trees import HEAD, Tree

_CATEGORIES = {"VERB": "VP", "AUX": "VP", "ADP": "PP", "ADJ": "AP", "ADV": "AVP"}
_CATEGORIES |= dict.fromkeys(("NOUN", "PROPN", "PRON", "NUM"), "NP")
_BUILT = {False: note_text({"built": True}), True: note_text({"built": True, "parse": True})}


@dataclass
class Declarations:
    """This collects the names that the head must declare."""

    of_terminals: set[str] = field(default_factory=set)
    of_phrases: set[str] = field(default_factory=set)
    edges: set[str] = field(default_factory=set)
    secondary: set[str] = field(default_factory=set)
    flags: set[tuple[str, str]] = field(default_factory=set)  # for "frame" or "fe", and the name


class GraphXml(NamedTuple):
    xml: str
    spans: list[Span]  # of the terminals
    terminals: list[str]  # their ids, as XML
    phrases: list[tuple[str, int]]  # ids, with the terminals below as bits
    holds_parse: bool = False


def imported_graph(
    tree: Tree, text: str, spans: list[Span], prefix: str, used: Declarations
) -> GraphXml:
    nodes, count = tree.terminals + tree.nonterminals, len(tree.terminals)
    keys = [node.id for node in nodes]
    ids = {key: prefix + safe for key, safe in zip(keys, all_escaped(keys), strict=True)}
    # The features of all nodes are filled in at once, which is far quicker than one by one.
    values = all_escaped([value for node in nodes for value in node.features.values()])
    templates = "\0".join([_template(*node.features) for node in nodes])
    features = (templates % tuple(values)).split("\0")
    for index, gap in enumerate(_spaces(text, spans, used)):
        features[index] += gap
    elements = []
    for index, (node, own) in enumerate(zip(nodes, features, strict=True)):
        tag = "t" if index < count else "nt"
        if not (node.edges or node.secondary):
            elements.append(f'<{tag} id="{ids[node.id]}"{own}/>\n')
            continue
        edges = ""
        for kind, found, labels in (
            ("edge", node.edges, used.edges),
            ("secedge", node.secondary, used.secondary),
        ):
            for label, key in found:
                labels.add(label)
                edges += f'<{kind} label="{name(label)}" idref="{ids[key]}"/>\n'
        elements.append(f'<{tag} id="{ids[node.id]}"{own}>\n{edges}</{tag}>\n')
    used.of_terminals.update(*[node.features for node in tree.terminals])
    used.of_phrases.update(*[node.features for node in tree.nonterminals])
    root = f' root="{ids[tree.root]}"' if tree.root else ""
    xml = _graph(
        f"<graph{root}{attributes_text(tree.features)}>", elements[:count], elements[count:]
    )
    below = tree.yields()
    phrases = [(ids[key], below[key]) for key in keys[count:]]
    return GraphXml(xml, spans, list(ids.values())[:count], phrases)


def built_graph(text: str, parse: Parse, prefix: str, used: Declarations) -> GraphXml:
    """Build a phrase for each token with dependents. Unparsed words hang from the root."""
    tokens = _with_loose_words(text, parse)
    count = len(tokens)
    starts, ends, lemmas, parts_of_speech, heads, labels, tags = (
        zip(*tokens, strict=True) if tokens else [()] * len(Token._fields)
    )
    spans = list(zip(starts, ends, strict=True))
    ids = [f"{prefix}{number}" for number in range(1, count + 1)]
    roots, children, below = _branches(heads)
    tops, first = ids[:], max(500, count + 1)
    for head in children:
        tops[head] = f"{prefix}{first + head}"
    edges = [
        f'<edge label="{label}" idref="{top}"/>\n'
        for label, top in zip(all_escaped(labels), tops, strict=True)
    ]
    edge = edges.__getitem__
    phrases = [
        f'<nt id="{tops[head]}" cat="{_CATEGORIES.get(parts_of_speech[head], "XP")}">\n'
        f'<edge label="{HEAD}" idref="{ids[head]}"/>\n{"".join(map(edge, dependents))}</nt>\n'
        for head, dependents in children.items()
    ]
    phrases.append(f'<nt id="{prefix}root" cat="VROOT">\n{"".join(map(edge, roots))}</nt>\n')
    columns = [text[start:end] for start, end in spans], lemmas, parts_of_speech, tags
    terminals = [
        f'<t id="{key}" word="{word}" lemma="{lemma}" pos="{tag}" {UNIVERSAL_POS}="{pos}"{gap}/>\n'
        if tag
        else f'<t id="{key}" word="{word}" lemma="{lemma}" pos="{pos}"{gap}/>\n'
        for key, gap, word, lemma, pos, tag in zip(
            ids, _spaces(text, spans, used), *map(all_escaped, columns), strict=True
        )
    ]
    used.of_terminals.update(("word", "lemma", "pos"), [UNIVERSAL_POS] * any(tags))
    used.of_phrases.add("cat")
    used.edges.update([HEAD], labels)
    # Words outside the parse are known by their part of speech.
    holds_parse = bool(parse) and parts_of_speech.count(NO_VALUE) == count - len(parse)
    xml = _graph(f'<graph root="{prefix}root">{_BUILT[holds_parse]}', terminals, phrases)
    yields = [(tops[head], below[head]) for head in children]
    yields.append((f"{prefix}root", (1 << count) - 1))
    return GraphXml(xml, spans, ids, yields, holds_parse)


def _branches(heads: Sequence[int]) -> tuple[list[int], dict[int, list[int]], list[int]]:
    """Return the roots, each head's dependents, and as bits the words below each word."""
    roots: list[int] = []
    children: dict[int, list[int]] = defaultdict(list)
    for index, head in enumerate(heads):
        (roots if head == index else children[head]).append(index)
    order = roots[:]
    for index in order:
        if index in children:
            order += children[index]
    below = [1 << index for index in range(len(heads))]
    for index in reversed(order):
        below[heads[index]] |= below[index]
    return roots, children, below


def _with_loose_words(text: str, parse: Parse) -> Parse:
    if not (loose := loose_words(text, parse)):
        return parse
    starts = sorted([token.start for token in parse] + [start for start, _ in loose])
    numbers = {start: number for number, start in enumerate(starts)}
    tokens = [token._replace(head=numbers[parse[token.head].start]) for token in parse]
    tokens += [Token(a, b, NO_VALUE, NO_VALUE, numbers[a], NO_VALUE) for a, b in loose]
    return tuple(sorted(tokens))


def _graph(start: str, terminals: list[str], phrases: list[str]) -> str:
    return (
        f"{start}\n<terminals>\n{''.join(terminals)}</terminals>\n"
        f"<nonterminals>\n{''.join(phrases)}</nonterminals>\n</graph>\n"
    )


@lru_cache(maxsize=1000)
def _template(*features: str) -> str:
    return "".join(f' {feature}="%s"' for feature in features)


def _spaces(text: str, spans: list[Span], used: Declarations) -> list[str]:
    """Return the attributes that say how each terminal is set apart, if not by one space."""
    found = []
    position, usual = 0, ""
    for start, end in spans:
        gap = text[position:start]
        found.append("" if gap == usual else f' {SPACE_BEFORE}="{name(gap)}"')
        position, usual = end, " "
    if any(found):
        used.of_terminals.add(SPACE_BEFORE)
    if spans and text[position:]:
        found[-1] += f' {SPACE_AFTER}="{name(text[position:])}"'
        used.of_terminals.add(SPACE_AFTER)
    return found
