"""The commands that work on files and need no database."""

import json
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from annotator.commands.terminal import progress_bar, remark, remark_all
from annotator.wording import counted
from expansion import formats
from expansion.errors import InputError
from expansion.lexicon import Lexicon
from expansion.progress import Progress
from expansion.sentences import Sentence
from expansion.syntax.parsing import check_parsable, parsed


def convert(options: Namespace) -> None:
    with progress_bar() as progress:
        contents = formats.read(options.input, language=options.language, progress=progress)
        sentences: Sequence[Sentence] = contents.sentences
        if options.parse:
            sentences = _parsed(sentences, options.input, options.language, progress)
        lexicon = _lexicon(options, [contents], progress)
        losses = formats.write(sentences, options.output, format=options.to, lexicon=lexicon)
    remark_all([*contents.defects, *losses])


def expand(options: Namespace) -> None:
    from expansion.alignment import expand as engine
    from expansion.alignment.aligner import ALPHA
    from expansion.alignment.seeds import prepare_seeds
    from expansion.similarity.measures import check_measure

    language = options.language
    if options.similarity:
        check_measure(options.similarity, language)
    _check_output(options.output, options.seeds, options.pool)
    with progress_bar() as progress:
        given = formats.read(options.seeds, language=language, progress=progress)
        pool = formats.read(options.pool, language=language, progress=progress)
        lexicon = _lexicon(options, [given], progress)
        check_parsable([s for s in given.sentences if s.frames], language, str(options.seeds))
        check_parsable(pool.sentences, language, str(options.pool))
        seeds = prepare_seeds(given.sentences, language, progress)
        unused = [
            f"{options.seeds}: sentence {seed.sentence.id}, "
            f"“{seed.sentence.words(seed.instance.target)}”, is not used: {problem}"
            for seed in seeds
            if (problem := seed.problem)
        ]
        if not seeds:
            raise InputError(f"{options.seeds}: no sentence is annotated, so there is no seed.")
        if len(unused) == len(seeds):
            raise InputError(f"{unused[0]} No other seed can be used either.")
        result = engine.expand(
            seeds,
            parsed(pool.sentences, language, progress),
            language=language,
            lexicon=lexicon,
            per_seed=options.per_seed,
            measure=options.similarity,
            alpha=ALPHA if options.alpha is None else options.alpha,
            progress=progress,
        )
        proposals = engine.annotated(pool.sentences, result.projections)
        formats.write(proposals, options.output, format="jsonl")
    remark_all([*given.defects, *pool.defects, *unused])
    remark(
        f"{counted(len(result.projections), 'proposal')} for {counted(result.targets, 'target')}, "
        f"from {len(seeds) - len(unused):,} of {counted(len(seeds), 'seed')}; "
        f"{counted(result.pairs, 'pair')} aligned, "
        f"{result.given_up:,} of them skipped at the limit."
    )


def train(options: Namespace) -> None:
    from expansion.labeling import training

    _check_output(options.output, *options.files)
    with progress_bar() as progress:
        files = [
            formats.read(p, language=options.language, progress=progress) for p in options.files
        ]
        lexicon = _lexicon(options, files, progress)
        sentences = []
        for path, contents in zip(options.files, files, strict=True):
            annotated = [s for s in contents.sentences if any(i.frame for i in s.frames)]
            if not annotated:
                raise InputError(
                    f"{path}: no annotation has a frame, so there is nothing to learn."
                )
            sentences += _parsed(annotated, path, options.language, progress)
        statuses = {i.status for sentence in sentences for i in sentence.frames if i.frame}
        if "approved" not in statuses and not (options.with_proposals and "proposed" in statuses):
            raise InputError(
                f"{', '.join(map(str, options.files))}: no annotation is approved. "
                "--with-proposals learns from unreviewed proposals."
            )
        model = training.train(
            sentences,
            language=options.language,
            lexicon=lexicon,
            with_proposals=options.with_proposals,
            progress=progress,
        )
        model.save(options.output)
    remark_all([defect for contents in files for defect in contents.defects])
    counts = model.frame_counts
    remark(
        f"Trained on {counted(sum(counts.values()), 'instance')} "
        f"of {counted(len(counts), 'frame')}."
    )
    proposed = sum(i.status == "proposed" for sentence in sentences for i in sentence.frames)
    if proposed and not options.with_proposals:
        remark(
            f"Left out {counted(proposed, 'unreviewed proposal')}; "
            "--with-proposals trains on them too."
        )


def label(options: Namespace) -> None:
    from expansion.labeling.labeler import Labeler
    from expansion.labeling.model import Model

    _check_output(options.output, options.model, options.input)
    model = Model.load(options.model)
    with progress_bar() as progress:
        contents = formats.read(options.input, language=model.language, progress=progress)
        sentences = _parsed(contents.sentences, options.input, model.language, progress)
        pairs = zip(contents.sentences, Labeler(model).label(sentences, progress), strict=True)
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


def _check_output(output: Path, *inputs: Path) -> None:
    """Before the long work, not after it."""
    if output.is_dir():
        raise InputError(f"{output}: is a folder; give the name of a file.")
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"{output}: is also an input, which would be lost; choose another name.")


def _parsed(
    sentences: Sequence[Sentence], path: Path, language: str, progress: Progress
) -> list[Sentence]:
    check_parsable(sentences, language, str(path))
    return parsed(sentences, language, progress)


def _lexicon(options: Namespace, files: Sequence[formats.Contents], progress: Progress) -> Lexicon:
    if options.lexicon:
        return formats.read_lexicon(options.lexicon, progress=progress)
    frames = {frame.name: frame for file in files for frame in file.lexicon.frames}
    relations = dict.fromkeys(relation for file in files for relation in file.lexicon.relations)
    return Lexicon(tuple(frames.values()), tuple(relations))
