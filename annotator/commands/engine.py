"""The commands that convert, label and score files. They need no database."""

import json
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace

from annotator.commands.files import check_output, lexicon_of, with_parses
from annotator.commands.terminal import progress_bar, remark_all
from expansion import formats
from expansion.errors import InputError
from expansion.sentences import Sentence


def convert(options: Namespace) -> None:
    with progress_bar() as progress:
        contents = formats.read(options.input, language=options.language, progress=progress)
        sentences: Sequence[Sentence] = contents.sentences
        if options.parse:
            sentences = with_parses(sentences, options.input, options.language, progress)
        lexicon = lexicon_of(options, [contents], progress)
        losses = formats.write(sentences, options.output, format=options.to, lexicon=lexicon)
    remark_all([*contents.defects, *losses])


def label(options: Namespace) -> None:
    from expansion.labeling.files import load_model
    from expansion.methods import labeler_of

    check_output(options.output, options.model, options.input)
    model = load_model(options.model)
    with progress_bar() as progress:
        contents = formats.read(options.input, language=model.language, progress=progress)
        sentences = with_parses(contents.sentences, options.input, model.language, progress)
        pairs = zip(contents.sentences, labeler_of(model).label(sentences, progress), strict=True)
        labelled = (replace(given, frames=result.frames) for given, result in pairs)
        formats.write(labelled, options.output, format="jsonl")
    remark_all(contents.defects)


def evaluate(options: Namespace) -> None:
    from expansion.evaluation.scores import score

    gold, predicted = formats.read(options.gold), formats.read(options.predicted)
    if not any(sentence.frames for sentence in gold.sentences):
        raise InputError(f"{options.gold}: no sentence is annotated, so nothing can be scored.")
    known = {(sentence.id, sentence.text) for sentence in gold.sentences}
    if predicted.sentences and known.isdisjoint((s.id, s.text) for s in predicted.sentences):
        raise InputError(
            f"{options.predicted}: no sentence has the id and text of one in {options.gold}."
        )
    remark_all([*gold.defects, *predicted.defects])
    print(json.dumps(score(gold.sentences, predicted.sentences)))
