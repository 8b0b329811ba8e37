"""What the labeler has learned, and its file: arrays and JSON in a zip, without pickles."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from expansion.errors import InputError
from expansion.formats.destination import write_file
from expansion.labeling.svm import Matrix

FORMAT = 1


@dataclass(frozen=True)
class Model:
    language: str
    unit_frames: dict[str, list[str]]  # every unit of the lexicon, and the frames that it evokes
    frame_counts: dict[str, int]  # the frames with training instances
    frame_roles: dict[str, list[str]]  # each frame's roles in the lexicon
    learned_roles: dict[str, list[str]]  # those with training instances, sorted
    frame_rows: dict[str, dict[str, int]]  # for a sorted pair of frames, its row of `weights`
    role_rows: dict[str, int]  # for a frame, the first row of its pairs of learned roles
    features: list[str]  # the columns of `weights`
    weights: Matrix  # row 0 recognises roles

    def save(self, path: Path) -> None:
        facts = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "weights"}
        header = json.dumps({"format": FORMAT, "method": "thesis", **facts}).encode()
        buffer = io.BytesIO()
        np.savez_compressed(
            buffer,
            header=np.frombuffer(header, dtype=np.uint8),
            data=self.weights.data,
            indices=self.weights.indices,
            indptr=self.weights.indptr,
        )
        write_file(path, [buffer.getvalue()])

    @classmethod
    def load(cls, path: Path) -> "Model":
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                facts = json.loads(arrays["header"].tobytes())
                if facts.pop("format") != FORMAT or facts.pop("method") != "thesis":
                    raise InputError(f"{path}: this model is from a later release of Frameloom.")
                shape = len(arrays["indptr"]) - 1, len(facts["features"])
                weights = Matrix((arrays["data"], arrays["indices"], arrays["indptr"]), shape)
                weights.check_format()
                return cls(**facts, weights=weights)
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
            raise InputError(f"{path}: not a Frameloom model, or a damaged one.") from None
