"""Universal parts of speech for files that have only Penn Treebank or STTS tags."""

from collections.abc import Sequence

from expansion.syntax.schemes import PENN_VERB_CHAIN

_TAGS = {
    "ADJ": "JJ JJR JJS AFX ADJA ADJD",
    "ADP": "IN RP APPR APPRART APPO APZR PTKVZ KOKOM",
    "ADV": "RB RBR RBS WRB PAV PROAV PWAV",
    "AUX": "MD VAFIN VAIMP VAINF VAPP VMFIN VMINF VMPP",
    "CCONJ": "CC KON CONJ",
    "DET": "DT PDT WDT ART PDAT PIAT PIDAT PPOSAT PRELAT PWAT",
    "INTJ": "UH ITJ",
    "NOUN": "NN NNS",
    "NUM": "CD CARD",
    "PART": "POS TO PTKZU PTKNEG PTKANT PTKA PRT",
    "PRON": "PRP PRP$ WP WP$ EX PDS PIS PPER PPOSS PRELS PRF PWS",
    "PROPN": "NNP NNPS NE NNE",
    "PUNCT": ". , : `` '' ( ) -LRB- -RRB- HYPH NFP $. $, $( $[ $LRB",
    "SCONJ": "KOUS KOUI",
    "SYM": "$ #",
    "VERB": "VB VBD VBG VBN VBP VBZ VVFIN VVIMP VVINF VVIZU VVPP",
    "X": "",
}
UNIVERSAL_TAGS = frozenset(_TAGS)
_UNIVERSAL = {tag: pos for pos, tags in _TAGS.items() for tag in (pos, *tags.split())}


def universal_tag(tag: str) -> str:
    return _UNIVERSAL.get(tag.upper(), "X")


def universal_tags(tags: Sequence[str], heads: Sequence[int], labels: Sequence[str]) -> list[str]:
    """Convert tags with the parse, which tells auxiliaries from verbs and the uses of "to"."""
    found = list(map(universal_tag, tags))
    for node, (head, label) in enumerate(zip(heads, labels, strict=True)):
        if found[head] == "VERB" and label.lower() == PENN_VERB_CHAIN:
            found[head] = "AUX"
        elif tags[head] == "TO" and head != node and not tags[node].startswith(("V", "RB")):
            found[head] = "ADP"
    return found
