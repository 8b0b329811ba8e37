"""Train a labeler, label with it, and propose from seeds: the app and the commands start here.

A trainer makes one method's `Labeler` and `Proposer`. This example has one seed. Its language,
"und", has no parser, so the sentences bring their parses.

>>> from expansion import Similarity
>>> from expansion.sentences import Instance, Role, Sentence, Token
>>> tokens = Token(0, 2, "we", "PRON", 1, "nsubj"), Token(3, 5, "go", "VERB", 1, "root")
>>> going = Instance(((3, 5),), "Motion", roles=(Role("Theme", ((0, 2),)),))
>>> annotations = [Sentence("We go", "seed 1", tokens=tokens, frames=(going,))]
>>> pool = [Sentence("We go!", tokens=tokens)]

>>> trainer = TRAINERS["frameloom"]("und")
>>> labeler = trainer.train(annotations)
>>> labeler.label(pool)[0].frames[0].frame
'Motion'

>>> proposer = trainer.proposer(trainer.seeds(annotations), labeler, Similarity())
>>> [proposal] = proposer.propose(pool, per_seed=5).queue
>>> proposal.match.seed.sentence.id, proposal.instance.overt_roles[0].name
('seed 1', 'Theme')
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from expansion.implicit.antecedents import with_candidates
from expansion.implicit.linker import Linker
from expansion.progress import Progress, silent
from expansion.proposing.trainer import DefaultTrainer
from expansion.protocols import Labeler, Proposal
from expansion.sentences import Instance, Sentence
from expansion.thesis.trainer import ThesisTrainer
from expansion.trainer import Trainer

AnyTrainer = Trainer[Any]
TRAINERS: dict[str, type[AnyTrainer]] = {"frameloom": DefaultTrainer, "thesis": ThesisTrainer}
"""The trainer for each value of `--method`."""


def label_and_link(
    labeler: Labeler, sentences: Sequence[Sentence], progress: Progress = silent
) -> list[Sentence]:
    """Label parsed sentences, and give each definite missing role its candidate antecedents.

    The sentences are in the order of their documents, and come back in that order.

    >>> label_and_link(labeler, pool)[0].frames[0].status
    'proposed'
    """
    linker = labeler.model.linker or Linker(labeler.model.language)
    return with_candidates(linker, sentences, labeler.label(sentences, progress), progress)


def sentences_with_proposals(
    pool: Sequence[Sentence], proposals: Iterable[Proposal]
) -> list[Sentence]:
    """Return those sentences of the pool that got a proposal, with their proposals alone.

    >>> [(s.text, s.frames[0].frame) for s in sentences_with_proposals(pool, [proposal])]
    [('We go!', 'Motion')]
    """
    instances: dict[int, list[Instance]] = defaultdict(list)
    for proposal in sorted(proposals, key=lambda p: (p.sentence, p.instance.target)):
        instances[proposal.sentence].append(proposal.instance)
    return [replace(pool[n], frames=tuple(found)) for n, found in instances.items()]
