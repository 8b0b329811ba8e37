"""Give sentences a parse, and choose the parse that fits an annotation (Fürstenau 2.3, 2.5)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import TypeVar

from expansion.cores import usable_cores
from expansion.errors import InputError
from expansion.progress import Progress, silent
from expansion.sentences import Instance, Parse, Sentence, Spans
from expansion.syntax.constituents import MIN_AGREEMENT, Constituents
from expansion.syntax.graph import Graph, may_be_argument
from expansion.syntax.mapping import Mapping, map_instance, target_node
from expansion.syntax.pipeline import (
    Words,
    best_parses,
    fetch_pipeline,
    further_parses,
    has_pipeline,
    no_pipeline,
)

BEAM_WIDTH = 8
_CHUNK = 128

Item = TypeVar("Item")
Result = TypeVar("Result")


def check_parsable(sentences: Sequence[Sentence], language: str, name: str) -> None:
    """Refuse the file `name` if it needs a parser that the language lacks."""
    unparsed = next((s for s in sentences if needs_parse(s)), None)
    if unparsed and not has_pipeline(language):
        raise InputError(f"{name}: sentence {unparsed.id} has no parse. {no_pipeline(language)}")


def needs_parse(sentence: Sentence) -> bool:
    return not sentence.tokens and bool(sentence.text.strip())


def parse_texts(
    texts: Sequence[str | Words], language: str, progress: Progress = silent
) -> Iterator[Parse]:
    """Yield each text's best parse, as soon as it is ready."""
    return _in_chunks(best_parses, texts, language, "Parsing", progress, alone_up_to=2500)


def parsed(
    sentences: Sequence[Sentence],
    language: str,
    progress: Progress = silent,
    wording: Callable[[Sentence], str | Words] = attrgetter("text"),
) -> list[Sentence]:
    """Return the sentences, each with tokens. Supplied parses are kept."""
    given = [wording(sentence) if needs_parse(sentence) else "" for sentence in sentences]
    texts = list(dict.fromkeys(filter(None, given)))
    parses = dict(zip(texts, parse_texts(texts, language, progress), strict=True))
    pairs = zip(sentences, given, strict=True)
    return [
        replace(sentence, tokens=parses[text]) if text else sentence for sentence, text in pairs
    ]


def select_parses(
    annotated: Sequence[tuple[Sentence, Instance]],
    supplied: Sequence[bool],
    language: str,
    progress: Progress = silent,
) -> list[Mapping]:
    """Map each instance onto the likeliest of the parses with the least mismatch.

    The sentences come with their best parse. One that was supplied has no alternatives. An
    imported tree decides between parses that fit equally well.
    """
    mappings = [map_instance(Graph(s.text, s.tokens), instance) for s, instance in annotated]
    retry = [
        n
        for n, (sentence, _) in enumerate(annotated)
        if (mappings[n].mismatch or sentence.tree) and not supplied[n]
    ]
    items = [annotated[n] for n in retry]
    chosen = _in_chunks(_fitting, items, language, "Choosing parses", progress, alone_up_to=600)
    for n, parse in zip(retry, chosen, strict=True):
        mappings[n] = map_instance(Graph(annotated[n][0].text, parse), annotated[n][1])
    return mappings


def other_parse(sentence: Sentence, target: Spans, language: str) -> Parse | None:
    """Find the likeliest further parse that attaches the target or its dependents differently."""

    def surroundings(parse: Parse) -> object:
        graph = Graph(sentence.text, parse)
        node = target_node(graph, target)
        dependents = [(graph.relations[n], graph.subtree(n)) for n in graph.children[node]]
        return graph.heads[node], [d for d in dependents if may_be_argument(d[0])]

    [beam] = further_parses([sentence.text], [sentence.tokens], language, BEAM_WIDTH)
    refused = surroundings(sentence.tokens)
    return next((parse for parse in beam if surroundings(parse) != refused), None)


def fittest(parses: Sequence[Parse], sentence: Sentence, instance: Instance) -> Parse:
    """Choose by least mismatch, then by most agreement with an imported tree, then the first."""
    tree = Constituents(sentence)
    mappings = [map_instance(Graph(sentence.text, parse), instance) for parse in parses]
    least = min(mapping.mismatch for mapping in mappings)
    fitting = [mapping for mapping in mappings if mapping.mismatch == least]
    if not tree:
        return fitting[0].graph.tokens
    best = max(fitting, key=lambda mapping: tree.agreement(mapping.graph.tokens))
    if least and tree.agreement(best.graph.tokens) >= MIN_AGREEMENT:
        for spans in [role.spans for role in best.roles if role.mismatch]:
            graph = Graph(sentence.text, tree.carried_over(best.graph.tokens, spans))
            best = min(best, map_instance(graph, instance), key=lambda mapping: mapping.mismatch)
    return best.graph.tokens


def _fitting(items: Sequence[tuple[Sentence, Instance]], language: str) -> list[Parse]:
    distinct = dict.fromkeys((s.text, s.tokens) for s, _ in items)
    texts, best = zip(*distinct, strict=True)
    beams = dict(zip(distinct, further_parses(texts, best, language, BEAM_WIDTH), strict=True))
    # The greedy parse goes first: it is more often right than the beam's best.
    return [fittest([s.tokens, *beams[s.text, s.tokens]], s, instance) for s, instance in items]


def _in_chunks(
    work: Callable[[Sequence[Item], str], list[Result]],
    items: Sequence[Item],
    language: str,
    stage: str,
    progress: Progress,
    *,
    alone_up_to: int,
) -> Iterator[Result]:
    """Spread the work over the cores once that repays loading a pipeline for each."""
    if not items:
        return
    from joblib import Parallel, delayed

    fetch_pipeline(language, progress)
    progress(stage, 0, len(items))
    processes = 1 if len(items) <= alone_up_to else usable_cores()
    chunks = (delayed(work)(items[n : n + _CHUNK], language) for n in range(0, len(items), _CHUNK))
    done = 0
    for results in Parallel(n_jobs=processes, return_as="generator", batch_size=1)(chunks):
        done += len(results)
        progress(stage, done, len(items))
        yield from results
