"""Keep what people upload, under the hash of its bytes."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from uuid import uuid4

from annotator.db.locks import project_lock
from annotator.projects.models import Rank
from annotator.projects.services.access import Actor
from annotator.texts.models import OF_A_CORPUS, PURGED, Source
from expansion.errors import InputError
from expansion.formats import check_size, write_file

MAX_CREDIT = 500


def store_source(
    actor: Actor, name: str, chunks: Iterable[bytes], *, is_corpus: bool = False
) -> Source:
    actor.require(Rank.MANAGER)
    digest, size = hashlib.sha256(), 0

    def hashed() -> Iterator[bytes]:
        nonlocal size
        for chunk in chunks:
            check_size(size := size + len(chunk), name)
            digest.update(chunk)
            yield chunk

    arriving = Source(project=actor.project, digest=f"arriving-{uuid4()}").path
    arriving.parent.parent.mkdir(mode=0o700, exist_ok=True)
    write_file(arriving, hashed())
    with project_lock(actor.project.pk):
        source, _ = Source.objects.get_or_create(
            project=actor.project,
            digest=digest.hexdigest() + OF_A_CORPUS * is_corpus,
            defaults={"name": name},
        )
        arriving.replace(source.path)
    return source


def set_credit(source: Source, credit: str) -> None:
    if len(credit := " ".join(credit.split())) > MAX_CREDIT:
        raise InputError(f"A credit has up to {MAX_CREDIT} characters.")
    if credit:
        source.credits = [credit]
        source.save(update_fields=["credits"])


def add_credits(source: Source, credits: Iterable[str]) -> None:
    """Add the credits that a file names itself to those that its source has."""
    source.refresh_from_db(fields=["credits"])
    source.credits = list(dict.fromkeys([*source.credits, *credits]))
    source.save(update_fields=["credits"])


def purge_file(path: Path) -> str:
    """Delete an upload, and return the digest that marks its source as purged."""
    path.unlink(missing_ok=True)
    return f"{PURGED}{uuid4()}"


def forget_source(source: Source) -> None:
    """Delete a source that no document came from, with its file."""
    source.path.unlink(missing_ok=True)
    source.delete()
