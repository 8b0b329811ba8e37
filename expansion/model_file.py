"""A model's file: arrays and JSON in a zip. Reading one builds our own types and runs no code."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from expansion.encoding.embedding import Embedding
from expansion.encoding.pretrained import PretrainedEncoder
from expansion.encoding.static import NamedVectors, WordVectors
from expansion.encoding.words import rounded
from expansion.errors import InputError
from expansion.formats.destination import write_file
from expansion.implicit.linker import Linker
from expansion.implicit.preferences import Preferences
from expansion.labeling.folds import Ensemble
from expansion.labeling.frames import FrameModel
from expansion.labeling.inventory import Inventory
from expansion.labeling.labeler import DefaultLabeler
from expansion.labeling.memory import Memory
from expansion.labeling.model import DefaultModel
from expansion.labeling.nulls import NullModel
from expansion.labeling.pruner import SpanPruner
from expansion.labeling.roles import RoleModel
from expansion.labeling.targets import TargetModel
from expansion.learning.keys import Vocabulary
from expansion.learning.network import Network
from expansion.learning.scorer import Scorer
from expansion.protocols import Labeler
from expansion.thesis.labeler import ThesisLabeler, ThesisModel
from expansion.thesis.linker import ThesisLinker

FORMAT = 2  # the first had no linker
_LARGE = 200_000
# Files hold these keys and the names of the classes' fields, so neither may ever change.
_TYPES: dict[str, Any] = {
    "Embedding": Embedding,
    "Encoder": PretrainedEncoder,
    "Ensemble": Ensemble,
    "FrameModel": FrameModel,
    "Inventory": Inventory,
    "Linker": Linker,
    "Memory": Memory,
    "Model": DefaultModel,
    "NamedVectors": NamedVectors,
    "Network": Network,
    "NullModel": NullModel,
    "Preferences": Preferences,
    "RoleModel": RoleModel,
    "Scorer": Scorer,
    "Sieve": SpanPruner,
    "TargetModel": TargetModel,
    "ThesisLinker": ThesisLinker,
    "ThesisModel": ThesisModel,
    "Vocabulary": Vocabulary,
    "WordVectors": WordVectors,
}
_NAMES = {kind: name for name, kind in _TYPES.items()}
_LABELERS: dict[type, Callable[[Any], Labeler]] = {
    DefaultModel: DefaultLabeler,
    ThesisModel: ThesisLabeler,
}


def save_labeler(labeler: Labeler, path: Path) -> None:
    """Write the labeler's model, whole or not at all, for `load_labeler` to read."""
    arrays: dict[str, Any] = {}
    header = json.dumps({"format": FORMAT, "model": _packed(labeler.model, arrays)}).encode()
    buffer = io.BytesIO()
    np.savez(buffer, header=np.frombuffer(zlib.compress(header, 1), np.uint8), **arrays)
    write_file(path, [buffer.getvalue()])


def load_labeler(path: Path) -> Labeler:
    """Read a model file of any method and any release so far, or raise an `InputError`.

    >>> save_labeler(labeler, folder / "motion.model")
    >>> load_labeler(folder / "motion.model").label(pool)[0].frames[0].frame
    'Motion'
    """
    damaged = InputError(f"{path}: not a Frameloom model, or a damaged one.")
    file = io.BytesIO(path.read_bytes())
    try:
        # NumPy trusts an array's heading, and may stop reading before the checksum is compared.
        with zipfile.ZipFile(file) as archive:
            if any(each.compress_type for each in archive.infolist()) or archive.testzip():
                raise damaged
        file.seek(0)
        with np.load(file, allow_pickle=False) as arrays:
            header = json.loads(zlib.decompress(arrays["header"].tobytes()))
            if header["format"] not in range(1, FORMAT + 1):
                raise InputError(f"{path}: this model is from a later release of Frameloom.")
            loaded = _unpacked(header["model"], arrays)
    except (
        ValueError,
        KeyError,
        TypeError,
        IndexError,
        AttributeError,
        EOFError,
        OSError,
        RuntimeError,  # the zip seems encrypted, or of an unknown kind
        zipfile.BadZipFile,
        zlib.error,
    ):
        raise damaged from None
    if type(loaded) not in _LABELERS:
        raise damaged
    return _LABELERS[type(loaded)](loaded)


def _packed(value: Any, arrays: dict[str, Any]) -> dict[str, Any]:
    if is_dataclass(value):
        parts = {field.name: _packed(getattr(value, field.name), arrays) for field in fields(value)}
        return {"type": _NAMES[type(value)], "parts": parts}
    if isinstance(value, list) and value and is_dataclass(value[0]):
        return {"list": [_packed(item, arrays) for item in value]}
    if sparse.issparse(value):
        rows = [_packed(part, arrays) for part in (value.data, value.indices, value.indptr)]
        return {"sparse": rows, "shape": value.shape}
    if isinstance(value, np.ndarray):
        if value.dtype == np.float32 and value.ndim == 2 and value.size > _LARGE:
            # A byte is plenty for each of the networks' weights, which are most of the file.
            steps = np.maximum(np.abs(value).max(axis=1), 1e-9) / 127
            return {
                "bytes": _packed(rounded(value / steps[:, None]), arrays),
                "steps": _packed(steps, arrays),
            }
        arrays[name := f"array{len(arrays)}"] = value
        return {"array": name}
    return {"value": value}


def _unpacked(packed: dict[str, Any], arrays: Any) -> Any:
    if "type" in packed:
        parts = {name: _unpacked(part, arrays) for name, part in packed["parts"].items()}
        return _TYPES[packed["type"]](**parts)
    if "list" in packed:
        return [_unpacked(item, arrays) for item in packed["list"]]
    if "sparse" in packed:
        rows = tuple(_unpacked(part, arrays) for part in packed["sparse"])
        matrix = sparse.csr_matrix(rows, tuple(packed["shape"]))
        matrix.check_format()
        return matrix
    if "bytes" in packed:
        return _unpacked(packed["bytes"], arrays) * _unpacked(packed["steps"], arrays)[:, None]
    if "array" in packed:
        return arrays[packed["array"]]
    return packed["value"]
