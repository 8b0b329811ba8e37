"""Small files in each dialect. Columns are typed with spaces, and `tabbed` puts tabs there."""

from functools import partial
from io import BytesIO

from expansion.formats import Findings
from expansion.formats.conll.reader import read_conll
from expansion.formats.repairs import repair_ids
from expansion.formats.source import Source


def tabbed(text):
    lines = (line.strip() for line in text.strip().split("\n"))
    return "\n".join(x if x[:1] == "#" else "\t".join(x.split()) for x in lines) + "\n\n"


def read_columns(data, name="upload"):
    data = data.encode() if isinstance(data, str) else data
    findings = Findings()
    found = read_conll(Source(name, partial(BytesIO, data), len(data)), findings)
    return repair_ids(found)[0], findings


def frames(sentence):
    return [
        (sentence.words(i.target), i.frame, {r.name: sentence.words(r.spans) for r in i.roles})
        for i in sentence.frames
    ]


TREEBANK = tabbed("""
    # newdoc id = diary
    # sent_id = a
    # newpar
    # text = Im Haus # 3!
    # text_en = In house 3!
    1-2 Im _ _ _ _ _ _ _ _
    1 In in ADP APPR _ 3 case 3:case _
    2 dem der DET ART Case=Dat 3 det 3:det _
    3 Haus Haus NOUN NN Case=Dat 0 root 0:root Gloss=house
    3.1 ist sein AUX _ _ _ _ 3:cop _
    4 # # SYM _ _ 5 dep 5:dep _
    5 3 _ NUM CARD _ 3 nummod 3:nummod SpaceAfter=No
    6 ! ! PUNCT $. _ 3 punct 3:punct _
""")
CONLL2009 = tabbed("""
    1 The the the DT DT _ _ 2 2 NMOD NMOD _ _ _ _
    2 girl girl girl NN NN _ _ 5 5 SBJ SBJ _ _ A0 A0
    3 who who who WP WP _ _ 4 4 SBJ SBJ _ _ R-A0 _
    4 left leave leave VBD VBD _ _ 2 2 NMOD NMOD Y leave.01 _ _
    5 will will will MD MD _ _ 0 0 ROOT ROOT _ _ _ AM-MOD
    6 sell sell sell VB VB _ _ 5 5 VC VC Y sell.01 _ _
    7 her her her PRP$ PRP$ _ _ 8 8 NMOD NMOD _ _ _ _
    8 bike bike bike NN NN _ _ 6 6 OBJ OBJ _ _ _ A1
    9 to to to TO TO _ _ 6 6 DTV DTV _ _ _ A2
    10 Tom tom tom NNP NNP _ _ 9 9 PMOD PMOD _ _ _ _
    11 . . . . . _ _ 5 5 P P _ _ _ _
""")
SESAME = tabbed("""
    1 Mia _ Mia np NNP 7 _ _ _ _ _ _ _ S-Agent
    2 gave _ give VVD VBD 7 _ _ _ _ _ give_up.v Quitting O
    3 the _ the dt DT 7 _ _ _ _ _ _ _ B-Activity
    4 race _ race nn NN 7 _ _ _ _ _ _ _ I-Activity
    5 up _ up rp RP 7 _ _ _ _ _ give_up.v Quitting O

    1 Go _ go VV VB 8 _ _ _ _ _ go.v Motion O

    1 Mia _ Mia np NNP 7 _ _ _ _ _ _ _ S-Participant
    2 gave _ give VVD VBD 7 _ _ _ _ _ _ _ O
    3 the _ the dt DT 7 _ _ _ _ _ _ _ O
    4 race _ race nn NN 7 _ _ _ _ _ race.n Competition O
    5 up _ up rp RP 7 _ _ _ _ _ _ _ O
""")
JSON_ROLES = '1\tMia\t_\t\t{}\n2\tran\t_\tMotion\t{"Theme": "1", "Goal": "x"}\n'

_UNIVERSAL = (
    "1 Mia Mia PROPN NNP _ 2 nsubj",
    "2 ran run VERB VBD _ 0 root",
    "3 to to ADP IN _ 5 case",
    "4 the the DET DT _ 5 det",
    "5 shop shop NOUN NN _ 2 obl",
)


def mixture(*tails, header=""):
    return tabbed(header + "\n" + "\n".join(map(" ".join, zip(_UNIVERSAL, tails, strict=True))))


MIXTURES = {
    "in place of DEPS and MISC": mixture("_ _ A0", "Y run.01 _", "_ _ _", "_ _ _", "_ _ A4"),
    "after MISC": mixture("_ _ _ A0", "_ _ run.01 V", "_ _ _ _", "_ _ _ _", "_ _ _ A4"),
    "flagged": mixture("_ _ _ _ A0", "_ _ Y run.01 _", *["_ _ _ _ _"] * 2, "_ _ _ _ A4"),
    "tags": mixture("_ _ _ _ B-A0", "_ _ run.v run.01 O", "_ _ _ _ B-A4", *["_ _ _ _ I-A4"] * 2),
    "brackets": mixture("_ _ - (A0*)", "_ _ run.01 (V*)", "_ _ - (A4*", "_ _ - *", "_ _ - *)"),
    "pointers": mixture("_ _ _ _ _", "_ _ run.01 A0:1|A4:5 _", *["_ _ _ _ _"] * 3),
    "declared": mixture(
        "_ _ _",
        "run.01 A0:1|A4:5 A0:1-1|A4:3-5",
        *["_ _ _"] * 3,
        header="# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL"
        " UP:PRED UP:ARGHEADS UP:ARGSPANS",
    ),
    "inside MISC": mixture(
        *(
            f"_ Framefile=-|Roleset={frame}|Args={role}"
            for frame, role in [("-", "A0"), ("run.01", "V"), ("-", "_"), ("-", "_"), ("-", "A4")]
        )
    ),
    "CoNLL-2008": tabbed("""
        1 Mia mia NNP NNP Mia mia NNP 2 SBJ _ A0
        2 ran run VBD VBD ran run VBD 0 ROOT run.01 _
        3 to to TO TO to to TO 2 DIR _ A4
        4 the the DT DT the the DT 5 NMOD _ _
        5 shop shop NN NN shop shop NN 3 PMOD _ _
    """),
    "only predicted columns": tabbed("""
        1 Mia _ mia _ NNP _ _ _ 2 _ SBJ _ _ A0
        2 ran _ run _ VBD _ _ _ 0 _ ROOT Y run.01 _
        3 to _ to _ TO _ _ _ 2 _ DIR _ _ A4
        4 the _ the _ DT _ _ _ 5 _ NMOD _ _ _
        5 shop _ shop _ NN _ _ _ 3 _ PMOD _ _ _
    """),
}
EVERY_DIALECT = (TREEBANK, CONLL2009, SESAME, JSON_ROLES, *MIXTURES.values())
