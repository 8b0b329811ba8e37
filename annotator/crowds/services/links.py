"""A campaign's link and a worker's pass. Both are signed, so an archive gives neither away."""

from uuid import UUID

from django.core.signing import BadSignature, Signer
from django.urls import reverse

from annotator.crowds.models import Campaign, Stage, Worker

_SEPARATOR = "~"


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
    return Signer(salt=f"crowd {kind}", sep=_SEPARATOR)
