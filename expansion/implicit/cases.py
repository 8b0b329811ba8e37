"""The features of a missing role's mentions, and linear models over many of them."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from expansion.learning.evidence import Weights
from expansion.sentences import Mention

Features = dict[str, float]
"""A name is "group: detail". A study leaves out whole groups."""

OWN = ""  # the corpus that a linker is for, among others that have names


class Rows(NamedTuple):
    names: list[str]
    matrix: sparse.csr_array

    @classmethod
    def of(cls, rows: Iterable[Features]) -> "Rows":
        columns: dict[str, int] = {}
        places: list[int] = []
        values: list[float] = []
        ends = [0]
        for row in rows:
            places += [columns.setdefault(name, len(columns)) for name in row]
            values += row.values()
            ends.append(len(places))
        parts = np.array(values, np.float32), np.array(places, np.int32), np.array(ends, np.int32)
        return cls(list(columns), sparse.csr_array(parts, (len(ends) - 1, len(columns))))

    def scores(self, weights: Weights) -> NDArray[np.float64]:
        return np.asarray(self.matrix @ np.array([weights.get(name, 0.0) for name in self.names]))


@dataclass(frozen=True)
class Case:
    role: str  # with its frame
    mentions: list[Mention]
    entities: list[Hashable]  # of each mention
    rows: Rows  # of each mention
    about: Features  # of the role itself


def group_of(name: str) -> str:
    return name.partition(":")[0]


class Design(NamedTuple):
    """The rows of several corpora in one matrix, with feature augmentation (Daumé III 2007).

    Each feature has a column that all corpora share. If there are several corpora, it has a
    further one for each, where that corpus can differ from the others.
    """

    names: list[str]
    corpora: list[str]  # those with columns of their own, which follow the shared ones
    matrix: sparse.csr_array

    @classmethod
    def of(cls, corpora: Mapping[str, Sequence[Rows]], without: Iterable[str] = ()) -> "Design":
        columns: dict[str, int] = {}
        for rows in (rows for some in corpora.values() for rows in some):
            for name in rows.names:
                columns.setdefault(name, len(columns))
        blocks = {
            corpus: sparse.vstack([_widened(rows, columns) for rows in some], format="csr")
            for corpus, some in corpora.items()
            if some
        }
        dropped = set(without)
        names = [name for name in columns if group_of(name) not in dropped]
        kept = [block[:, [columns[name] for name in names]] for block in blocks.values()]
        shared = sparse.vstack(kept, format="csr")
        if len(blocks) == 1:
            return cls(names, [], shared)
        return cls(names, list(blocks), sparse.hstack([shared, sparse.block_diag(kept)], "csr"))

    def start(self, weights: Weights) -> NDArray[np.float64]:
        shared = [weights.get(name, 0.0) for name in self.names]
        return np.array(shared + [0.0] * (len(self.names) * len(self.corpora)))

    def weights(self, found: NDArray[np.float64]) -> Weights:
        """Return the own corpus's weights: the shared weight of each feature plus its own."""
        shared, *others = found.reshape(1 + len(self.corpora), -1)
        own = others[self.corpora.index(OWN)] if OWN in self.corpora else 0
        return dict(zip(self.names, (shared + own).round(4).tolist(), strict=True))


def _widened(rows: Rows, columns: Mapping[str, int]) -> sparse.csr_array:
    places, matrix = np.array([columns[name] for name in rows.names], np.int32), rows.matrix
    parts = matrix.data, places[matrix.indices], matrix.indptr
    return sparse.csr_array(parts, (matrix.shape[0], len(columns)))
