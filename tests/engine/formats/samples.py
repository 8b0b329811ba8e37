"""Small data and helpers that the format tests share."""

import tempfile
from pathlib import Path

from expansion.formats import Contents, Options, read, scan
from expansion.lexicon import Frame, FrameRelation, LexicalUnit, Lexicon, RoleDefinition
from expansion.sentences import Instance, Label, Mention, Role, Sentence, Token

SALE = Instance(
    ((4, 8),),
    "Selling",
    "sell.v",
    (Role("Seller", ((0, 3),)), Role("Goods", ((9, 17),)), Role("Buyer", null="INI")),
)
PLAIN = Sentence("Mia sold the bike.", "s1", "diary", frames=(SALE,))
PARSE = (
    Token(0, 3, "Mia", "PROPN", 1, "nsubj", "NNP"),
    Token(4, 8, "sell", "VERB", 1, "ROOT", "VBD"),
    Token(9, 12, "the", "DET", 3, "det"),
    Token(13, 17, "bike", "NOUN", 1, "dobj"),
    Token(17, 18, ".", "PUNCT", 1, "punct"),
)
LINK = Mention("s1", ((0, 3),))
CORPUS = (
    Sentence(PLAIN.text, "s1", "diary", PARSE, (SALE,), complete=True, non_targets=(((13, 17),),)),
    Sentence(
        " 🚲  Der Radverkauf\tlief gut an. ",
        "s1",
        "Tagebuch: März/April",
        frames=(
            Instance(((11, 18),), "Selling", "Verkauf.n", (Role("Goods", ((8, 11),)),)),
            Instance(((19, 23), (28, 30)), "beginnen", "anlaufen", (Role("was", ((4, 18),)),)),
            Instance(((19, 23), (28, 30)), "Motion", "laufen.v", status="unfinished"),
        ),
        metadata={"source": {"page": 3}},
    ),
    Sentence(
        "Sold\x0c again?\r\n",
        "2",
        "diary",
        frames=(
            Instance(
                ((0, 4),),
                "Selling",
                "sell.v",
                (Role("Seller", null="DNI", antecedent=LINK, candidates=(LINK,)), Role("Goods")),
                status="proposed",
                confidence=0.25,
                flags=("Unsure",),
                labels=(Label("Other", "Aspect", ((6, 11),)), Label("FE", "Goods", ((0, 2),), 2)),
                provenance={"seed": "s1 ?> <"},
            ),
            Instance(((6, 11),)),
        ),
    ),
)
LEXICON = Lexicon(
    (
        Frame(
            "Selling",
            "Goods go for money.\nAnn sold a hat.",
            (
                RoleDefinition("Seller", "Core", "Who sells.", "Sel", ("Goods",), ("Price",), 7),
                RoleDefinition("Goods", source_id=8),
                RoleDefinition("Buyer", "Core-Unexpressed", source_id=9),
                RoleDefinition("Price", "Peripheral", source_id=10),
            ),
            (LexicalUnit("sell.v", "Give for money.", 30), LexicalUnit("sell off.v", "", 31)),
            (("Seller", "Buyer"),),
            100,
        ),
        Frame("transfer/gift", roles=(RoleDefinition("donor", source_id=11),), source_id=101),
    ),
    (FrameRelation("Inheritance", "transfer/gift", "Selling", (("donor", "Seller"),)),),
)


def read_bytes(folder: Path, data: bytes | str, name: str = "upload") -> Contents:
    """Read the data as an upload is read: stored under a name that says nothing."""
    path = folder / "0a1b2c"
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return read(path, name=name)


def snapshot(path: Path) -> dict[str, bytes]:
    files = [path] if path.is_file() else path.rglob("*")
    return {str(file.relative_to(path)): file.read_bytes() for file in files if file.is_file()}


def read_pasted(text, document="pasted", language="en"):
    """Return the sentences and the report of pasted text, read as an import reads it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pasted")
        path.write_bytes(text.encode())
        spool, report = scan(path, document, Options(language), pasted=True)
    return list(spool), report
