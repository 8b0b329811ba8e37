"""What the role network is shown of a span, and of the roles that it might have."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from expansion.compiled import kernel
from expansion.encoding.words import STANDARD_STEPS, WINDOW, rounded
from expansion.labeling.candidates import Candidate, Words
from expansion.labeling.inventory import Inventory
from expansion.labeling.pruner import SpanPruner, first_guess
from expansion.labeling.segments import Lattice
from expansion.labeling.spans import FIRST, ITEM, LAST, TOP, Spans, describe
from expansion.learning.keys import Keys, joined, keys
from expansion.learning.network import Floats, Ints
from expansion.learning.scorer import Dataset, Indices, starts_of, stretches
from expansion.progress import Progress, silent

_TEMPLATES = (
    *("path", "short_path", "path voice", "short_path valence side", "short_path cue", "steps"),
    *("cue side", "lemma", "content", "content_tag pos", "relation side", "tag", "governor path"),
    *("unit", "unit short_path", "unit cue side"),
    *("frame", "frame short_path valence", "frame cue side", "frame first side"),
    *("voice side", "valence side", "target_pos target_relation", "inside target_pos"),
    *("distance", "length", "tops cuts", "other_path", "other_relation relation"),
    *("cut_relation cut_side", "cut_cue cut_side", "cut_steps cut_side"),
    *("first", "first_tag before", "last_tag after", "before side", "after side"),
    *("unit inside length", "frame inside", "target_pos short_path"),
)
# Feature augmentation (Feizabadi 2018, 3.2.2.2): what may differ between corpora comes twice,
# once for all and once for its own corpus.
_AUGMENTED = (
    *("corpus", "corpus short_path", "corpus cue side", "corpus inside target_pos"),
    *("corpus frame short_path", "corpus unit short_path", "corpus cut_relation cut_side"),
)
_VIEWS = 6  # of attention, see _fill_attention
_REPEAT = ("", "", "")
# Scores before any example. Starting generous makes the network learn to say no, which it
# otherwise would not from a handful of seeds.
_NEAR_PHRASE, _REPEATED = 2.5, -5


@dataclass(frozen=True)
class RoleInputs:
    """A dataset with an item for each target: its spans, against its roles and then `repeat`."""

    dataset: Dataset
    first: Ints  # each span's, as a token number
    last: Ints
    offsets: Floats  # like the scores: what they are before any example

    @classmethod
    def of(
        cls,
        candidates: Sequence[Candidate],
        frames: Sequence[str],
        pruner: SpanPruner,
        inventory: Inventory,
        progress: Progress = silent,
    ) -> "RoleInputs":
        dense, features, sizes, edges, guesses = [], [], [], [], []
        done = 0
        for some, words, spans in pruner.prune(candidates):
            progress("Collecting features", done, len(candidates))
            owners = spans[:, ITEM]
            columns = describe(some, words, spans)
            columns["frame"] = keys(frames[done : done + len(some)])[owners]
            columns["corpus"] = keys(each.corpus for each in some)[owners]
            features.append(joined(columns, _TEMPLATES + _AUGMENTED))
            sizes.append(np.bincount(owners, minlength=len(some)))
            local = spans[:, [FIRST, LAST, TOP]] - words.shifts[owners, None]
            attention = _attention(some, local, starts_of(sizes[-1]))
            dense.append(np.concatenate([*_vectors(some, words, spans), attention], axis=1))
            edges.append(local[:, :2].astype(np.int32))
            guesses.append(first_guess(words, spans))
            done += len(some)

        def features_of(label: tuple[str, str, str]) -> list[str]:
            frame, role, corpus = label
            if label == _REPEAT:
                return ["repeat"]
            return [*inventory.role_features(frame, role), f"{corpus}:{frame}.{role}"]

        labels = [
            [*((frame, role, candidate.corpus) for role in inventory.roles[frame]), _REPEAT]
            for candidate, frame in zip(candidates, frames, strict=True)
        ]
        parts = np.concatenate(dense), np.concatenate(features), np.concatenate(sizes)
        first, last = np.concatenate(edges).T.copy()
        dataset = Dataset.of_labels(*parts, labels, features_of)
        widths = np.repeat(np.diff(dataset.label_starts), parts[2])
        offsets = np.repeat(np.concatenate(guesses) + _NEAR_PHRASE, widths)
        offsets[np.cumsum(widths) - 1] = _REPEATED
        return cls(dataset, first, last, offsets)

    def lattice(self, chosen: Indices) -> Lattice:
        spans, pairs = self.dataset.row_starts, self.dataset.pair_starts
        rows = stretches(spans, chosen)
        return Lattice(
            starts_of(spans[chosen + 1] - spans[chosen]),
            starts_of(pairs[chosen + 1] - pairs[chosen]),
            self.first[rows],
            self.last[rows],
        )

    def extents(self, item: int) -> list[tuple[int, int]]:
        rows = slice(*self.dataset.row_starts[item : item + 2])
        return list(zip(self.first[rows].tolist(), self.last[rows].tolist(), strict=True))

    def table(self, flat: NDArray[np.generic], item: int) -> NDArray[np.generic]:
        """Return a view, of shape (spans, roles), of one item's part of the scores or the like."""
        dataset = self.dataset
        width = dataset.label_starts[item + 1] - dataset.label_starts[item]
        return flat[slice(*dataset.pair_starts[item : item + 2])].reshape(-1, width)[:, :-1]


def _vectors(candidates: Sequence[Candidate], words: Words, spans: Spans) -> list[NDArray[np.int8]]:
    """Return the spans' vectors. Dimensions come strongest first, so minor words get fewer."""
    windows = [each.text.vectors[each.window] for each in candidates]
    table = np.concatenate([*windows, 0 * windows[0][:1]])
    contents = [
        each.text.vectors[each.text.columns["content_node"][each.window], :128]
        for each in candidates
    ]
    item, first, last, top = spans[:, [ITEM, FIRST, LAST, TOP]].T
    lengths = last - first + 1
    shares = np.repeat(lengths**-0.75, lengths).astype(np.float32)
    members = np.repeat(first - starts_of(lengths)[:-1], lengths) + np.arange(lengths.sum())
    means = sparse.csr_array((shares, members, starts_of(lengths)), (len(spans), len(table)))
    return [
        table[top],
        table[words.targets[item]],
        rounded(means @ table),
        np.concatenate(contents)[top],
        table[first, :64],
        table[last, :64],
        table[np.where(first > words.starts[item], first - 1, -1), :64],
        table[np.where(last + 1 < words.starts[item + 1], last + 1, -1), :64],
    ]


def _attention(candidates: Sequence[Candidate], spans: Keys, starts: Indices) -> NDArray[np.int8]:
    heads = candidates[0].text.attention.shape[2]
    out = np.zeros((len(spans), _VIEWS, heads), np.float32)
    for candidate, start, end in zip(candidates if heads else (), starts, starts[1:], strict=False):
        attention = candidate.text.attention.view()
        attention.flags.writeable = False  # as those from the cache are: one kernel serves all
        _fill_attention(attention, candidate.target.node, spans[start:end], out[start:end])
    paid = np.sqrt(out.reshape(len(spans), _VIEWS * heads)) / 255
    return rounded((5 * paid - 1) * STANDARD_STEPS)


@kernel
def _fill_attention(attention: NDArray[np.uint8], target: int, spans: Keys, out: Floats) -> None:
    for span in range(len(spans)):
        first, last, top = spans[span, 0], spans[span, 1], spans[span, 2]
        share, views = 1 / (last - first + 1), out[span]
        _add_paid(attention, top, target, 1.0, views[0])
        for word in range(first, last + 1):
            _add_paid(attention, target, word, 1.0, views[1])
            _add_paid(attention, word, target, share, views[2])
            _add_paid(attention, first, word, 1.0, views[3])
            _add_paid(attention, min(last + 1, len(attention) - 1), word, 1.0, views[4])
            for other in range(first, last + 1):
                _add_paid(attention, word, other, share, views[5])


@kernel
def _add_paid(attention: NDArray[np.uint8], by: int, to: int, share: float, out: Floats) -> None:
    if by // WINDOW == to // WINDOW:
        roots, factor = attention[by, to % WINDOW], np.float32(share)
        for head in range(len(out)):
            out[head] += factor * np.float32(roots[head]) * np.float32(roots[head])
