"""How workers join by a signed link, take items and answer them, all within `project_lock`."""

import random
import re
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.core.signing import BadSignature, Signer
from django.db.models import Count, Exists, F, OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import get_random_string

from annotator.crowds.models import JUDGED, Answer, Campaign, Item, Lease, LeaseState, Stage, Worker
from annotator.crowds.services.results import publish
from annotator.crowds.services.tasks import filler_of, questions_of, task_data
from annotator.db.batches import many
from expansion.errors import InputError

JOINS_A_MINUTE = 120
PROLIFIC = "Prolific"
# The link's parameters for a worker's id, in lower case, with the platform that each stands for.
_ID_PARAMETERS = {"prolific_pid": PROLIFIC, "workerid": ""}
_ID = re.compile(r"[\w.@-]{1,64}", re.ASCII)
_CODE_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"


class Forbidden(Exception):
    status = 403


class Closed(Exception):
    status = 410


class TooMany(Exception):
    status = 429


def join(campaign: Campaign, parameters: Mapping[str, str], earlier: Sequence[UUID]) -> Worker:
    """Let a worker join. Somebody who comes back with the same id is the same worker.

    `earlier` has the keys of those who have joined from the same browser.
    """
    who = _identity(parameters)
    if who and (known := campaign.workers.filter(name=who["name"]).first()):
        return known
    if campaign.workers.filter(key__in=earlier, is_excluded=True).exists():
        raise Forbidden("Somebody who used this browser has been excluded from this task.")
    if campaign.requires_id and not who:
        raise InputError(_no_id())
    if campaign.stage != Stage.OPEN:
        raise Closed("This task is closed.")
    if campaign.workers.count() >= campaign.max_workers:
        raise Closed("This task has all the workers that it can take.")
    lately = campaign.workers.filter(joined__gt=timezone.now() - timedelta(minutes=1))
    if lately.count() >= JOINS_A_MINUTE:
        raise TooMany(f"Up to {JOINS_A_MINUTE} workers can join in a minute. Try again soon.")
    return campaign.workers.create(**who)


def answer(worker: Worker, token: UUID, marks: Sequence[Any]) -> None:
    """Store the answer to a lease. Only the first counts, so sending it twice stores it once."""
    campaign, now = worker.campaign, timezone.now()
    if not (lease := worker.leases.select_related("item").filter(token=token).first()):
        raise InputError("That text is no longer part of the task.")
    if lease.standing in JUDGED:
        return
    is_closed = campaign.stage != Stage.OPEN
    if is_closed and now > lease.handed + timedelta(minutes=campaign.lease_minutes):
        raise Closed("This task is closed.")
    item, questions = lease.item, questions_of(lease.item)
    if len(marks) != len(questions):
        raise InputError(f"The text has {len(questions)} questions, and each needs an answer.")
    fillers = [filler_of(item, marked) or (None, None) for marked in marks]
    has_lapsed, state = lease.standing == LeaseState.LAPSED, LeaseState.ANSWERED
    if has_lapsed and not item.is_gold and item.free <= 0:
        state = LeaseState.LATE
    Answer.objects.bulk_create(
        Answer(lease_id=lease.pk, role_id=question.role_id, start=start, end=end)
        for question, (start, end) in zip(questions, fillers, strict=True)
    )
    Lease.objects.filter(pk=lease.pk).update(standing=state, answered=now, expires=None)
    if has_lapsed:
        recount(Item.objects.filter(pk=item.pk))
    counted = item.leases.filter(standing=LeaseState.ANSWERED, worker__is_excluded=False)
    if not item.is_gold and (is_closed or counted.count() == campaign.judgments):
        publish(campaign, [item])


def next_step(worker: Worker) -> dict[str, Any]:
    """Return the item that the worker holds, or a new one, or else their completion code."""
    campaign = worker.campaign
    record = worker.leases.order_by("pk").values_list("standing", "item__is_gold")
    judged = [is_gold for state, is_gold in record if state in JUDGED]
    step: dict[str, Any] = {"done": len(judged), "of": campaign.per_worker}
    if worker.is_excluded:
        return step | {"task": None, "code": "", "is_excluded": True}
    if campaign.stage == Stage.OPEN and not worker.code and len(judged) < campaign.per_worker:
        is_between_items = len(judged) == len(record)
        if lease := _lease_for(worker, judged, is_between_items):
            return step | {"task": task_data(campaign, lease.item) | {"lease": str(lease.token)}}
    if judged and not worker.code:
        worker.code = campaign.code or get_random_string(10, _CODE_LETTERS)
        worker.save(update_fields=["code"])
    return step | {"task": None, "code": worker.code}


def lapse(leases: QuerySet[Lease]) -> None:
    held = leases.filter(standing=LeaseState.HELD)
    item_ids = list(held.values_list("item", flat=True))
    held.update(standing=LeaseState.LAPSED, expires=None)
    recount(Item.objects.filter(pk__in=many(item_ids)))


def recount(items: QuerySet[Item]) -> None:
    """Recount the judgments that each item still needs. Gold items never run out."""
    taking = Lease.objects.filter(
        item=OuterRef("pk"),
        standing__in=(LeaseState.HELD, LeaseState.ANSWERED),
        worker__is_excluded=False,
    )
    taken = Subquery(taking.values("item").annotate(count=Count("pk")).values("count"))
    wanted = Subquery(Campaign.objects.filter(pk=OuterRef("campaign")).values("judgments"))
    items.filter(is_gold=False).update(free=wanted - Coalesce(taken, 0))


def _lease_for(worker: Worker, judged: list[bool], is_between_items: bool) -> Lease | None:
    campaign, now = worker.campaign, timezone.now()
    expired = Lease.objects.filter(expires__lte=now, item__campaign=campaign)
    if expired.exists():
        lapse(expired)
    if not is_between_items and (held := worker.leases.filter(standing=LeaseState.HELD).first()):
        return held
    if not (item := _unseen(worker, is_gold=False).first()):  # so items are finished one by one
        return None
    if _is_gold_due(worker, judged):
        gold = list(_unseen(worker, is_gold=True).values_list("pk", flat=True))
        item = Item.objects.get(pk=random.choice(gold)) if gold else item
    if not item.is_gold:
        Item.objects.filter(pk=item.pk).update(free=F("free") - 1)
    expires = now + timedelta(minutes=campaign.lease_minutes)
    return Lease.objects.create(item=item, worker=worker, handed=now, expires=expires)


def _unseen(worker: Worker, *, is_gold: bool) -> QuerySet[Item]:
    seen = Lease.objects.filter(item=OuterRef("pk"), worker=worker)
    items = worker.campaign.items.filter(is_gold=Value(is_gold), free__gt=0, document__ready=True)
    return items.filter(~Exists(seen)).order_by("pk")


def _is_gold_due(worker: Worker, judged: list[bool]) -> bool:
    """Say whether gold is due. It comes once a round, at a place that the worker cannot predict."""
    campaign = worker.campaign
    if not (every := campaign.gold_every):
        return False
    round_, place = divmod(len(judged), every)
    rng = random.Random(f"{secret_of(campaign, 'gold')} {worker.pk} {round_}")
    return place >= rng.randrange(every) and not any(judged[round_ * every :])


def _identity(parameters: Mapping[str, str]) -> dict[str, str]:
    given = {key.lower(): value.strip() for key, value in parameters.items()}
    for parameter, platform in _ID_PARAMETERS.items():
        if name := given.get(parameter):
            if not _ID.fullmatch(name):
                raise InputError(_no_id(platform))
            work = given.get("session_id", "")
            assignment = work if _ID.fullmatch(work) else ""
            return {"platform": platform, "name": name, "assignment": assignment}
    return {}


def _no_id(platform: str = "") -> str:
    return f"This link lacks your id. Please open it from {platform or 'where you found the task'}."


def link_of(campaign: Campaign) -> str | None:
    """Return the path at which workers join, or None if the campaign has never been opened."""
    if campaign.stage not in (Stage.OPEN, Stage.CLOSED):
        return None
    return reverse("crowd_task", args=[_signer("link").sign(campaign.key.hex)])


def pass_of(worker: Worker) -> str:
    return _signer("pass").sign(worker.key.hex)


def key_in(signed: str, kind: str) -> UUID | None:
    try:
        return UUID(_signer(kind).unsign(signed))
    except BadSignature:
        return None


def secret_of(campaign: Campaign, purpose: str) -> str:
    """Derive a secret for the campaign that stays the same when its link is replaced."""
    return _signer(purpose).signature(f"{campaign.pk} {campaign.created.isoformat()}")


def _signer(kind: str) -> Signer:
    """Sign links and workers' passes, so that the keys in an archive give neither away."""
    return Signer(salt=f"crowd {kind}", sep="~")
