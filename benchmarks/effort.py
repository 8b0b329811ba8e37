"""A simulated annotator answers from the gold. How many actions buy the F1 of 5 seeds a lemma?"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from benchmarks import sets
from benchmarks.figures import Figure
from expansion.diagnostics import compare
from expansion.evaluation.scores import pairs, score_pairs
from expansion.labeling.labeler import DefaultLabeler
from expansion.lexicon import Lexicon
from expansion.proposing.active_learning import suggest_first_targets, suggest_targets
from expansion.proposing.trainer import DefaultTrainer
from expansion.sentences import Instance, Sentence, only_targets

# After each round, this share of the reference's instances has been annotated.
ROUNDS = (0.02, 0.08, 0.2, 0.35, 0.5, 0.65, 0.8, 1, 1.25)

Guesses = list[tuple[int, Instance]]
Strategy = Callable[[DefaultLabeler | None, Sequence[Sentence], int], Guesses]


class Point(NamedTuple):
    f1: float
    instances: int
    actions: int
    actions_by_hand: int


def actions(gold: Sentence, guess: Instance) -> int:
    """Count one to accept, one for a changed frame, and one for each span that is edited."""
    (truth,) = gold.frames
    ((_, wanted, given),) = pairs(
        [gold], [replace(gold, frames=(replace(guess, frame=truth.frame),))]
    )
    assert wanted
    assert given
    missing, extra = wanted.roles - given.roles, set(given.roles - wanted.roles)
    for name, span in sorted(missing):
        # Giving a role other words, or words another role, mends two errors at once.
        extra -= set(sorted(other for other in extra if other[0] == name or other[1] == span)[:1])
    return 1 + (guess.frame != truth.frame) + len(missing) + len(extra)


def measure() -> dict[str, Figure]:
    seeds, test = sets.quarter("seeds-5"), sets.quarter("test.gold")
    gold = seeds + sets.quarter("pool-5.gold")
    lexicon = sets.lexicon().only(sentence.frames[0].frame or "" for sentence in gold)
    wanted = _f1(DefaultTrainer("en", lexicon).train(seeds), test)
    by_hand = sum(map(_by_hand, seeds))
    figures = {
        "reference_role_f1": Figure(wanted),
        "reference_instances": Figure(len(seeds)),
        "reference_actions": Figure(by_hand),
    }
    sizes = [round(share * len(seeds)) for share in ROUNDS]
    strategies: dict[str, Strategy] = {"active": partial(_active, lexicon), "random": _random}
    for name, strategy in strategies.items():
        curve = _simulate(strategy, gold, lexicon, test, sizes, wanted)
        if curve[-1].f1 < wanted:
            figures[f"{name}_best_role_f1"] = Figure(curve[-1].f1, at_least=wanted)
            continue
        before, after = curve[-2:]
        _, count, spent, unaided = (
            np.interp(wanted, [before.f1, after.f1], pair)
            for pair in zip(before, after, strict=True)
        )
        figures |= {
            f"{name}_actions_percent": Figure(
                100 * spent / by_hand, at_most=50 if name == "active" else None
            ),
            f"{name}_instances_percent": Figure(100 * count / len(seeds)),
            f"{name}_actions_percent_without_suggestions": Figure(100 * unaided / by_hand),
        }
    return figures


def _simulate(
    strategy: Strategy,
    gold: Sequence[Sentence],
    lexicon: Lexicon,
    test: Sequence[Sentence],
    sizes: Sequence[int],
    wanted: float,
) -> list[Point]:
    rest, labeler, curve = list(gold), None, [Point(0, 0, 0, 0)]
    done: list[Sentence] = []
    for size in sizes:
        guesses = dict(strategy(labeler, [only_targets(s) for s in rest], size - len(done)))
        spent = curve[-1].actions + sum(actions(rest[n], guess) for n, guess in guesses.items())
        done += [rest[n] for n in guesses]
        rest = [sentence for n, sentence in enumerate(rest) if n not in guesses]
        labeler = DefaultTrainer("en", lexicon).train(done)
        curve.append(Point(_f1(labeler, test), len(done), spent, sum(map(_by_hand, done))))
        print(curve[-1], file=sys.stderr)
        if curve[-1].f1 >= wanted:
            break
    return curve


def _active(
    lexicon: Lexicon, labeler: DefaultLabeler | None, pool: Sequence[Sentence], count: int
) -> Guesses:
    suggestions = (
        suggest_targets(labeler, pool, count)
        if labeler
        else suggest_first_targets(pool, lexicon, "en", count)
    )
    return [(suggestion.sentence, suggestion.instance) for suggestion in suggestions]


def _random(labeler: DefaultLabeler | None, pool: Sequence[Sentence], count: int) -> Guesses:
    chosen = np.random.default_rng(count).choice(len(pool), count, replace=False).tolist()
    sentences = [pool[n] for n in chosen]
    guessed = labeler.label(sentences) if labeler else sentences
    return [(n, sentence.frames[0]) for n, sentence in zip(chosen, guessed, strict=True)]


def _by_hand(sentence: Sentence) -> int:
    return actions(sentence, Instance(sentence.frames[0].target))


def _f1(labeler: DefaultLabeler, test: Sequence[Sentence]) -> float:
    return score_pairs(compare(labeler, test, with_frames=True))["role_f1"]
