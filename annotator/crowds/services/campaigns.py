"""What a manager does with a campaign."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any
from uuid import uuid4

from django.db.models import Count, Q, QuerySet

from annotator.crowds.models import (
    Answer,
    Campaign,
    Item,
    Lease,
    LeaseState,
    Question,
    Stage,
    Worker,
)
from annotator.crowds.services.items import ItemSelection
from annotator.crowds.services.leases import lapse, recount
from annotator.crowds.services.results import publish
from annotator.db.batches import batches
from annotator.jobs.services.queue import start_job
from annotator.lexicon.models import Frame
from annotator.projects.models import Rank
from annotator.projects.services.access import Actor, under_project_lock
from expansion.errors import InputError

MAX_QUESTIONS = 8
FIXED_BY_OPENING = ("title", "design", "judgments")
_WORDING = ("text", "lead", "position", "example")


def campaigns_of(actor: Actor) -> QuerySet[Campaign]:
    """List campaigns for managers only: the link lets anybody in, and workers' ids are private."""
    actor.require(Rank.MANAGER)
    return actor.project.campaigns.order_by("-pk")


def counts_of(campaign: Campaign) -> dict[str, int]:
    judged = Lease.objects.filter(worker__campaign=campaign, item__is_gold=False)
    counted = judged.filter(standing=LeaseState.ANSWERED, worker__is_excluded=False)
    each = [
        min(n, campaign.judgments) for _, n in counted.values_list("item").annotate(Count("pk"))
    ]
    counts: dict[str, int] = campaign.items.aggregate(
        items=Count("pk", filter=Q(is_gold=False)),
        gold=Count("pk", filter=Q(is_gold=True)),
        proposals=Count("proposal"),
    )
    return counts | {
        "complete": each.count(campaign.judgments),
        "judgments": sum(each),
        "wanted": counts["items"] * campaign.judgments,
        "workers": campaign.workers.count(),
    }


@under_project_lock
def create_campaign(actor: Actor, settings: Mapping[str, Any], choice: ItemSelection) -> Campaign:
    """Create a campaign, and start the job that finds its items and drafts its templates."""
    _check_title(campaigns_of(actor), settings["title"])
    campaign = actor.project.campaigns.create(**settings)
    actor.record("crowd", f"Created the campaign “{campaign.title}”.")
    title = f"Preparing “{campaign.title}”"
    start_job(actor, "crowd", title, campaign_id=campaign.pk, choice=asdict(choice))
    return campaign


@under_project_lock
def change_campaign(actor: Actor, campaign: Campaign, settings: Mapping[str, Any]) -> None:
    others = campaigns_of(actor).exclude(pk=campaign.pk)
    campaign.refresh_from_db()
    changed = {name: new for name, new in settings.items() if new != getattr(campaign, name)}
    if campaign.stage != Stage.DRAFT and changed.keys() & FIXED_BY_OPENING:
        raise InputError("Title, design and number of judgments can only change in a draft.")
    if changed:
        _check_title(others, changed.get("title", campaign.title))
        _store(actor, campaign, "Changed the settings of", **changed)
    if "judgments" in changed:
        recount(campaign.items.all())


@under_project_lock
def set_template(
    actor: Actor, campaign: Campaign, frame: Frame, questions: Sequence[Mapping[str, Any]]
) -> None:
    """Replace a frame's questions, in the given order. Each names its role by id."""
    is_draft = campaigns_of(actor).filter(pk=campaign.pk, stage=Stage.DRAFT).exists()
    old = campaign.questions.filter(frame=frame)
    wanted = [{key: question[key] for key in ("role", *_WORDING)} for question in questions]
    if wanted and wanted == list(old.values("role", *_WORDING)):
        return
    if not is_draft:
        raise InputError("Questions can only change in a draft, so that all answer the same.")
    names = dict(frame.roles.values_list("pk", "name"))
    role_ids = [question["role"] for question in questions]
    if not (known := dict(old.values_list("role", "name"))):
        raise InputError(f"The campaign has no items of {frame.name}.")
    if not 0 < len(questions) <= MAX_QUESTIONS:
        raise InputError(f"A template has 1 to {MAX_QUESTIONS} questions.")
    if len(set(role_ids) & names.keys()) < len(role_ids):
        raise InputError(f"Each question needs a role of {frame.name}, and each a different one.")
    old.delete()
    Question.objects.bulk_create(
        Question(
            campaign=campaign,
            frame=frame,
            role_id=role_id,
            name=(names | known)[role_id],
            **{key: question[key] for key in _WORDING},
        )
        for role_id, question in zip(role_ids, questions, strict=True)
    )
    actor.record("crowd", f"Edited the questions on {frame.name} in “{campaign.title}”.")


@under_project_lock
def set_open(actor: Actor, campaign: Campaign, is_open: bool) -> None:
    """Open or close a campaign. Closing it proposes what two or more workers have judged."""
    actor.require(Rank.MANAGER)
    campaign.refresh_from_db()
    if campaign.stage == Stage.PREPARING:
        raise InputError("The campaign has no items yet.")
    if (campaign.stage == Stage.OPEN) == is_open:
        return
    stage, verb = (Stage.OPEN, "Opened") if is_open else (Stage.CLOSED, "Closed")
    _store(actor, campaign, verb, stage=stage)
    lapse(Lease.objects.filter(worker__campaign=campaign))
    _republish(campaign, campaign.items.filter(free__gt=0, free__lt=campaign.judgments))


@under_project_lock
def replace_link(actor: Actor, campaign: Campaign) -> None:
    """Replace the link that the caller has read, unless somebody has just replaced it."""
    if campaigns_of(actor).filter(pk=campaign.pk, key=campaign.key).exists():
        _store(actor, campaign, "Replaced the link of", key=uuid4())
    campaign.refresh_from_db()


@under_project_lock
def delete_campaign(actor: Actor, campaign: Campaign) -> None:
    if not campaigns_of(actor).filter(pk=campaign.pk).exists():
        return
    if Answer.objects.filter(lease__worker__campaign=campaign).exists():
        raise InputError("Workers have answered, and their work is kept. Close the campaign.")
    actor.record("crowd", f"Deleted the campaign “{campaign.title}”.")
    campaign.delete()


@under_project_lock
def set_excluded(actor: Actor, worker: Worker, is_excluded: bool) -> None:
    """Exclude or readmit a worker. An excluded worker's answers stay, but others redo the items."""
    actor.require(Rank.MANAGER)
    campaign = Campaign.objects.get(pk=worker.campaign_id)
    changing = Worker.objects.filter(pk=worker.pk, is_excluded=not is_excluded)
    if changing.update(is_excluded=is_excluded):
        items = Item.objects.filter(pk__in=worker.leases.values("item"))
        lapse(worker.leases.all())
        recount(items)
        _republish(campaign, items)
        verb = "Excluded" if is_excluded else "Let back in"
        actor.record("crowd", f"{verb} worker {worker.pk} of the campaign “{campaign.title}”.")
    worker.is_excluded = is_excluded


def _store(actor: Actor, campaign: Campaign, verb: str, **values: Any) -> None:
    vars(campaign).update(values)
    campaign.save(update_fields=values)
    actor.record("crowd", f"{verb} the campaign “{campaign.title}”.")


def _republish(campaign: Campaign, items: QuerySet[Item]) -> None:
    for batch in batches(list(items.select_related("proposal", "document"))):
        publish(campaign, batch)


def _check_title(others: QuerySet[Campaign], title: str) -> None:
    if others.filter(title=title).exists():
        raise InputError(f"There is a campaign called “{title}” already.")
