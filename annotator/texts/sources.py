"""Keep what people upload, under the hash of its bytes."""

import hashlib
from collections.abc import Iterable

from annotator.projects.access import Actor
from annotator.projects.models import Rank
from annotator.texts.models import Source
from expansion.formats.destination import write_file


def store_source(actor: Actor, name: str, chunks: Iterable[bytes]) -> Source:
    actor.require(Rank.MANAGER)
    data = list(chunks)
    digest = hashlib.sha256()
    for chunk in data:
        digest.update(chunk)
    source = Source(project=actor.project, digest=digest.hexdigest())
    source.path.parent.parent.mkdir(mode=0o700, exist_ok=True)
    write_file(source.path, data)
    stored, _ = Source.objects.get_or_create(
        project=actor.project, digest=source.digest, defaults={"name": name}
    )
    return stored
