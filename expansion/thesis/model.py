"""What the thesis's labeler has learned."""

from dataclasses import dataclass

from expansion.thesis.linker import ThesisLinker
from expansion.thesis.svm import Matrix


@dataclass(frozen=True)
class ThesisModel:
    language: str
    unit_frames: dict[str, list[str]]  # every unit of the lexicon, and the frames that it evokes
    frame_counts: dict[str, int]  # the frames with training instances
    frame_roles: dict[str, list[str]]  # each frame's roles in the lexicon
    learned_roles: dict[str, list[str]]  # those with training instances, sorted
    frame_rows: dict[str, dict[str, int]]  # for a sorted pair of frames, its row of `weights`
    role_rows: dict[str, int]  # for a frame, the first row of its pairs of learned roles
    features: list[str]  # the columns of `weights`
    weights: Matrix  # row 0 recognises roles
    linker: ThesisLinker | None = None
