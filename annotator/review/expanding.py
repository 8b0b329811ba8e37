"""The job that fills the review queue."""

from annotator.annotations.models import Origin
from annotator.lexicon.loading import Ids, load_lexicon
from annotator.projects.access import Actor
from annotator.projects.models import Rank
from annotator.review.drawing import alignment_record
from annotator.review.pool import open_sentences
from annotator.review.runs import publish, store_run, unsaved_proposal
from annotator.review.seeds import checked_seeds
from annotator.texts.parsing import parse_rest
from annotator.wording import counted
from expansion.alignment import expand as engine
from expansion.errors import InputError
from expansion.progress import Progress
from expansion.similarity.measures import default_measure


def expand(actor: Actor, progress: Progress, per_seed: int | None) -> None:
    actor.require(Rank.ANNOTATOR)
    project = actor.project
    seeds = checked_seeds(project, progress)
    usable = [seed for seed in seeds.values() if not seed.problem]
    if not seeds:
        raise InputError("There is no seed yet. Label a sentence first, or import annotated ones.")
    if not usable:
        raise InputError("None of the seeds can be used. The Seeds page says why, for each.")
    parse_rest(actor, progress)
    lexicon = load_lexicon(project)
    units = engine.seed_units(usable, lexicon, project.language)
    # Co-occurrence vectors are learnt from all the text; the other measures need none of it.
    reads_all = default_measure(project.language) == "cooccurrence"
    rows, pool = open_sentences(project, None if reads_all else units, progress)
    result = engine.expand(
        usable,
        pool,
        language=project.language,
        lexicon=lexicon,
        per_seed=per_seed,
        progress=progress,
    )

    ids = Ids(project)
    revision_ids = {id(seed): revision_id for revision_id, seed in seeds.items()}
    proposals = []
    for projection in sorted(result.projections, key=lambda p: -p.alignment.similarity):
        proposal = unsaved_proposal(rows[projection.sentence], projection.instance, ids)
        proposal.seed_id = revision_ids[id(projection.seed)]
        proposal.alignment = alignment_record(projection, ids)
        proposals.append(proposal)
    publish(store_run(project, Origin.PROJECTION, proposals, progress, len(seeds)))
    details = [
        f"{len(usable):,} of {counted(len(seeds), 'seed')} could be used.",
        f"Their lexical units occur {counted(result.targets, 'time')} among the undecided words.",
        f"In {result.unmatched:,} of those, no seed could place all of its roles; a seed with "
        "fewer roles, or of another shape, may fit them.",
        f"{counted(result.pairs, 'pair')} aligned, {result.given_up:,} skipped at the limit.",
    ]
    actor.record(
        "expansion", f"Expanded the seeds into {counted(len(proposals), 'proposal')}.", details
    )
