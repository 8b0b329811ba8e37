"""These commands convert, label and score files. They need no database."""

import json
from argparse import Namespace
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import expansion
from annotator.commands import files
from annotator.commands.terminal import progress_bar, remark_all
from expansion import evaluation, formats, reduced_gc
from expansion.errors import InputError
from expansion.formats import Tally, file_entry, manifest_bytes, manifest_of, write_file
from expansion.progress import Progress
from expansion.sentences import Sentence
from expansion.syntax import has_pipeline

_PARSED_AT_A_TIME = 20_000


@reduced_gc()
def convert(options: Namespace) -> None:
    path, language, tally = options.input, options.language, Tally()
    format = files.output_format(options)
    if options.manifest:
        files.check_output(options.manifest, path, options.output)
    with progress_bar() as progress:
        choices = formats.Options(language, options.text_column, options.layout)
        spool, report = formats.scan(path, path.name or str(path), choices, progress)
        sentences: Iterable[Sentence] = spool
        # These two say everything by way of words and their heads.
        if options.parse or (formats.WRITABLE[format].needs_parses and has_pipeline(language)):
            sentences = _parsed_in_parts(spool, path, language, progress)
        if options.manifest:
            sentences = tally.counting(sentences)
        lexicon = files.lexicon_of(options, [report], progress)
        losses = formats.write(sentences, options.output, format=format, lexicon=lexicon)
    if options.manifest:
        entries = [file_entry(options.output, tally, losses)]
        manifest = manifest_of(format, tally, entries, report.credits, defects=report.defects)
        write_file(options.manifest, [manifest_bytes(manifest)])
    remark_all([*report.defects, *losses])


def _parsed_in_parts(
    sentences: Iterable[Sentence], path: Path, language: str, progress: Progress
) -> Iterator[Sentence]:
    remaining = iter(sentences)
    while part := list(islice(remaining, _PARSED_AT_A_TIME)):
        yield from files.with_parses(part, path, language, progress)


def label(options: Namespace) -> None:
    format = files.output_format(options, options.model, options.input)
    labeler = expansion.load_labeler(options.model)
    language = labeler.model.language
    with progress_bar() as progress:
        contents = files.read_input(options.input, options, language, progress)
        sentences = files.with_parses(contents.sentences, options.input, language, progress)
        written = files.for_format(format, contents.sentences, sentences)
        pairs = zip(written, expansion.label_and_link(labeler, sentences, progress), strict=True)
        labelled = (replace(given, frames=result.frames) for given, result in pairs)
        losses = files.write_output(labelled, options.output, format, contents.lexicon)
    remark_all([*contents.defects, *losses])


def evaluate(options: Namespace) -> None:
    gold, predicted = formats.read(options.gold), formats.read(options.predicted)
    if not any(sentence.frames for sentence in gold.sentences):
        raise InputError(f"{options.gold}: no sentence is annotated, so nothing can be scored.")
    known = {(sentence.id, sentence.text) for sentence in gold.sentences}
    if predicted.sentences and known.isdisjoint((s.id, s.text) for s in predicted.sentences):
        raise InputError(
            f"{options.predicted}: no sentence has the id and text of one in {options.gold}."
        )
    remark_all([*gold.defects, *predicted.defects])
    scores = evaluation.score(gold.sentences, predicted.sentences)
    links = evaluation.link_scores(evaluation.outcomes(gold.sentences, predicted.sentences))
    print(json.dumps(scores | links if links["links"] else scores))
