"""The studies of Feizabadi 2018, 5.4 to 5.7: what further corpora do for the linking of roles."""

import random
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from expansion.engine import AnyTrainer
from expansion.errors import InputError
from expansion.evaluation.links import Outcome, bootstrap, interval, link_scores, rank_among
from expansion.experiments.setting import MIN_INSTANCES, Row, Table
from expansion.implicit.cases import OWN, group_of
from expansion.implicit.examples import LinkExample, is_settled
from expansion.implicit.preferences import role_key
from expansion.implicit.ranker import Ranker
from expansion.sentences import Sentence

FOLDS = 10
_COMMONEST = 6  # roles, that get rows of their own
Corpora = Mapping[str, Sequence[LinkExample]]
Training = Callable[[Sequence[LinkExample]], Corpora]
"""From the own examples that a fold may learn from, to all that it learns from."""


@dataclass(frozen=True)
class LinkSetting:
    linker: Ranker  # before any link
    folds: list[tuple[list[LinkExample], list[LinkExample]]]  # to learn from, and to be tested on
    others: Corpora
    trainer: AnyTrainer

    @classmethod
    def of(
        cls, trainer: AnyTrainer, gold: Sequence[Sentence], test: Sequence[Sentence] | None
    ) -> "LinkSetting":
        """Without a test set, each tenth of the gold is one. Tenths are unbroken: links repeat."""
        linker = trainer.untrained_linker(gold)
        own = linker.examples(gold, trainer.progress)
        others = {name: linker.examples(s, trainer.progress) for name, s in trainer.others.items()}
        if test is None:
            ends = [len(own) * fold // FOLDS for fold in range(FOLDS + 1)]
            folds = [(own[:a] + own[b:], own[a:b]) for a, b in pairwise(ends)]
        else:
            folds = [(own, linker.examples(test, trainer.progress))]
        setting = cls(linker, folds, others, trainer)
        if (fewest := min(map(_links, (own, setting.tested, *others.values())))) < MIN_INSTANCES:
            raise InputError(
                f"This study needs {MIN_INSTANCES} approved links in each file; one has {fewest}."
            )
        return setting

    @property
    def tested(self) -> list[LinkExample]:
        """List the test examples. A DNI that nobody has looked at is neither right nor wrong."""
        return [x for _, some in self.folds for x in some if _is_answered(x)]

    def outcomes(self, training: Training, without: Collection[str] = ()) -> list[Outcome]:
        found = []
        for done, (fitted, tested) in enumerate(self.folds):
            self.trainer.progress("Training and testing", done, len(self.folds))
            linker = self.linker.fitted(training(fitted), without)
            for example in filter(_is_answered, tested):
                ranking = linker.answer(example.case, is_definite=False)
                rank = rank_among((c.mention for c in ranking.candidates), example.answers)
                is_claimed = bool(ranking.candidates) and linker.is_worth_linking(ranking)
                found.append(Outcome(bool(example.answers), rank, is_claimed))
        return found

    def trainings(self) -> dict[str, Training]:
        """Return the ways to combine the corpora, the baseline first and the fullest last."""
        foreign = [example for some in self.others.values() for example in some]
        found: dict[str, Training] = {"in-domain": lambda own: {OWN: own}}
        if foreign:
            found["out-of-domain"] = lambda own: {OWN: foreign}
            found["concatenation"] = lambda own: {OWN: [*own, *foreign]}
            found["augmentation"] = lambda own: {OWN: own, **self.others}
        return found


def corpora(setting: LinkSetting) -> Table:
    return _broken_down(setting, "links of", lambda example: "all")


def roles(setting: LinkSetting) -> Table:
    counts = Counter(role_key(example.role.name) for example in setting.tested if example.answers)
    common = dict(counts.most_common(_COMMONEST))
    return _broken_down(
        setting, "role", lambda x: key if (key := role_key(x.role.name)) in common else "others"
    )


def parts_of_speech(setting: LinkSetting) -> Table:
    return _broken_down(setting, "target", lambda example: example.part_of_speech)


def _broken_down(setting: LinkSetting, title: str, part_of: Callable[[LinkExample], str]) -> Table:
    results = {name: setting.outcomes(how) for name, how in setting.trainings().items()}
    parts, rows = list(map(part_of, setting.tested)), list[Row]()
    for part in sorted({part_of(example) for example in setting.tested if example.answers}):
        chosen = {
            name: [outcome for outcome, its in zip(found, parts, strict=True) if its == part]
            for name, found in results.items()
        }
        rows += [
            {title: part, "training": name, **_measured(found, chosen["in-domain"])}
            for name, found in chosen.items()
        ]
    return Table(rows, "training", "F1", title)


def features(setting: LinkSetting) -> Table:
    """Leave out each group of features in turn."""
    cases = [example.case for example in setting.tested]
    groups = sorted({group_of(name) for c in cases for name in (*c.rows.names, *c.about)})
    trainings, rows = list(setting.trainings().items()), list[Row]()
    for name, training in dict([trainings[0], trainings[-1]]).items():
        baseline = setting.outcomes(training)
        rows.append({"training": name, "without": "nothing", **_measured(baseline, baseline)})
        for group in groups:
            found = setting.outcomes(training, [group])
            rows.append({"training": name, "without": group, **_measured(found, baseline)})
    return Table(rows, "without", "F1", "training")


def mixture(setting: LinkSetting) -> Table:
    """Train on as many links as the smaller side has, with a growing share from other corpora."""
    if not setting.others:
        raise InputError("This study mixes corpora; name a second one with --with FILE.")
    foreign = [(name, example) for name, some in setting.others.items() for example in some]
    size = min(_links(x for _, x in foreign), *(_links(own) for own, _ in setting.folds))
    results = {}
    for percent in range(0, 101, 10):
        borrowed = round(size * percent / 100)

        def training(own: Sequence[LinkExample], borrowed: int = borrowed) -> Corpora:
            drawn = _drawn([(OWN, x) for x in own], size - borrowed) + _drawn(foreign, borrowed)
            return {name: [x for its, x in drawn if its == name] for name in (OWN, *setting.others)}

        results[percent] = setting.outcomes(training)
    rows: list[Row] = [
        {"training links": size, "% foreign": percent, **_measured(found, results[0])}
        for percent, found in results.items()
    ]
    return Table(rows, "% foreign", "F1", "training links")


def _drawn(
    examples: Sequence[tuple[str, LinkExample]], links: int
) -> list[tuple[str, LinkExample]]:
    """Draw examples in a fixed random order, until so many have a link."""
    found = []
    for name, example in random.Random(0).sample(examples, len(examples)):
        if not links:
            break
        found.append((name, example))
        links -= bool(example.answers)
    return found


def _links(examples: Iterable[LinkExample]) -> int:
    return sum(bool(example.answers) for example in examples)


def _is_answered(example: LinkExample) -> bool:
    return is_settled(example.role) or example.role.null != "DNI"


def _measured(found: Sequence[Outcome], baseline: Sequence[Outcome]) -> Row:
    """Make a row. Top 1 and top 5 are with the missing roles given; for F1 the system decides."""
    scores = link_scores(found)

    def tested(measure: str) -> float | None:
        return None if found is baseline else round(bootstrap(found, baseline, measure), 3)

    return {
        "links": scores["links"],
        "top 1": scores["top_1"],
        "95% of top 1": "{}–{}".format(*interval(found, "top_1")),
        "p of top 1": tested("top_1"),
        "top 5": scores["top_5"],
        "precision": scores["link_precision"],
        "recall": scores["link_recall"],
        "F1": scores["link_f1"],
        "p of F1": tested("link_f1"),
    }


LINK_STUDIES = {
    "link-corpora": corpora,
    "link-mixture": mixture,
    "link-roles": roles,
    "link-targets": parts_of_speech,
    "link-features": features,
}
