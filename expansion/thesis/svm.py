"""Linear support vector machines over named binary features, one against one."""

from collections.abc import Sequence
from itertools import combinations
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Matrix: TypeAlias = sparse.csr_matrix
BIAS = "bias"
"""The feature that every example has, in column 0."""


def encode(examples: Sequence[list[str]], columns: dict[str, int], *, grow: bool) -> Matrix:
    """Make a matrix (examples, columns). A new feature gets a column only if `grow`."""
    indices, ends = [], [0]
    for features in examples:
        if grow:
            indices += [0, *{columns.setdefault(feature, len(columns)) for feature in features}]
        else:
            indices += [0, *{columns[feature] for feature in features if feature in columns}]
        ends.append(len(indices))
    matrix = Matrix((np.ones(len(indices)), indices, ends), shape=(len(examples), len(columns)))
    matrix.sort_indices()
    return matrix


def fit_binary(examples: Matrix, is_positive: Sequence[bool], cost: float) -> Matrix:
    """Fit weights of shape (1, columns) to many examples."""
    from sklearn.svm import LinearSVC

    if len(set(is_positive)) < 2:
        return Matrix(([1.0 if any(is_positive) else -1.0], [0], [0, 1]), (1, examples.shape[1]))
    svm = LinearSVC(C=cost, fit_intercept=False, dual=True, tol=0.01, random_state=0)
    return Matrix(svm.fit(examples, is_positive).coef_)


def fit_pairwise(examples: Matrix, labels: Sequence[str]) -> Matrix:
    """Fit a row of weights for each pair of the sorted labels, positive for the pair's first."""
    from sklearn.svm import SVC

    count = len(set(labels))
    if count < 2:
        return Matrix((0, examples.shape[1]))
    # Without the columns that these examples lack, the work does not depend on all the others.
    used, indices = np.unique(examples.indices, return_inverse=True)
    compact = Matrix((examples.data, indices, examples.indptr), (len(labels), len(used)))
    svm = SVC(kernel="linear", C=1.0).fit(compact, labels)
    sign = -1 if count == 2 else 1  # scikit-learn turns the two-class case round
    duals = svm.dual_coef_.toarray()
    ends = np.cumsum([0, *svm.n_support_])
    mixture = np.zeros((len(svm.intercept_), ends[-1]))
    for row, (first, second) in enumerate(combinations(range(count), 2)):
        for own, other in ((first, second - 1), (second, first)):
            mixture[row, ends[own] : ends[own + 1]] = duals[other, ends[own] : ends[own + 1]]
    rows = np.arange(len(mixture))
    bias = Matrix((svm.intercept_, (rows, 0 * rows)), (len(mixture), len(used)))
    weights = sign * (Matrix(mixture) @ svm.support_vectors_ + bias)
    shape = len(mixture), examples.shape[1]
    return Matrix((weights.data, used[weights.indices], weights.indptr), shape)


def vote(margins: NDArray[np.float64], count: int) -> tuple[list[int], list[float]]:
    """Return, for each row of pairwise margins, the label that wins and its closest call."""
    if count == 1:
        return [0] * len(margins), [np.inf] * len(margins)
    first, second = np.triu_indices(count, 1)
    duels = np.zeros((len(margins), count, count))
    duels[:, first, second], duels[:, second, first] = margins, -margins
    # The margins' sum breaks ties, squashed so that it cannot outweigh a vote.
    winners = ((duels > 0).sum(axis=2) + np.tanh(duels.sum(axis=2) / count) / 2).argmax(axis=1)
    duels[:, np.arange(count), np.arange(count)] = np.inf
    return winners.tolist(), duels[np.arange(len(margins)), winners].min(axis=1).tolist()
