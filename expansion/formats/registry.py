"""The registry lists every file format. To add one, write its module and add an entry below.

Reading, writing, recognition, the commands, the API and the pages all take their formats from
here, and tests/engine/formats/test_registry.py checks each entry. An entry names its functions as
"module:function" within this package, so that a format's libraries load only when it is used.
"""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any


@dataclass(frozen=True)
class Format:
    """A format says how its files are recognised, read and written."""

    name: str  # as in `--to`, the API and a manifest
    title: str  # as on pages
    reader: str  # a `source.Reader`

    # Recognition tries these in this order, so a file's content counts before its name.
    magic: bytes = b""  # a regular expression that matches at the start of the file
    zip_member: str = ""  # a regular expression for a path in an office document, which is a zip
    xml_roots: tuple[str, ...] = ()  # the names that its root element may have
    detector: str = ""  # a function that says whether text which begins so is in this format
    extensions: tuple[str, ...] = ()

    is_streamed: bool = False  # it is never held in memory, so it may have the size of a corpus
    is_prose: bool = False  # it holds running text and never a frame
    is_delimited: bool = False  # it may begin with any character, and is never pasted
    has_own_metadata: bool = False  # its reader keeps details in `metadata`, under its name

    # The rest concerns formats that can be written.
    writer: str = ""  # a `writer.Writer`
    description: str = ""  # what it is good for, on the export page
    suffix: str = ""  # ends the name of a download
    output_extensions: tuple[str, ...] = ()  # ask a command for this format
    writes_folder: bool = False  # the output may be a folder
    uses_parses: bool = False  # without parses it still writes, but with flat trees or no heads
    needs_parses: bool = False  # it says everything by way of words and heads, so `convert` parses
    holds_trees: bool = False  # it writes an imported constituent tree in place of our parse
    holds_lexicon: bool = False
    holds_offsets: bool = True  # with the document and id of the sentence that they count in


JSON_LINES = Format(
    "jsonl",
    "JSON Lines",
    "jsonl:read_jsonl",
    extensions=(".jsonl", ".ndjson", ".json"),
    is_streamed=True,
    writer="jsonl:write_jsonl",
    description="Everything, with where each annotation came from",
    suffix=".jsonl",
    output_extensions=(".jsonl", ".json"),
)
"""This is our own format. It is read for any JSON, and written unless another is asked for."""

PLAIN_TEXT = Format(
    "text",
    "Plain text",
    "prose:read_plain_text",
    extensions=(".txt",),
    is_streamed=True,
    is_prose=True,
)
"""Text that no other format claims is read as this one."""

# Pages list the formats in this order. Detectors are tried from the last to the first.
_ENTRIES = (
    JSON_LINES,
    Format(
        "framenet",
        "FrameNet XML",
        "framenet.reader:read_file",
        xml_roots=("frame", "frames", "fullTextAnnotation", "lexUnit"),
        extensions=(".xml",),
        has_own_metadata=True,
        writer="framenet.writer:write_release",
        description="A release with the lexicon, as NLTK reads it",
        suffix=".framenet.zip",
        output_extensions=(".zip",),
        writes_folder=True,
        holds_lexicon=True,
    ),
    Format(
        "salsa",
        "SALSA/TIGER XML",
        "salsa.reader:read_corpus",
        xml_roots=("corpus", "subcorpus"),
        extensions=(".xml",),
        has_own_metadata=True,
        writer="salsa.writer:write_corpus",
        description="Roles point into syntax trees",
        suffix=".salsa.xml",
        output_extensions=(".xml",),
        uses_parses=True,
        holds_trees=True,
        holds_lexicon=True,
    ),
    Format(
        "conll",
        "CoNLL-U",
        "conll.reader:read_conll",
        detector="conll.blocks:looks_like_conll",  # for all three dialects
        extensions=(".conllu", ".conll", ".conll09", ".conllup"),
        is_streamed=True,
        has_own_metadata=True,
        writer="conll.writer:write_conllu",
        description="Dependency parses, with the frames beside them",
        suffix=".conllu",
        output_extensions=(".conllu", ".conll"),
        uses_parses=True,
    ),
    Format(
        "conll2009",
        "CoNLL-2009",
        "conll.reader:read_conll",
        writer="conll.writer:write_conll2009",
        description="Roles as head words",
        suffix=".conll",
        output_extensions=(".conll",),
        uses_parses=True,
        needs_parses=True,
        holds_offsets=False,
    ),
    Format(
        "sesame",
        "open-sesame",
        "conll.reader:read_conll",
        writer="conll.writer:write_sesame",
        description="The columns that this parser trains on",
        suffix=".sesame.conll",
        output_extensions=(".conll",),
        uses_parses=True,
        needs_parses=True,
        holds_offsets=False,
    ),
    Format(
        "semeval",
        "SemEval-2010 columns",
        "semeval:read_semeval",
        detector="semeval:looks_like_semeval",
    ),
    Format(
        "xmi",
        "UIMA CAS XMI",
        "xmi.reader:read_xmi",
        xml_roots=("XMI",),
        extensions=(".xmi", ".xml"),
        writer="xmi.writer:write_xmi",
        description="For INCEpTION and DKPro",
        suffix=".xmi.zip",
        output_extensions=(".xmi", ".xml", ".zip"),
        writes_folder=True,
        uses_parses=True,
    ),
    Format(
        "csv",
        "CSV",
        "tables.reader:read_csv",
        detector="tables.delimited:has_known_header",
        extensions=(".csv", ".tsv", ".tab"),
        is_streamed=True,
        is_delimited=True,
        writer="tables.annotations:write_csv",
        description="A row for each annotation, for spreadsheets",
        suffix=".csv",
        output_extensions=(".csv",),
    ),
    Format(
        "xlsx",
        "Excel workbook",
        "tables.reader:read_xlsx",
        zip_member=r"xl/workbook\.xml$",
        extensions=(".xlsx",),
    ),
    Format(
        "docx",
        "Word document",
        "docx:read_docx",
        zip_member="word/document",
        extensions=(".docx",),
        is_prose=True,
    ),
    Format("pdf", "PDF", "pdf:read_pdf", magic=rb"\s*%PDF-", extensions=(".pdf",), is_prose=True),
    PLAIN_TEXT,
)
FORMATS = {format.name: format for format in _ENTRIES}
WRITABLE = {format.name: format for format in _ENTRIES if format.writer}
METADATA_KEYS = frozenset(format.name for format in _ENTRIES if format.has_own_metadata)


def load_function(reference: str) -> Any:
    """Import and return the function that an entry names, such as "pdf:read_pdf"."""
    return resolve_name(f"{__package__}.{reference}")
