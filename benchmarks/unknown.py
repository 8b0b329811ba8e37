"""Frames for verbs that neither the seeds nor the lexicon have."""

from benchmarks import sets
from benchmarks.figures import Figure
from expansion.proposing.trainer import DefaultTrainer


def measure() -> dict[str, Figure]:
    # The definitions' examples would show some of those verbs in use.
    trainer = DefaultTrainer("en", sets.lexicon("unknown/lexicon").without_examples())
    labeler = trainer.train(sets.sentences("unknown/seeds"))
    labelled = labeler.label(sets.sentences("unknown/test.targets"))
    scores = sets.score("labels", "unknown/test.gold", labelled)
    queue = sets.score("queue", "unknown/test.gold", labelled)
    return {
        "frame_accuracy": Figure(scores["frame_accuracy"], at_least=60),
        "role_f1": Figure(scores["role_f1"]),
        **{name: Figure(queue[name]) for name in ("exact_in_head", "calibration_error")},
    }
