"""Motion verbs in a novel and in FrameNet's full text, by each strategy (Feizabadi 2018, 4.4)."""

import time
from collections import Counter
from collections.abc import Sequence

from benchmarks import sets
from benchmarks.figures import Figure
from expansion import formats
from expansion.domains import PRESETS, STRATEGIES, find_predicates
from expansion.domains.extent import extent_of
from expansion.sentences import Instance, Sentence, overlap
from expansion.syntax.parser import parsed

_MOTION = frozenset(PRESETS["motion"].frames)


def measure() -> dict[str, Figure]:
    figures = _novel()
    for preset in PRESETS:
        for strategy in STRATEGIES:
            scores = against_gold(sets.sentences("fulltext/test.gold"), preset, strategy)
            figures |= {f"{preset}_{strategy}_{name}": Figure(v) for name, v in scores.items()}
    return figures


def _novel() -> dict[str, Figure]:
    text = formats.read(sets.SCRIPTS.parent / "data" / "text" / "eighty-days.txt").sentences
    lexicon, started = sets.lexicon(), time.perf_counter()
    sentences = parsed(text, "en")
    figures = {"novel_sentences": len(text), "novel_parsing_seconds": time.perf_counter() - started}
    # The thesis's annotators read the first three chapters. A table of contents has headings too.
    first, fourth = (
        max(n for n, s in enumerate(text) if s.text.upper().split()[:2] == ["CHAPTER", number])
        for number in ("I", "IV")
    )
    figures["three_chapters_words"] = sum(len(s.text.split()) for s in text[first:fourth])
    for preset, domain in PRESETS.items():
        started = time.perf_counter()
        figures[f"{preset}_synsets"] = len(extent_of(domain, lexicon).synsets)
        figures[f"{preset}_loading_seconds"] = time.perf_counter() - started
        for strategy in STRATEGIES:
            started = time.perf_counter()
            found = list(find_predicates(sentences, domain, strategy, lexicon))
            early = [instance.lu for position, instance in found if first <= position < fourth]
            figures |= {
                f"{preset}_{strategy}_novel_seconds": time.perf_counter() - started,
                f"{preset}_{strategy}_novel_targets": len(found),
                f"{preset}_{strategy}_three_chapters_targets": len(early),
                f"{preset}_{strategy}_three_chapters_verbs": len(set(early)),
            }
    return {name: Figure(value) for name, value in figures.items()}


def against_gold(gold: Sequence[Sentence], preset: str, strategy: str) -> dict[str, float]:
    """Score only verbs that have a frame in the gold: the others are unlabelled, not negative."""
    lexicon = sets.lexicon()
    listed = {unit.name for frame in lexicon.only(_MOTION).frames for unit in frame.units}
    finds: dict[int, list[Instance]] = {}
    for position, instance in find_predicates(gold, PRESETS[preset], strategy, lexicon):
        finds.setdefault(position, []).append(instance)
    count: Counter[str] = Counter()
    for position, sentence in enumerate(gold):
        for truth in sentence.frames:
            if (truth.lu or "").endswith(".v"):
                found = [i for i in finds.get(position, []) if overlap(i.target, truth.target)]
                is_motion = truth.frame in _MOTION
                count["verbs"] += 1
                count["motion"] += is_motion
                count["found"] += bool(found)
                count["found listed"] += bool(found) and (is_motion or truth.lu in listed)
                if found and is_motion:
                    count["right"] += 1
                    count["framed"] += bool(found[0].frame)
                    count["right frame"] += found[0].frame == truth.frame
    return {
        "gold_verbs": count["verbs"],
        "gold_motion_verbs": count["motion"],
        "precision": count["right"] / count["found"],
        "recall": count["right"] / count["motion"],
        "f1": 2 * count["right"] / (count["found"] + count["motion"]),
        "precision_on_listed_verbs": count["right"] / count["found listed"],
        "share_with_a_frame": count["framed"] / count["right"],
        "frame_accuracy": count["right frame"] / count["framed"],
    }
