from .contents import Contents, Report
from .destination import SCRATCH, write_file, zip_entry
from .dispatch import read_lexicon, read_path
from .file_names import download_name
from .files import BLOCK
from .framenet.reader import exemplars_of, read_unit
from .framenet.relations import read_relations, read_semantic_types
from .jsonl import compact
from .limits import MAX_FILE_BYTES, MAX_SENTENCE_LENGTH, MEGABYTE, check_length, check_size
from .manifest import MANIFEST, Tally, file_entry, manifest_bytes, manifest_of
from .markup import parse_xml
from .options import LAYOUTS, Layout, Options
from .reader import read, read_text, scan
from .records import Record, instance_record
from .registry import FORMATS, JSON_LINES, PLAIN_TEXT, WRITABLE, Format
from .source import Findings
from .spool import Spool
from .tables.formulas import as_text
from .validation import Invalid, check_heads, parse_value, to_instance
from .words import to_be_parsed
from .writer import write

__all__ = [
    "BLOCK",
    "FORMATS",
    "JSON_LINES",
    "LAYOUTS",
    "MANIFEST",
    "MAX_FILE_BYTES",
    "MAX_SENTENCE_LENGTH",
    "MEGABYTE",
    "PLAIN_TEXT",
    "SCRATCH",
    "WRITABLE",
    "Contents",
    "Findings",
    "Format",
    "Invalid",
    "Layout",
    "Options",
    "Record",
    "Report",
    "Spool",
    "Tally",
    "as_text",
    "check_heads",
    "check_length",
    "check_size",
    "compact",
    "download_name",
    "exemplars_of",
    "file_entry",
    "instance_record",
    "manifest_bytes",
    "manifest_of",
    "parse_value",
    "parse_xml",
    "read",
    "read_lexicon",
    "read_path",
    "read_relations",
    "read_semantic_types",
    "read_text",
    "read_unit",
    "scan",
    "to_be_parsed",
    "to_instance",
    "write",
    "write_file",
    "zip_entry",
]
