from .folder import CorpusFolder as CorpusFolder
from .folder import DamagedShard as DamagedShard
from .folder import is_corpus as is_corpus
from .indexer import ReadSummary as ReadSummary
from .indexer import SourceMismatch as SourceMismatch
from .indexer import index_file as index_file
from .parser import WantedWords as WantedWords
from .parser import parse_corpus as parse_corpus
