from .folder import CorpusFolder, DamagedShard, is_corpus
from .indexer import OtherText, ReadSummary, index_file
from .parser import WantedWords, parse_corpus

__all__ = [
    "CorpusFolder",
    "DamagedShard",
    "OtherText",
    "ReadSummary",
    "WantedWords",
    "index_file",
    "is_corpus",
    "parse_corpus",
]
