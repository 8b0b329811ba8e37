"""Draw from corpora the few sentences that are worth a closer look."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from expansion.alignment.aligner import ALPHA
from expansion.alignment.expand import seed_units
from expansion.alignment.neighbours import Contest, Neighbours, nearest_in, settled_key
from expansion.alignment.seeds import Seed
from expansion.corpus.folder import Corpus
from expansion.labeling.labeler import Labeler
from expansion.lexicon import Lexicon
from expansion.progress import Progress, silent
from expansion.proposing.matching import Advisers
from expansion.syntax.units import UnitIndex, UnitKey, unit_key

DRAWN = 4  # times as many sentences as proposals are wanted


def draw(
    labeler: Labeler,
    seeds: Sequence[Seed],
    corpora: Sequence[Corpus],
    *,
    per_seed: int,
    units: Collection[str] | None = None,
    settled: Collection[int] = (),
    alpha: float = ALPHA,
    prunes: bool = True,
    progress: Progress = silent,
) -> Neighbours:
    """For the units of the seeds' frames, or for those of them that are named."""
    advisers, inventory = Advisers(seeds, labeler), labeler.model.inventory
    contests = []
    for unit in advisers.units() if units is None else sorted(units):
        met = [(n, frame) for frame in inventory.frames_of(unit) for n in advisers.of(unit, frame)]
        # As in the queue, the seeds that a word borrows share one list.
        lists = [n if advisers.are_own(unit, frame) else (unit, frame) for n, frame in met]
        contests += [Contest(unit_key(unit), [n for n, _ in met], lists)] if met else []
    own_words = (settled_key(s.sentence.text, s.instance.target[0][0]) for s in seeds)
    return nearest_in(
        corpora,
        [seed.mapping for seed in seeds],
        contests,
        labeler.index,
        length=DRAWN * per_seed,
        settled={*settled, *own_words},
        alpha=alpha,
        must_cover=False,
        prunes=prunes,
        progress=progress,
    )


def draw_for_thesis(
    seeds: Sequence[Seed],
    corpus: Corpus,
    *,
    lexicon: Lexicon,
    per_seed: int,
    alpha: float = ALPHA,
    prunes: bool = True,
    progress: Progress = silent,
) -> Neighbours:
    """As a pool for `expand`, its sentences give the projections that all of the corpus would."""
    seeds, language = [seed for seed in seeds if not seed.problem], corpus.header.language
    units = seed_units(seeds, lexicon, language)
    groups: dict[UnitKey, list[int]] = defaultdict(list)
    for number, unit in enumerate(units):
        groups[unit_key(unit)].append(number)
    return nearest_in(
        [corpus],
        [seed.mapping for seed in seeds],
        [Contest(unit, numbers, numbers) for unit, numbers in groups.items()],
        UnitIndex(units + lexicon.unit_names(), language),
        length=per_seed,
        alpha=alpha,
        prunes=prunes,
        progress=progress,
    )
