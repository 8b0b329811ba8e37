"""Fill the cache of compiled kernels by aligning one sentence with itself."""

from expansion.alignment.expand import expand
from expansion.alignment.seeds import prepare_seeds
from expansion.sentences import Instance, Role, Sentence, Token


def precompile() -> None:
    tokens = (Token(0, 2, "we", "PRON", 1, ""), Token(3, 5, "go", "VERB", 1, ""))
    instance = Instance(((3, 5),), "Motion", roles=(Role("Theme", ((0, 2),)),))
    seeds = prepare_seeds([Sentence("We go", tokens=tokens, frames=(instance,))], "und")
    expand(seeds, [Sentence("We go", tokens=tokens)], language="und")


if __name__ == "__main__":
    precompile()
