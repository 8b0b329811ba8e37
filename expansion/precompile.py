"""Fill the cache of compiled kernels by learning from one sentence and expanding it."""

from expansion.alignment.seeds import prepare_seeds
from expansion.labeling.labeler import Labeler
from expansion.labeling.training import train
from expansion.proposing.proposals import propose
from expansion.sentences import Instance, Role, Sentence, Token


def precompile() -> None:
    tokens = (Token(0, 2, "we", "PRON", 1, ""), Token(3, 5, "go", "VERB", 1, ""))
    instance = Instance(((3, 5),), "Motion", roles=(Role("Theme", ((0, 2),)),))
    seeds = [Sentence("We go", tokens=tokens, frames=(instance,))]
    labeler = Labeler(train(seeds, language="und").model)
    propose(labeler, prepare_seeds(seeds, "und"), [Sentence("We go", tokens=tokens)])


if __name__ == "__main__":
    precompile()
