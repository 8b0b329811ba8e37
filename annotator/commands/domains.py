"""Run `frameloom find`, which marks a domain's verbs in a text."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace

from annotator.commands import files
from annotator.commands.terminal import progress_bar, remark, remark_all
from expansion import reduced_gc
from expansion.domains import PRESETS, Domain, extent_of, find_predicates, gloss, synset_named
from expansion.errors import InputError
from expansion.sentences import Instance, Sentence, overlap


@reduced_gc()
def find(options: Namespace) -> None:
    if options.language != "en":
        raise InputError("Domains are defined through WordNet, so they work for English only.")
    domain = _domain(options)
    format = files.output_format(options, options.input)
    with progress_bar() as progress:
        contents = files.read_input(options.input, options, "en", progress)
        lexicon = files.lexicon_of(options, [contents], progress)
        extent = extent_of(domain, lexicon, progress)  # a wrong name is refused before parsing
        sentences = files.with_parses(contents.sentences, options.input, "en", progress)
        marked, count = list(files.for_format(format, contents.sentences, sentences)), 0
        for position, new in find_predicates(
            sentences, domain, options.strategy, lexicon, progress
        ):
            if _is_undecided(sentence := marked[position], new):
                marked[position] = replace(sentence, frames=(*sentence.frames, new))
                count += 1
        losses = files.write_output(marked, options.output, format, lexicon)
    remark_all([*contents.defects, *losses])
    for name in _listed(options.synset):
        synset = synset_named(name)
        remark(f"'{name}' is {synset.name()}: {gloss(synset)}")
    remark(
        f"Targets marked: {count:,}; sentences: {len(marked):,}; "
        f"synsets in the domain: {len(extent.synsets):,}"
    )


def _domain(options: Namespace) -> Domain:
    parts = [Domain(_listed(options.synset), _listed(options.frame))]
    for name in _listed(options.preset):
        if name.lower() not in PRESETS:
            raise InputError(f"There is no preset '{name}', only {', '.join(PRESETS)}.")
        parts.append(PRESETS[name.lower()])
    synsets = tuple(name for part in parts for name in part.synsets)
    frames = tuple(name for part in parts for name in part.frames)
    if not synsets and not frames:
        raise InputError("Say what to find: --preset motion, --synset NAME or --frame NAME.")
    return Domain(synsets, frames)


def _listed(values: Sequence[str]) -> tuple[str, ...]:
    return tuple(name.strip() for value in values for name in value.split(",") if name.strip())


def _is_undecided(sentence: Sentence, new: Instance) -> bool:
    """Say whether the file has decided nothing about the new target's words."""
    decided = (*sentence.non_targets, *(instance.target for instance in sentence.frames))
    return not sentence.complete and not any(overlap(new.target, spans) for spans in decided)
