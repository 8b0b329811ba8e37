"""Run `frameloom experiment`, which writes a study's table and plot."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from annotator.commands.files import lexicon_of, read_input, with_context, with_parses
from annotator.commands.terminal import progress_bar, remark, remark_all
from annotator.lib.wording import counted
from expansion import TRAINERS, AnyTrainer, experiments, formats
from expansion.errors import InputError
from expansion.experiments import Table
from expansion.sentences import Sentence

_Files = dict[Path, formats.Contents]


def experiment(options: Namespace) -> None:
    language, folder = options.language, options.output
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file; give the name of a folder.")
    is_of_links = options.study in experiments.LINK_STUDIES
    if options.pool if is_of_links else options.others:
        raise InputError(
            f"The study {options.study} has no {'--pool' if is_of_links else '--with'}."
        )
    with progress_bar() as progress:
        paths: list[Path] = [p for p in (options.gold, options.test, options.pool) if p]
        files = {p: read_input(p, options, language, progress) for p in paths + options.others}
        lexicon = lexicon_of(options, [files[options.gold]], progress)
        trainer = TRAINERS[options.method](language, lexicon, progress=progress)
        table, extent = (_of_links if is_of_links else _of_expansion)(options, files, trainer)
        title = f"{options.study}, method {options.method}"
        formats.write_file(folder / f"{options.study}.png", [experiments.as_png(table, title)])
        formats.write_file(folder / f"{options.study}.csv", [experiments.as_csv(table)])
    remark_all([defect for contents in files.values() for defect in contents.defects])
    print(experiments.as_text(table))
    remark(f"From {extent}; the table and its plot are in {folder}.")


def _of_expansion(options: Namespace, files: _Files, trainer: AnyTrainer) -> tuple[Table, str]:
    language, progress = trainer.language, trainer.progress

    def annotated(path: Path) -> list[Sentence]:
        marked = [sentence for sentence in files[path].sentences if sentence.frames]
        return experiments.gold_instances(with_parses(marked, path, language, progress), trainer)

    gold, test = experiments.train_test_split(
        annotated(options.gold), options.test and annotated(options.test)
    )
    text = files[options.pool].sentences if options.pool else ()
    unlabelled = [Sentence(sentence.text, tokens=sentence.tokens) for sentence in text]
    pool = with_parses(unlabelled, options.pool, language, progress)
    setting = experiments.Setting(
        trainer, gold, test, pool, options.seeds, options.k, options.alphas
    )
    return experiments.STUDIES[options.study](setting), (
        f"{counted(len(gold) + len(test), 'instance')} and a pool of "
        f"{counted(len(pool), 'further sentence')}"
    )


def _of_links(options: Namespace, files: _Files, trainer: AnyTrainer) -> tuple[Table, str]:
    if len(files) < 1 + bool(options.test) + len(options.others):
        raise InputError("GOLD, --test and each --with must be different files.")
    read = {
        path: with_context(contents.sentences, path, trainer.language, trainer.progress)
        for path, contents in files.items()
    }
    trainer = replace(trainer, others={str(path): read[path] for path in options.others})
    setting = experiments.LinkSetting.of(trainer, read[options.gold], read.get(options.test))
    way = f"of {options.test}" if options.test else f"in {experiments.FOLDS} folds"
    table = experiments.LINK_STUDIES[options.study](setting)
    return table, f"{counted(len(setting.tested), 'missing role')} {way}"
