"""The default method without the definitions' examples, and without any pretrained resource."""

from benchmarks import sets
from benchmarks.figures import Figure
from benchmarks.quality import few_shot
from expansion.engine import TRAINERS


def measure() -> dict[str, Figure]:
    lexicon, figures = sets.lexicon().without_examples(), {}
    for count in (1, 5):
        for name, value in few_shot(count, lexicon).items():
            figures[f"without_examples_{name}_{count}_seeds"] = Figure(value)
        # A language without settings, which gets the English parses as if they were supplied.
        labeler = TRAINERS["thesis"]("und", lexicon).train(sets.sentences(f"seeds-{count}"))
        labelled = labeler.label(sets.sentences("test.frames"))
        baseline = sets.score("labels", "test.gold", labelled)["role_f1"]
        ours = few_shot(count, lexicon, "und", with_queue=False)["role_f1"]
        figures[f"parses_alone_role_f1_{count}_seeds"] = Figure(
            ours, at_least=round(baseline + 3, 1)
        )
    return figures
