from .chains import chains_of as chains_of
from .chains import same_link as same_link
from .examples import searched_documents as searched_documents
from .linker import Linker as Linker
from .queries import AFTER as AFTER
from .queries import BEFORE as BEFORE
