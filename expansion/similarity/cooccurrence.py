"""Vectors of the corpus's own co-occurrences (Fürstenau 2011, 4.1)."""

import numpy as np
from scipy import sparse

from expansion.corpus.columns import WORD, Columns
from expansion.similarity.table import SPARSE_COSINE, WordTable, word_table

CONTEXT_WORDS = 2000
WINDOW = 5


def cooccurrence_table(columns: Columns) -> WordTable:
    size = len(columns.lemmas)
    is_word = np.array([any(map(str.isalnum, lemma)) for lemma in columns.lemmas], dtype=bool)
    kept = is_word[columns.nodes[:, WORD]]
    words = columns.nodes[kept, WORD]
    sentences = np.repeat(np.arange(len(columns.starts) - 1), np.diff(columns.starts))[kept]
    frequency = np.bincount(words, minlength=size)
    counts = sparse.csr_array((size, size), dtype=np.float32)
    for distance in range(1, WINDOW + 1):
        together = sentences[:-distance] == sentences[distance:]
        left, right = words[:-distance][together], words[distance:][together]
        counts += sparse.csr_array((np.ones(len(left), np.float32), (left, right)), (size, size))
    contexts = np.argsort(-frequency, kind="stable")[:CONTEXT_WORDS]
    # Of p(context | word) / p(context), only the context's frequency survives normalisation.
    vectors = (counts + counts.T)[:, contexts].multiply(1 / np.maximum(frequency[contexts], 1))
    lengths = np.sqrt(vectors.power(2).sum(axis=1))
    vectors = vectors.multiply(1 / np.where(lengths, lengths, 1)[:, None]).tocsr()
    vectors.sort_indices()
    return word_table(SPARSE_COSINE, columns, lists=(vectors.indptr, vectors.indices, vectors.data))
