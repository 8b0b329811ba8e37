"""The measures of Fürstenau 2011, 6.4, on the annotated spans and never on a parse."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from expansion.sentences import Instance, Sentence, Span, Spans

_LISTED = 8
_TELLING = 3  # instances of a frame


class _Analysis(NamedTuple):
    frame: str | None
    roles: frozenset[tuple[str, Span]]  # each part of a discontinuous role counts once


_Place = tuple[str, str, Spans]  # sentence id, text, target


class Pair(NamedTuple):
    """A target's gold analysis and its predicted one, either of which may be missing."""

    place: _Place
    truth: _Analysis | None
    guess: _Analysis | None

    @property
    def has_right_frame(self) -> bool:
        return bool(self.truth and self.guess and self.truth.frame == self.guess.frame)

    @property
    def role_counts(self) -> tuple[int, int, int]:
        """Count the right roles, the predicted ones and the gold ones."""
        given, wanted = (a.roles if a else frozenset() for a in (self.guess, self.truth))
        return len(given & wanted) * self.has_right_frame, len(given), len(wanted)


def pairs(gold: Iterable[Sentence], predicted: Iterable[Sentence]) -> list[Pair]:
    """Pair the gold's instances in its order, and add the predictions that answer none."""
    given, found = _analyses(predicted), []
    for place, truths in _analyses(gold).items():
        by_frame = {guess.frame: guess for guess in given.pop(place, [])}
        guesses = [by_frame.pop(truth.frame, None) for truth in truths]
        for truth, guess in zip(truths, guesses, strict=True):
            found.append(Pair(place, truth, guess or (by_frame.popitem()[1] if by_frame else None)))
        given[place] = list(by_frame.values())
    return found + [Pair(place, None, guess) for place, some in given.items() for guess in some]


def score(gold: Iterable[Sentence], predicted: Iterable[Sentence]) -> dict[str, float]:
    """Score predicted targets, frames and roles against the gold, in percent.

    >>> score(annotations, annotations)["role_f1"]
    100.0
    """
    return score_pairs(pairs(gold, predicted))


def score_pairs(compared: Sequence[Pair]) -> dict[str, float]:
    """Return percentages. A role is right only in the right frame; edge punctuation is ignored."""
    wanted, given = {p.place for p in compared if p.truth}, {p.place for p in compared if p.guess}
    count: Counter[str] = Counter()
    for pair in compared:
        _, truth, guess = pair
        count.update(
            dict(zip(("right roles", "given roles", "roles"), pair.role_counts, strict=True))
        )
        count["given spans"] += len(_spans(guess)) if guess else 0
        count["spans"] += len(_spans(truth)) if truth else 0
        count["instances"] += bool(truth)
        if truth and guess and pair.has_right_frame:
            count["right frames"] += 1
            count["right spans"] += len(_spans(truth) & _spans(guess))
            count["named spans"] += len({span for _, span in truth.roles & guess.roles})
            count["exact"] += truth.roles == guess.roles
    return {
        "instances": count["instances"],
        "target_f1": _percent(2 * len(wanted & given), len(wanted) + len(given)),
        "frame_accuracy": _percent(count["right frames"], count["instances"]),
        **_retrieval("unlabeled", count["right spans"], count["given spans"], count["spans"]),
        "role_accuracy": _percent(count["named spans"], count["right spans"]),
        **_retrieval("role", count["right roles"], count["given roles"], count["roles"]),
        "exact": _percent(count["exact"], count["instances"]),
    }


def is_exact(text: str, truth: Instance, guess: Instance) -> bool:
    """Say whether the guess needs no edit, null roles aside."""
    return _place_and_analysis(text, truth) == _place_and_analysis(text, guess)


def trimmed_target(text: str, instance: Instance) -> Spans:
    return tuple(sorted(_trimmed(text, span) for span in instance.target))


def _place_and_analysis(text: str, instance: Instance) -> tuple[Spans, _Analysis]:
    roles = ((r.name, _trimmed(text, span)) for r in instance.roles for span in r.spans)
    return trimmed_target(text, instance), _Analysis(instance.frame, frozenset(roles))


def _analyses(sentences: Iterable[Sentence]) -> dict[_Place, list[_Analysis]]:
    found: dict[_Place, list[_Analysis]] = defaultdict(list)
    for sentence in sentences:
        text = sentence.text
        for instance in sentence.frames:
            target, analysis = _place_and_analysis(text, instance)
            known = found[sentence.id, text, target]
            if all(other.frame != instance.frame for other in known):
                known.append(analysis)
    return found


def _trimmed(text: str, span: Span) -> Span:
    letters = [at for at in range(*span) if text[at].isalnum()]
    return (letters[0], letters[-1] + 1) if letters else span


def _spans(analysis: _Analysis) -> set[Span]:
    return {span for _, span in analysis.roles}


def _retrieval(name: str, right: int, given: int, wanted: int) -> dict[str, float]:
    return {
        f"{name}_precision": _percent(right, given),
        f"{name}_recall": _percent(right, wanted),
        f"{name}_f1": _percent(2 * right, given + wanted),
    }


def _percent(part: int, whole: int) -> float:
    return round(100 * part / whole, 1) if whole else 0.0


def breakdown(frames: Sequence[Pair], roles: Sequence[Pair]) -> dict[str, Any]:
    """List errors as JSON values. `frames` were predicted from targets, `roles` from frames."""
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
