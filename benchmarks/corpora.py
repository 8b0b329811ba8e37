"""Write the experiments' inputs: `python -m benchmarks.corpora NLTK_DATA_FOLDER OUT_FOLDER`."""

import json
import sys
import tarfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks import sets
from benchmarks.real_text import EDITED, sentences_in
from expansion import formats
from expansion.sentences import Instance, Sentence, Token
from expansion.syntax.graph import Graph
from expansion.syntax.parser import parsed
from expansion.syntax.phrases import roles_at


def main() -> None:
    nltk_data, out = map(Path, sys.argv[1:])
    formats.write(_german(), out / "german.jsonl", format="jsonl")
    for name, source in (("english", "seeds-5"), ("english-test", "test.gold")):
        some = sets.quarter(source)
        formats.write((replace(s, tokens=()) for s in some), out / f"{name}.jsonl", format="jsonl")
    pool = [Sentence(text) for text in dict.fromkeys(sentences_in(nltk_data / "corpora", EDITED))]
    formats.write(pool, out / "pool.jsonl", format="jsonl")


def _german() -> Iterator[Sentence]:
    """Read Johannsen, Martínez Alonso and Søgaard 2015, giving each role's head its phrase."""
    with tarfile.open(sets.SCRIPTS.parent / "data" / "multilingual-frames.tar.xz") as archive:
        files = {m.name: f.read().decode() for m in archive if (f := archive.extractfile(m))}
    for name, annotation in sorted(files.items()):
        wanted = f"de/{Path(name).name.partition('.')[0]}.conll"
        if "de_out" in name and (tree := next((files[n] for n in files if wanted in n), None)):
            yield _annotated(
                *([r.split("\t") for r in t.splitlines() if r] for t in (tree, annotation))
            )


def _annotated(tree: list[list[str]], annotation: list[list[str]]) -> Sentence:
    """Build a sentence on the parse that its annotators saw, with our pipeline's lemmas."""
    text, tokens, start = " ".join(row[1] for row in tree), [], 0
    lemmas = {token.start: token.lemma for token in parsed([Sentence(text)], "de")[0].tokens}
    for number, (_, word, _, pos, _, _, head, dep, *_) in enumerate(tree):
        above = int(head) - 1 if int(head) else number
        dep = dep.replace("pass", ":pass")
        tokens.append(Token(start, start + len(word), lemmas.get(start, word), pos, above, dep))
        start += len(word) + 1
    graph, instances = Graph(text, tuple(tokens)), []
    numbers = [row[0] for row in tree]
    for node, (*_, frame, roles) in enumerate(annotation):
        if frame:
            heads = [(role, int(at) - 1) for role, at in json.loads(roles).items() if at in numbers]
            # Our graphs put a preposition above its noun.
            heads = [
                (r, graph.heads[n] if n in graph.companions(graph.heads[n]) else n)
                for r, n in heads
            ]
            instances.append(
                Instance((tokens[node][:2],), frame, roles=roles_at(graph, node, heads))
            )
    return Sentence(text, tokens=tuple(tokens), frames=tuple(instances))


if __name__ == "__main__":
    main()
