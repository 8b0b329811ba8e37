"""The queue on running text, where most uses of a listed word have none of the lexicon's frames."""

from collections import defaultdict
from dataclasses import replace

from benchmarks import sets
from benchmarks.figures import Figure
from expansion.alignment.aligner import Similarity
from expansion.engine import TRAINERS
from expansion.evaluation.scores import is_exact

DRAWS = range(100, 108)  # the priors were fitted on others
FRAMES = 30


def raw_queue() -> dict[str, Figure]:
    """Score the queue here, since score.py ignores proposals for words that are no target."""
    gold = sets.sentences("fulltext/test.gold")
    pool = [replace(sentence, frames=()) for sentence in gold]
    figures: dict[str, Figure] = {}
    for name in ("frameloom", "thesis"):
        outcomes: list[tuple[float, bool, bool]] = []
        targets = 0
        for draw in DRAWS:
            seeds, lexicon = sets.small_project(sets.sentences("seeds-5"), FRAMES, draw)
            names = {frame.name for frame in lexicon.frames}
            targets += sum(i.frame in names for sentence in gold for i in sentence.frames)
            trainer = TRAINERS[name]("en", lexicon)
            labeler = trainer.train(seeds) if trainer.proposer_needs_labeler else None
            proposer = trainer.proposer(trainer.seeds(seeds), labeler, Similarity())
            for found in proposer.propose(pool).queue:
                sentence, guess = gold[found.sentence], found.instance
                truths = sentence.frames
                has_sense = any((t.target, t.frame) == (guess.target, guess.frame) for t in truths)
                is_right = any(is_exact(sentence.text, truth, guess) for truth in truths)
                outcomes.append((guess.confidence or 0, has_sense, is_right))
        outcomes.sort(key=lambda outcome: -outcome[0])
        head = outcomes[: targets // 10]
        gaps: dict[int, float] = defaultdict(float)
        for confidence, _, is_right in outcomes:
            gaps[min(int(10 * confidence), 9)] += confidence - is_right
        found_figures = {
            "true_targets": targets,
            "proposals": len(outcomes),
            "right_frame": 100 * sum(o[1] for o in outcomes) / len(outcomes),
            "right_frame_in_head": 100 * sum(o[1] for o in head) / len(head),
            "exact_in_head": 100 * sum(o[2] for o in head) / len(head),
            "confidence_in_head": 100 * sum(o[0] for o in head) / len(head),
            "calibration_error": 100 * sum(map(abs, gaps.values())) / len(outcomes),
        }
        figures |= {f"raw_text_{name}_{key}": Figure(value) for key, value in found_figures.items()}
    return figures
