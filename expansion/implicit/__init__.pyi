from .chains import chains_of, same_link
from .examples import searched_documents
from .linker import AFTER, BEFORE, Linker

__all__ = ["AFTER", "BEFORE", "Linker", "chains_of", "same_link", "searched_documents"]
