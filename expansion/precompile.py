"""Fill the cache of compiled kernels by learning from one sentence and expanding it."""

from expansion.proposing.proposer import DefaultProposer
from expansion.proposing.trainer import DefaultTrainer
from expansion.sentences import Instance, Role, Sentence, Token


def precompile() -> None:
    tokens = (Token(0, 2, "we", "PRON", 1, ""), Token(3, 5, "go", "VERB", 1, ""))
    instance = Instance(((3, 5),), "Motion", roles=(Role("Theme", ((0, 2),)),))
    seeds = [Sentence("We go", tokens=tokens, frames=(instance,))]
    trainer = DefaultTrainer("und")
    proposer = DefaultProposer(trainer.seeds(seeds), trainer.train(seeds))
    proposer.propose([Sentence("We go", tokens=tokens)])


if __name__ == "__main__":
    precompile()
