"""Run a pretrained encoder, and pool its pieces into our tokens."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from expansion.cores import side_by_side
from expansion.encoding.cache import EncodingCache
from expansion.encoding.download import CONFIG, GRAPH, TOKENIZER, fetch_encoder
from expansion.encoding.words import WINDOW, Encoding, rounded
from expansion.progress import Progress, silent
from expansion.resources import loading
from expansion.sentences import Sentence

_STEPS = 64  # of a byte, for a value of 1; the few dimensions beyond 2 say little
_PIECES_AT_ONCE = 400
_SENTENCES_AT_ONCE = 1000


class _Window(NamedTuple):
    pieces: list[int]
    holds: NDArray[np.float32]  # (tokens, pieces): 1 where they overlap


@dataclass(frozen=True)
class PretrainedEncoder:
    name: str
    layers: int

    def encode(self, sentences: Sequence[Sentence], progress: Progress = silent) -> list[Encoding]:
        folder = fetch_encoder(self.name, self.layers, progress)
        store, keys = EncodingCache(), [_key(folder, sentence) for sentence in sentences]
        known = store.get(list(dict.fromkeys(keys)))
        by_key = {
            k: sentence for k, sentence in zip(keys, sentences, strict=True) if k not in known
        }
        # Sentences of like length fill a batch without padding.
        waiting = sorted(by_key, key=lambda key: len(by_key[key].tokens))
        for at in range(0, len(waiting), _SENTENCES_AT_ONCE):
            progress("Encoding", at, len(waiting))
            some = waiting[at : at + _SENTENCES_AT_ONCE]
            new = dict(zip(some, _runner(folder).run([by_key[key] for key in some]), strict=True))
            store.put(new)
            known |= new
        return [known[key] for key in keys]


def _key(folder: Path, sentence: Sentence) -> bytes:
    edges = [(token.start, token.end) for token in sentence.tokens]
    return hashlib.sha256(json.dumps([folder.name, sentence.text, edges]).encode()).digest()[:16]


@lru_cache(maxsize=2)
def _runner(folder: Path) -> "_Runner":
    with loading(folder):
        return _Runner(folder)


class _Runner:
    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a batch for each core is faster than shared batches
        self.session = onnxruntime.InferenceSession(folder / GRAPH, options)
        self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self.tokenizer.no_padding()
        config = json.loads((folder / CONFIG).read_bytes())
        self.tokenizer.enable_truncation(config["max_position_embeddings"] - 2)

    def run(self, sentences: Sequence[Sentence]) -> list[Encoding]:
        parts = [range(0, len(sentence.tokens), WINDOW) for sentence in sentences]
        windows = [
            self._window(s, at) for s, ats in zip(sentences, parts, strict=True) for at in ats
        ]
        by_length: dict[int, list[int]] = defaultdict(list)
        for number, window in enumerate(windows):
            by_length[len(window.pieces)].append(number)
        batches = [
            numbers[at : at + size]
            for length, numbers in by_length.items()
            for size in [_PIECES_AT_ONCE // length + 1]
            for at in range(0, len(numbers), size)
        ]
        results = side_by_side(lambda batch: self._batch([windows[n] for n in batch]), batches)
        done = dict(zip(chain(*batches), chain(*results), strict=True))
        in_order = (done[number] for number in range(len(windows)))
        return [_joined([next(in_order) for _ in ats]) for ats in parts]

    def _window(self, sentence: Sentence, at: int) -> _Window:
        edges = np.array([(token.start, token.end) for token in sentence.tokens[at : at + WINDOW]])
        start = edges[0, 0]
        found = self.tokenizer.encode(sentence.text[start : edges[-1, 1]])
        pieces = np.array(found.offsets) + start
        holds = (pieces[:, 0] < edges[:, 1:]) & (pieces[:, 1] > edges[:, :1])
        return _Window(found.ids, holds.astype(np.float32))

    def _batch(self, windows: Sequence[_Window]) -> list[Encoding]:
        pieces = np.array([window.pieces for window in windows], np.int64)
        inputs: dict[str, Any] = {"pieces": pieces, "positions": np.arange(pieces.shape[1])}
        encodings = []
        for (_, holds), vectors, attention in zip(
            windows, *self.session.run(None, inputs), strict=True
        ):
            mean = holds / np.maximum(holds.sum(axis=1, keepdims=True), 1)
            paid = 255 * np.sqrt(np.minimum(mean @ attention @ holds.T, 1))
            paid = np.ascontiguousarray(paid.transpose(1, 2, 0), np.uint8)
            encodings.append(Encoding(rounded(mean @ vectors * _STEPS), paid))
        return encodings


def _joined(parts: list[Encoding]) -> Encoding:
    width = parts[0].attention.shape[1]
    padded = [np.pad(a, ((0, 0), (0, width - a.shape[1]), (0, 0))) for _, a in parts]
    return Encoding(np.concatenate([vectors for vectors, _ in parts]), np.concatenate(padded))
