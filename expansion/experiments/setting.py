"""What all studies share: the data, its division, and how a system becomes a row of the table."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from expansion.engine import AnyTrainer
from expansion.errors import InputError
from expansion.evaluation.scores import Pair, score_pairs
from expansion.evaluation.significance import mcnemar, stratified_shuffling
from expansion.labeling.training_data import training_sentences, with_units
from expansion.learning.keys import key
from expansion.sentences import Sentence, only_targets
from expansion.syntax.units import UnitKey, unit_key

Row = dict[str, str | float | None]
MIN_INSTANCES = 10
_TEST_PARTS = 5


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    x: str  # the columns to plot
    y: str
    series: str


@dataclass(frozen=True)
class Setting:
    trainer: AnyTrainer
    gold: list[Sentence]  # one instance each, in a fixed random order
    test: list[Sentence]
    pool: Sequence[Sentence]
    seed_counts: Sequence[int]
    neighbours: Sequence[int]
    alphas: Sequence[float]

    def seeds_and_pool(self, per_unit: int) -> tuple[list[Sentence], list[Sentence]]:
        """Take each unit's first instances as seeds, and add the other gold to the pool."""
        units = by_unit(self.gold).values()
        seeds = [sentence for some in units for sentence in some[:per_unit]]
        taken = {sentence.text for sentence in (*seeds, *self.test)}
        rest = [only_targets(sentence) for some in units for sentence in some[per_unit:]]
        return seeds, [s for s in (*rest, *self.pool) if s.text not in taken]


def gold_instances(sentences: Sequence[Sentence], trainer: AnyTrainer) -> list[Sentence]:
    """Make a sentence for each approved instance, with its unit."""
    corpora, _ = with_units(
        {"": training_sentences(sentences, ["approved"])}, trainer.lexicon, trainer.language
    )
    found = [Sentence(s.text, tokens=s.tokens, frames=(i,)) for s in corpora[""] for i in s.frames]
    found.sort(key=lambda sentence: key(f"{sentence.frames[0].target} {sentence.text}"))
    return [replace(sentence, id=str(number)) for number, sentence in enumerate(found)]


def train_test_split(
    gold: list[Sentence], test: list[Sentence] | None
) -> tuple[list[Sentence], list[Sentence]]:
    """Return the training and test sets. If no test set is given, a fifth of the gold is one."""
    if test is None:
        test = [sentence for sentence in gold if key(sentence.text) % _TEST_PARTS == 0]
    texts = {sentence.text for sentence in test}
    gold = [sentence for sentence in gold if sentence.text not in texts]
    if min(len(gold), len(test)) < MIN_INSTANCES:
        raise InputError(
            f"An experiment needs {MIN_INSTANCES} approved instances to train on and as many to "
            f"test on; there are {len(gold)} and {len(test)}. Annotate more, or give --test FILE."
        )
    return gold, test


def by_unit(sentences: Sequence[Sentence]) -> dict[UnitKey, list[Sentence]]:
    found = defaultdict(list)
    for sentence in sentences:
        found[unit_key(sentence.frames[0].lu or "")].append(sentence)
    return dict(found)


def measured(compared: Sequence[Pair], baseline: Sequence[Pair]) -> Row:
    scores = score_pairs(compared)
    is_baseline = compared is baseline
    return {
        "frame accuracy": scores["frame_accuracy"],
        "p (McNemar)": None if is_baseline else round(mcnemar(compared, baseline), 4),
        "precision": scores["role_precision"],
        "recall": scores["role_recall"],
        "F1": scores["role_f1"],
        "p (shuffling)": None
        if is_baseline
        else round(stratified_shuffling(compared, baseline), 4),
    }
