"""Run `frameloom expand` and `frameloom train`, which learn from annotated files."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from annotator.commands import corpora, files
from annotator.commands.terminal import progress_bar, remark, remark_all
from annotator.lib.wording import counted
from expansion import (
    TRAINERS,
    AnyTrainer,
    Similarity,
    check_measure,
    compare_labelers,
    formats,
    framenet_sample,
    mark_complete_documents,
    save_labeler,
    score_report,
    sentences_with_proposals,
    training_sentences,
)
from expansion.corpus import is_corpus
from expansion.errors import InputError
from expansion.implicit import searched_documents
from expansion.progress import Progress
from expansion.sentences import Sentence
from expansion.syntax import check_parsable, unit_key


def expand(options: Namespace) -> None:
    language = options.language
    if options.similarity:
        check_measure(options.similarity, language)
    format = files.output_format(options, options.seeds, options.pool, *map(Path, options.others))
    with progress_bar() as progress, corpora.advising_on_damage():
        given = files.read_input(options.seeds, options, language, progress)
        corpus = corpora.open_pool(options.pool, options) if is_corpus(options.pool) else None
        text = None if corpus else files.read_input(options.pool, options, language, progress)
        unlabelled: Sequence[Sentence] = text.sentences if text else ()
        sentences = list(filter(files.is_decided, given.sentences))
        check_parsable(sentences, language, str(options.seeds))
        check_parsable(unlabelled, language, str(options.pool))
        trainer = _trainer(options, [given], progress)
        as_read = sentences
        if trainer.proposer_needs_labeler:
            sentences = _training_sentences(sentences, options.seeds, options, trainer)
        # Once it is parsed, a sentence would count as supplied, and its tree could guide nothing.
        pairs = zip(as_read, sentences, strict=True)
        seeds = trainer.seeds([read if read.tree else parsed for read, parsed in pairs])
        unused = [
            f"{options.seeds}: sentence {seed.sentence.id}, "
            f"“{seed.sentence.words(seed.instance.target)}”, is not used: {problem}"
            for seed in seeds
            if (problem := trainer.problem(seed))
        ]
        if not seeds:
            raise InputError(f"{options.seeds}: no sentence is annotated, so there is no seed.")
        if len(unused) == len(seeds):
            raise InputError(f"{unused[0]} No other seed can be used either.")
        pool = files.with_parses(unlabelled, options.pool, language, progress)
        if corpus:
            words = {unit_key(unit).words[0] for unit in trainer.target_units(seeds)}
            corpora.parse_for(corpus, sorted(words), progress)
        labeler = None
        if trainer.proposer_needs_labeler:
            labeler = trainer.train(sentences, corpus=corpus.sample() if corpus else pool)
        similarity = Similarity(options.similarity)
        if options.alpha is not None:
            similarity = similarity._replace(alpha=options.alpha)
        proposer = trainer.proposer(seeds, labeler, similarity)
        drawn = corpus and proposer.search([corpus], per_seed=options.per_seed, progress=progress)
        if drawn:
            neighbours = drawn.in_order()
            pool = [each.sentence for each in neighbours]
            unlabelled = [
                each.sentence if each.is_supplied else replace(each.sentence, tokens=())
                for each in neighbours
            ]
        result = proposer.propose(pool, per_seed=options.per_seed, progress=progress)
        found = sentences_with_proposals(files.for_format(format, unlabelled, pool), result.queue)
        losses = files.write_output(found, options.output, format, trainer.lexicon)

    remark_all([*given.defects, *(text.defects if text else ()), *unused, *losses])
    work = drawn or result
    remark(
        f"{counted(len(result.queue), 'proposal')} for {counted(work.targets, 'target')}, "
        f"from {len(seeds) - len(unused):,} of {counted(len(seeds), 'seed')}; "
        f"{counted(work.pairs, 'pair')} aligned, "
        f"{work.given_up:,} of them skipped at the limit."
    )


def train(options: Namespace) -> None:
    language, tests = options.language, [options.test] if options.test else []
    files.check_output(options.output, *options.files, *tests, *map(Path, options.others))
    with progress_bar() as progress:
        inputs = [files.read_input(path, options, language, progress) for path in options.files]
        trainer = _trainer(options, inputs, progress)
        sentences: list[Sentence] = []
        running: list[Sentence] = []  # with the unannotated sentences that links point to
        for number, (path, contents) in enumerate(zip(options.files, inputs, strict=True)):
            read = files.with_context(contents.sentences, path, language, progress)
            sentences += _training_sentences(
                list(filter(files.is_decided, read)), path, options, trainer
            )
            running += (replace(s, document=f"{number} {s.document}") for s in read)
        gold = training_sentences(
            (s for p in tests for s in _annotated(p, language, progress)), ["approved"]
        )
        held_out = {sentence.text for sentence in gold}
        if sentences and held_out.issuperset(sentence.text for sentence in sentences):
            raise InputError(f"{options.test}: it holds every sentence, so none is left to learn.")
        sentences = [sentence for sentence in sentences if sentence.text not in held_out]
        others = {name: _unseen(some, held_out) for name, some in trainer.others.items()}
        trainer = replace(trainer, others=others)
        statuses = [i.status for sentence in sentences for i in sentence.frames if i.frame]
        _check_statuses(statuses, options, trainer)
        corpus = [s for file in inputs for s in file.sentences if s.tokens and not s.frames]
        labeler = trainer.train(sentences, corpus=corpus, with_proposals=options.with_proposals)
        uses_proposals, outcome = options.with_proposals, None
        if gold and "proposed" in statuses:
            rival = trainer.train(sentences, corpus=corpus, with_proposals=True)
            outcome = compare_labelers(labeler, rival, gold)
            labeler, uses_proposals = (rival, True) if outcome.shows_gain else (labeler, False)
        labeler = trainer.with_linker(labeler, _unseen(running, held_out))
        save_labeler(labeler, options.output)
    remark_all([defect for contents in inputs for defect in contents.defects])
    _report(sentences, trainer, uses_proposals)
    if (linker := labeler.model.linker) and linker.links:
        remark(f"Learned from {counted(linker.links, 'link')} of missing roles.")
    if outcome:
        remark(
            f"Role F1 on {options.test}: {outcome.without} without the proposals, "
            f"{outcome.with_proposals} with them (p = {outcome.p:.3f})."
        )
    elif gold:
        remark(f"Role F1 on {options.test}: {score_report(labeler, gold)['f1']}.")
    if "proposed" in statuses and not uses_proposals:
        advice = "" if gold else "--test GOLD finds out whether they help; "
        remark(
            f"Left out {counted(statuses.count('proposed'), 'unreviewed proposal')}. "
            f"{advice}--with-proposals trains on them regardless."
        )


def _unseen(sentences: Sequence[Sentence], held_out: set[str]) -> list[Sentence]:
    """Strip the test set's sentences of their annotations, but keep them as context."""
    return [
        Sentence(s.text, s.id, s.document, s.tokens) if s.text in held_out else s for s in sentences
    ]


def _check_statuses(statuses: Sequence[str], options: Namespace, trainer: AnyTrainer) -> None:
    names = ", ".join(map(str, options.files))
    if (
        (options.others and trainer.learns_from_others)
        or "approved" in statuses
        or (options.with_proposals and "proposed" in statuses)
    ):
        return
    if not statuses:
        raise InputError(f"{names}: no annotation has a frame, so there is nothing to learn.")
    raise InputError(
        f"{names}: no annotation is approved. --with-proposals learns from unreviewed proposals."
    )


def _report(sentences: Sequence[Sentence], trainer: AnyTrainer, uses_proposals: bool) -> None:
    used = ("approved", "proposed") if uses_proposals else ("approved",)
    frames = [i.frame for s in sentences for i in s.frames if i.frame and i.status in used]
    borrowed = sum(len(s.frames) for some in trainer.others.values() for s in some)
    remark(
        f"Trained on {counted(len(frames), 'instance')} of {counted(len(set(frames)), 'frame')}"
        + (f", and on {borrowed:,} of other corpora." if borrowed else ".")
    )
    if len(frames) + borrowed > (most := trainer.max_instances):
        remark(f"Of those, the commonest senses were thinned out to {most:,} in all.")


def _trainer(
    options: Namespace, inputs: Sequence[formats.Contents], progress: Progress
) -> AnyTrainer:
    lexicon = files.lexicon_of(options, inputs, progress)
    trainer = TRAINERS[options.method](options.language, lexicon, progress=progress)
    others = {}
    for name in options.others:
        is_file = name.lower() != "framenet" or Path(name).exists()
        found = _annotated(Path(name), options.language, progress) if is_file else []
        if not trainer.learns_from_others and not (
            options.command == "train" and searched_documents(found)
        ):
            raise InputError(
                f"{name}: --method {options.method} learns only links from another corpus, "
                "and only in train."
            )
        if is_file:
            others[name] = _training_sentences(found, Path(name), options, trainer)
        elif options.language == "en":
            wanted = lexicon.covering(s for file in inputs for s in file.sentences)
            others[name] = framenet_sample(wanted, progress)
        else:
            raise InputError(f"FrameNet is English, and the language is '{options.language}'.")
    return replace(trainer, others=others)


def _annotated(path: Path, language: str, progress: Progress) -> list[Sentence]:
    found = formats.read(path, language=language, progress=progress).sentences
    if not any(i.frame and i.status == "approved" for s in found for i in s.frames):
        raise InputError(f"{path}: no approved annotation has a frame.")
    return files.with_context(found, path, language, progress)


def _training_sentences(
    sentences: Sequence[Sentence], path: Path, options: Namespace, trainer: AnyTrainer
) -> list[Sentence]:
    given = files.with_parses(sentences, path, trainer.language, trainer.progress)
    if options.complete == "yes":
        return [
            replace(sentence, complete=True) if sentence.frames else sentence for sentence in given
        ]
    if options.complete == "no" or not trainer.learns_non_targets:
        return given
    found = mark_complete_documents(given, trainer.lexicon, trainer.language)
    if count := sum(s.complete for s in found) - sum(s.complete for s in given):
        remark(
            f"{path}: {counted(count, 'sentence')} of fully annotated documents teach that their "
            "other words are no targets; --complete no turns that off."
        )
    return found
