"""The measures of Fürstenau 2011, 6.4, on the annotated spans and never on a parse."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from expansion.sentences import Sentence, Span, Spans


class _Analysis(NamedTuple):
    frame: str | None
    roles: frozenset[tuple[str, Span]]  # each part of a discontinuous role counts once


_Place = tuple[str, str, Spans]  # sentence id, text, target


def score(gold: Iterable[Sentence], predicted: Iterable[Sentence]) -> dict[str, float]:
    """Percentages. A role is right only in the right frame; edge punctuation does not count."""
    wanted, given = _analyses(gold), _analyses(predicted)
    count: Counter[str] = Counter()
    count["given roles"] = sum(len(a.roles) for found in given.values() for a in found)
    count["given spans"] = sum(len(_spans(a)) for found in given.values() for a in found)
    for place, truths in wanted.items():
        guesses = list(given.get(place, []))
        for truth in truths:
            count["instances"] += 1
            count["roles"] += len(truth.roles)
            count["spans"] += len(_spans(truth))
            guess = next((guess for guess in guesses if guess.frame == truth.frame), None)
            if guess is not None:
                guesses.remove(guess)
                count["right frames"] += 1
                count["right roles"] += len(truth.roles & guess.roles)
                count["right spans"] += len(_spans(truth) & _spans(guess))
                count["named spans"] += len({span for _, span in truth.roles & guess.roles})
                count["exact"] += truth.roles == guess.roles
    return {
        "instances": count["instances"],
        "target_f1": _percent(2 * len(wanted.keys() & given), len(wanted) + len(given)),
        "frame_accuracy": _percent(count["right frames"], count["instances"]),
        **_retrieval("unlabeled", count["right spans"], count["given spans"], count["spans"]),
        "role_accuracy": _percent(count["named spans"], count["right spans"]),
        **_retrieval("role", count["right roles"], count["given roles"], count["roles"]),
        "exact": _percent(count["exact"], count["instances"]),
    }


def _analyses(sentences: Iterable[Sentence]) -> dict[_Place, list[_Analysis]]:
    found: dict[_Place, list[_Analysis]] = defaultdict(list)
    for sentence in sentences:
        text = sentence.text
        for instance in sentence.frames:
            target = tuple(sorted(_trimmed(text, span) for span in instance.target))
            roles = ((r.name, _trimmed(text, span)) for r in instance.roles for span in r.spans)
            known = found[sentence.id, text, target]
            if all(analysis.frame != instance.frame for analysis in known):
                known.append(_Analysis(instance.frame, frozenset(roles)))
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
