"""Where the errors are: by frame, and which label is taken for which."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from expansion.evaluation.scores import Pair, score_pairs

_LISTED = 8
_TELLING = 3  # instances of a frame


def breakdown(frames: Sequence[Pair], roles: Sequence[Pair]) -> dict[str, Any]:
    """As JSON values. `frames` were predicted from the targets, `roles` from the right frames."""
    by_frame = defaultdict(list)
    role_slips: Counter[tuple[str | None, str, str]] = Counter()
    for pair in roles:
        _, truth, guess = pair
        if truth and guess:
            by_frame[truth.frame].append(pair)
            taken = {span: name for name, span in guess.roles}
            role_slips.update(
                (truth.frame, name, taken[span])
                for name, span in sorted(truth.roles)
                if taken.get(span, name) != name
            )
    frame_slips = Counter(
        (pair.truth.frame, pair.guess.frame)
        for pair in frames
        if pair.truth and pair.guess and not pair.has_right_frame
    )
    rows = [
        {"frame": frame, "instances": len(some), "f1": score_pairs(some)["role_f1"]}
        for frame, some in by_frame.items()
        if len(some) >= _TELLING and any(any(pair.role_counts) for pair in some)
    ]
    scores = score_pairs(roles)
    return {
        "instances": scores["instances"],
        "frame_accuracy": score_pairs(frames)["frame_accuracy"],
        **{name: scores[f"role_{name}"] for name in ("precision", "recall", "f1")},
        "worst_frames": sorted(rows, key=lambda row: (row["f1"], row["frame"]))[:_LISTED],
        "role_confusions": [[*slip, count] for slip, count in role_slips.most_common(_LISTED)],
        "frame_confusions": [[*slip, count] for slip, count in frame_slips.most_common(_LISTED)],
    }
