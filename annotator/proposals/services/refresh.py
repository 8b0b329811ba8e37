"""The way from seeds to the cards of the review queue. Every job that fills it calls `refresh`."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from annotator.annotations.models import Origin, Revision, Way, is_current, latest_revision_id
from annotator.corpora.services.neighbours import draw_neighbours
from annotator.labelers.services.trainer import Trained
from annotator.lexicon.services.loader import Ids
from annotator.projects.models import Project
from annotator.projects.services.access import Actor
from annotator.proposals.models import Proposal, Run
from annotator.proposals.services import runs
from annotator.proposals.services.alignment_svg import alignment_record
from annotator.proposals.services.job_requests import MOST_WAITING, request_extension
from annotator.proposals.services.outcomes import verdicts
from annotator.proposals.services.pool import SecondTry, open_sentences, second_tries
from annotator.proposals.services.seeds import checked_seeds
from annotator.texts.models import Sentence
from expansion import RANKS, DefaultLabeler, DefaultProposer, Proposals
from expansion import Proposal as EngineProposal
from expansion.progress import Progress
from expansion.sentences import shifted
from expansion.syntax import unit_key

_LATEST_DECISIONS = 2000  # older ones were about a labeler that is long gone
_TIES = (1 << 31) // RANKS  # ranks are far apart, so that a new seed's proposals fit in


class Scope(NamedTuple):
    """A scope is the part of the queue to make anew. Without a `run`, it is the whole queue.

    A unit's proposals depend on no other unit's. So new seeds call for new proposals only in their
    own units and in those that borrow from their frames, and that gives what a whole run would.
    """

    per_seed: int | None  # None keeps all of each seed's proposals
    run: Run | None = None  # the live one
    new_seeds: Sequence[int] = ()  # ids of revisions
    only_own: bool = False  # only the proposals of the one new seed, which take little time


def refresh(actor: Actor, trained: Trained, scope: Scope, progress: Progress) -> Proposals | None:
    """Propose anew within the scope, and put the result into the review queue in one step.

    It returns None if there is no seed that the labeler can use.
    """
    project, (labeler, version) = actor.project, trained
    latest = latest_revision_id(project)
    named = Revision.objects.filter(pk__in=scope.new_seeds).values_list("frame__name", "unit__name")
    senses = {(str(unit_key(unit)), frame) for frame, unit in named if unit}
    if not (ids := _ids_around(project, labeler, senses, scope) if scope.run else Ids(project)):
        return None

    # A seed in a frame that was made during the training waits for the next one.
    seeds = checked_seeds(project, progress, frames=[*ids.frames.values()] if scope.run else None)
    seeds = {pk: s for pk, s in seeds.items() if s.instance.frame in labeler.model.inventory.roles}
    only_of = seeds.get(scope.new_seeds[0]) if scope.only_own else None
    if not (only_of if scope.only_own else seeds):
        return None
    proposer = DefaultProposer(list(seeds.values()), labeler, decisions=_decisions(project))
    units: set[str] | None = None
    if scope.only_own:
        units = {unit for unit, _ in senses}
    elif scope.run:
        units = {unit for sense in senses for unit in proposer.units_affected_by(*sense)}

    wanted = proposer.units() if units is None else units
    drawn = draw_neighbours(project, proposer, wanted, scope.per_seed, progress)
    rows, pool = open_sentences(project, None if proposer.needs_all_text else wanted, progress)
    retries = dict(enumerate(second_tries(project, units), len(pool)))
    rows += [retry.row for retry in retries.values()]
    pool += [retry.sentence for retry in retries.values()]
    result = proposer.propose(
        pool, per_seed=scope.per_seed, units=units, only_of=only_of, progress=progress
    )

    seed_ids = {id(seed): revision_id for revision_id, seed in seeds.items()}
    cards = [
        _card(found, rows[found.sentence], retries.get(found.sentence), ids, seed_ids)
        for found in result.queue
    ]
    if scope.run:
        runs.replace_some(scope.run, cards, version.number, () if scope.only_own else wanted)
    else:
        facts = {"labeler": version.number, "per_seed": scope.per_seed}
        runs.publish(runs.store_run(project, Origin.PROJECTION, cards, progress, **facts))
        _request_seeds_since(actor, latest)
    if drawn and drawn.pairs > result.pairs:  # most of the work was the search of the corpora
        return result._replace(targets=drawn.targets, pairs=drawn.pairs, given_up=drawn.given_up)
    return result


def _ids_around(
    project: Project, labeler: DefaultLabeler, senses: Collection[tuple[str, str]], scope: Scope
) -> Ids | None:
    """Load every frame that a unit of the scope may have, if the labeler knows them as they are."""
    inventory = labeler.model.inventory
    frames = {
        name
        for own, frame in senses
        for unit in inventory.units_of(frame)
        if unit == own or not scope.only_own
        for name in inventory.frames_of(unit)
    }
    if not frames:
        return None
    ids = Ids(project, only=frames)
    known = {(frame, role) for frame in frames for role in inventory.roles[frame]}
    return ids if known == ids.roles.keys() else None


def _decisions(project: Project) -> list[tuple[dict[str, float], bool]]:
    latest = verdicts(project).exclude(grounds=None).order_by("-pk")[:_LATEST_DECISIONS]
    return [(verdict.grounds or {}, verdict.is_right) for verdict in latest]


def _card(
    found: EngineProposal,
    row: Sentence,
    retry: SecondTry | None,
    ids: Ids,
    seed_ids: dict[int, int],
) -> Proposal:
    card = runs.unsaved_proposal(row, found.instance, ids)
    card.rank = found.rank * _TIES + row.pk % _TIES
    card.grounds = {name: round(value, 3) for name, value in found.features.items()}
    if retry:
        card.answers, card.reason = retry.answers, retry.reason
    if match := found.match:
        frame = found.instance.frame or ""
        card.seed_id = seed_ids[id(match.seed)]
        card.score = round(match.alignment.similarity, 4)
        card.alignment = alignment_record(match, ids)
        card.projected = [
            [ids.roles[frame, role.name], shifted(role.spans, row.start)] for role in match.roles
        ]
    return card


def _request_seeds_since(actor: Actor, revision_id: int) -> None:
    """Ask for the proposals of the seeds that were saved while the new run was being made."""
    since = Revision.objects.filter(is_current("pk", actor.project), pk__gt=revision_id)
    for revision in since.exclude(way=Way.CARD).filter(event=None).order_by("-pk")[:MOST_WAITING]:
        request_extension(actor, revision)
