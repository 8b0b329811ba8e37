"""This package turns files into sentences and back. To add a format, begin in registry.py.

The app imports from this module alone. Each name is loaded when it is first used, so that
`frameloom --help` need not wait for the libraries of any format.
"""

# mypy: implicit-reexport
# ruff: noqa: F401

from importlib import import_module
from typing import TYPE_CHECKING

_EXPORTS = {
    "contents": "Contents Report",
    "destination": "SCRATCH write_file zip_entry",
    "dispatch": "read_lexicon read_path",
    "file_names": "download_name",
    "files": "BLOCK",
    "framenet.reader": "exemplars_of read_unit",
    "framenet.relations": "read_relations read_semantic_types",
    "jsonl": "compact",
    "limits": "MAX_FILE_BYTES MAX_SENTENCE_LENGTH MEGABYTE check_length check_size",
    "manifest": "MANIFEST Tally file_entry manifest_bytes manifest_of",
    "markup": "parse_xml",
    "options": "LAYOUTS Layout Options",
    "reader": "read read_text scan",
    "records": "Record instance_record",
    "registry": "FORMATS JSON_LINES PLAIN_TEXT WRITABLE Format",
    "source": "Findings",
    "spool": "Spool",
    "tables.formulas": "as_text",
    "validation": "Invalid check_heads parse_value to_instance",
    "words": "to_be_parsed",
    "writer": "write",
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
__all__ = list(_MODULES)

if TYPE_CHECKING:  # a test holds these imports to the table above
    from expansion.formats.contents import Contents, Report
    from expansion.formats.destination import SCRATCH, write_file, zip_entry
    from expansion.formats.dispatch import read_lexicon, read_path
    from expansion.formats.file_names import download_name
    from expansion.formats.files import BLOCK
    from expansion.formats.framenet.reader import exemplars_of, read_unit
    from expansion.formats.framenet.relations import read_relations, read_semantic_types
    from expansion.formats.jsonl import compact
    from expansion.formats.limits import (
        MAX_FILE_BYTES,
        MAX_SENTENCE_LENGTH,
        MEGABYTE,
        check_length,
        check_size,
    )
    from expansion.formats.manifest import MANIFEST, Tally, file_entry, manifest_bytes, manifest_of
    from expansion.formats.markup import parse_xml
    from expansion.formats.options import LAYOUTS, Layout, Options
    from expansion.formats.reader import read, read_text, scan
    from expansion.formats.records import Record, instance_record
    from expansion.formats.registry import FORMATS, JSON_LINES, PLAIN_TEXT, WRITABLE, Format
    from expansion.formats.source import Findings
    from expansion.formats.spool import Spool
    from expansion.formats.tables.formulas import as_text
    from expansion.formats.validation import Invalid, check_heads, parse_value, to_instance
    from expansion.formats.words import to_be_parsed
    from expansion.formats.writer import write
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
        return value
