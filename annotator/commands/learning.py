"""The commands that learn from annotated files: `expand` and `train`."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from annotator.commands import corpora
from annotator.commands.files import (
    is_decided,
    lexicon_of,
    read_input,
    with_context,
    with_parses,
)
from annotator.commands.outputs import (
    check_output,
    for_format,
    output_format,
    write_output,
)
from annotator.commands.terminal import progress_bar, remark, remark_all
from annotator.wording import counted
from expansion import formats
from expansion.alignment.aligner import ALPHA
from expansion.alignment.expand import annotated
from expansion.borrowing import framenet_sample
from expansion.corpus.folder import is_corpus
from expansion.errors import InputError
from expansion.examination import report_on, trial
from expansion.implicit.lessons import searched_documents
from expansion.labeling.curriculum import MAX_INSTANCES, teaching, with_running_text_complete
from expansion.labeling.files import save_model
from expansion.methods import Method, Similarity
from expansion.progress import Progress
from expansion.sentences import Sentence
from expansion.similarity.measures import check_measure
from expansion.syntax.parsing import check_parsable


def expand(options: Namespace) -> None:
    language = options.language
    if options.similarity:
        check_measure(options.similarity, language)
    format = output_format(options, options.seeds, options.pool, *map(Path, options.others))
    with progress_bar() as progress, corpora.advising_on_damage():
        given = read_input(options.seeds, options, language, progress)
        corpus = corpora.open_pool(options.pool, options) if is_corpus(options.pool) else None
        text = None if corpus else read_input(options.pool, options, language, progress)
        unlabelled: Sequence[Sentence] = text.sentences if text else ()
        sentences = _decided(given.sentences)
        check_parsable(sentences, language, str(options.seeds))
        check_parsable(unlabelled, language, str(options.pool))
        method = _method(options, [given], progress)
        as_read = sentences
        if not method.is_thesis:
            sentences = _lessons(sentences, options.seeds, options, method)
        # Once it is parsed, a sentence would count as supplied, and its tree could guide nothing.
        pairs = zip(as_read, sentences, strict=True)
        seeds = method.seeds([read if read.tree else lesson for read, lesson in pairs])
        unused = [
            f"{options.seeds}: sentence {seed.sentence.id}, "
            f"“{seed.sentence.words(seed.instance.target)}”, is not used: {problem}"
            for seed in seeds
            if (problem := method.problem(seed))
        ]
        if not seeds:
            raise InputError(f"{options.seeds}: no sentence is annotated, so there is no seed.")
        if len(unused) == len(seeds):
            raise InputError(f"{unused[0]} No other seed can be used either.")
        pool = with_parses(unlabelled, options.pool, language, progress)
        if corpus:
            corpora.parse_for(corpus, method.words_wanted(seeds), progress)
        sample = corpus.sample() if corpus else pool
        model = None if method.is_thesis else method.train(sentences, corpus=sample)
        alpha = ALPHA if options.alpha is None else options.alpha
        drawn = corpus and method.draw(seeds, corpus, model, options.per_seed, alpha)
        if drawn:
            neighbours = drawn.in_order()
            pool = [each.sentence for each in neighbours]
            unlabelled = [
                each.sentence if each.is_supplied else replace(each.sentence, tokens=())
                for each in neighbours
            ]
        similarity = Similarity(options.similarity, alpha)
        result = method.expand(seeds, pool, model, options.per_seed, similarity)
        found = annotated(for_format(format, unlabelled, pool), result.proposals)
        losses = write_output(found, options.output, format, method.lexicon)

    remark_all([*given.defects, *(text.defects if text else ()), *unused, *losses])
    work = drawn or result
    remark(
        f"{counted(len(result.proposals), 'proposal')} for {counted(work.targets, 'target')}, "
        f"from {len(seeds) - len(unused):,} of {counted(len(seeds), 'seed')}; "
        f"{counted(work.pairs, 'pair')} aligned, "
        f"{work.given_up:,} of them skipped at the limit."
    )


def train(options: Namespace) -> None:
    language, tests = options.language, [options.test] if options.test else []
    check_output(options.output, *options.files, *tests, *map(Path, options.others))
    with progress_bar() as progress:
        files = [read_input(path, options, language, progress) for path in options.files]
        method = _method(options, files, progress)
        sentences: list[Sentence] = []
        running: list[Sentence] = []  # with the unannotated sentences that links point to
        for number, (path, contents) in enumerate(zip(options.files, files, strict=True)):
            read = with_context(contents.sentences, path, language, progress)
            sentences += _lessons(_decided(read), path, options, method)
            running += (replace(s, document=f"{number} {s.document}") for s in read)
        gold = teaching((s for p in tests for s in _annotated(p, language, progress)), ["approved"])
        held_out = {sentence.text for sentence in gold}
        if sentences and held_out.issuperset(sentence.text for sentence in sentences):
            raise InputError(f"{options.test}: it holds every sentence, so none is left to learn.")
        sentences = [sentence for sentence in sentences if sentence.text not in held_out]
        others = {name: _unseen(some, held_out) for name, some in method.others.items()}
        method = replace(method, others=others)
        statuses = [i.status for sentence in sentences for i in sentence.frames if i.frame]
        _check_statuses(statuses, options)
        corpus = [s for file in files for s in file.sentences if s.tokens and not s.frames]
        model = method.train(sentences, corpus=corpus, with_proposals=options.with_proposals)
        uses_proposals, outcome = options.with_proposals, None
        if gold and "proposed" in statuses:
            rival = method.train(sentences, corpus=corpus, with_proposals=True)
            outcome = trial(model, rival, gold)
            model, uses_proposals = (rival, True) if outcome.shows_gain else (model, False)
        model = method.with_linker(model, _unseen(running, held_out))
        save_model(model, options.output)
    remark_all([defect for contents in files for defect in contents.defects])
    _report(sentences, method, uses_proposals)
    if model.linker and model.linker.links:
        remark(f"Learned from {counted(model.linker.links, 'link')} of missing roles.")
    if outcome:
        remark(
            f"Role F1 on {options.test}: {outcome.without} without the proposals, "
            f"{outcome.with_proposals} with them (p = {outcome.p:.3f})."
        )
    elif gold:
        remark(f"Role F1 on {options.test}: {report_on(model, gold)['f1']}.")
    if "proposed" in statuses and not uses_proposals:
        advice = "" if gold else "--test GOLD finds out whether they help; "
        remark(
            f"Left out {counted(statuses.count('proposed'), 'unreviewed proposal')}. "
            f"{advice}--with-proposals trains on them regardless."
        )


def _unseen(sentences: Sequence[Sentence], held_out: set[str]) -> list[Sentence]:
    """A sentence of the test set teaches nothing, but stays as the context of others."""
    return [
        Sentence(s.text, s.id, s.document, s.tokens) if s.text in held_out else s for s in sentences
    ]


def _check_statuses(statuses: Sequence[str], options: Namespace) -> None:
    names = ", ".join(map(str, options.files))
    if (
        (options.others and options.method != "thesis")
        or "approved" in statuses
        or (options.with_proposals and "proposed" in statuses)
    ):
        return
    if not statuses:
        raise InputError(f"{names}: no annotation has a frame, so there is nothing to learn.")
    raise InputError(
        f"{names}: no annotation is approved. --with-proposals learns from unreviewed proposals."
    )


def _report(sentences: Sequence[Sentence], method: Method, uses_proposals: bool) -> None:
    used = ("approved", "proposed") if uses_proposals else ("approved",)
    frames = [i.frame for s in sentences for i in s.frames if i.frame and i.status in used]
    borrowed = sum(len(s.frames) for some in method.others.values() for s in some)
    remark(
        f"Trained on {counted(len(frames), 'instance')} of {counted(len(set(frames)), 'frame')}"
        + (f", and on {borrowed:,} of other corpora." if borrowed else ".")
    )
    if len(frames) + borrowed > MAX_INSTANCES and not method.is_thesis:
        remark(f"Of those, the commonest senses were thinned out to {MAX_INSTANCES:,} in all.")


def _method(options: Namespace, files: Sequence[formats.Contents], progress: Progress) -> Method:
    lexicon = lexicon_of(options, files, progress)
    method = Method(options.method == "thesis", options.language, lexicon, progress=progress)
    others = {}
    for name in options.others:
        is_file = name.lower() != "framenet" or Path(name).exists()
        found = _annotated(Path(name), options.language, progress) if is_file else []
        if method.is_thesis and not (options.command == "train" and searched_documents(found)):
            raise InputError(
                f"{name}: --method thesis learns only links from another corpus, and only in train."
            )
        if is_file:
            others[name] = _lessons(found, Path(name), options, method)
        elif options.language == "en":
            wanted = lexicon.covering(s for file in files for s in file.sentences)
            others[name] = framenet_sample(wanted, progress)
        else:
            raise InputError(f"FrameNet is English, and the language is '{options.language}'.")
    return replace(method, others=others)


def _decided(sentences: Sequence[Sentence]) -> list[Sentence]:
    return list(filter(is_decided, sentences))


def _annotated(path: Path, language: str, progress: Progress) -> list[Sentence]:
    found = formats.read(path, language=language, progress=progress).sentences
    if not any(i.frame and i.status == "approved" for s in found for i in s.frames):
        raise InputError(f"{path}: no approved annotation has a frame.")
    return with_context(found, path, language, progress)


def _lessons(
    sentences: Sequence[Sentence], path: Path, options: Namespace, method: Method
) -> list[Sentence]:
    given = with_parses(sentences, path, method.language, method.progress)
    if options.complete == "yes":
        return [
            replace(sentence, complete=True) if sentence.frames else sentence for sentence in given
        ]
    if options.complete == "no" or method.is_thesis:
        return given
    found = with_running_text_complete(given, method.lexicon, method.language)
    if count := sum(s.complete for s in found) - sum(s.complete for s in given):
        remark(
            f"{path}: {counted(count, 'sentence')} of fully annotated documents teach that their "
            "other words are no targets; --complete no turns that off."
        )
    return found
