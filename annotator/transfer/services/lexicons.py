"""Add frames to a project: the job for those of FrameNet, and an import for those of a file."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.db import IntegrityError

from annotator.db.locks import project_lock
from annotator.jobs.services.queue import start_job
from annotator.lexicon.services.berkeley import chosen_frames
from annotator.lexicon.services.merge import Merge
from annotator.projects.models import Rank
from annotator.projects.services.access import Actor
from annotator.proposals.services.restarts import last_breaking_change
from annotator.transfer.services.deletion import erase_unfinished
from annotator.transfer.services.importer import request_import
from expansion import formats, resources
from expansion.errors import InputError
from expansion.lexicon import Lexicon
from expansion.progress import Progress

_ATTEMPTS = 3


def request_lexicon(actor: Actor, choice: Mapping[str, Any], *, confirmed: bool = True) -> None:
    """Ask for the lexicon that a `LexiconForm` names. Unconfirmed, it stops at the preview."""
    actor.require(Rank.MANAGER)
    if choice["lexicon"] == "upload":
        file = choice["lexicon_file"]
        options = {"lexicon_only": True}
        request_import(actor, file.name, file.chunks(), options=options, confirmed=confirmed)
    elif choice["lexicon"] != "empty":
        frames = choice["frames"] if choice["lexicon"] == "chosen" else None
        title = "Adding FrameNet’s frames"
        start_job(actor, "lexicon", title, frames=frames, with_units=choice["with_units"])


def load(actor: Actor, progress: Progress, frames: list[str] | None, with_units: bool) -> None:
    actor.require(Rank.MANAGER)
    path, name = resources.fetch(resources.FRAMENET, progress), resources.FRAMENET.title
    if frames is None:
        lexicon = formats.read_lexicon(path, name=name, progress=progress)
    else:
        lexicon = chosen_frames(set(frames))
    progress("Storing the lexicon", 0, 0)
    _add(actor, progress, lexicon if with_units else lexicon.without_units(), name)


def _add(actor: Actor, progress: Progress, lexicon: Lexicon, name: str) -> None:
    """Add a lexicon, and begin again if somebody takes one of its names or removes a frame."""
    project = actor.project
    try:
        for _ in range(_ATTEMPTS):
            erase_unfinished(project)
            last_change, merge = last_breaking_change(project), Merge(actor, lexicon)
            merge.store_hidden(progress)
            with suppress(IntegrityError), project_lock(actor.project.pk):
                if last_breaking_change(project) == last_change:
                    merge.finish(name)
                    return
        raise InputError(f"The lexicon kept changing while {name} was added; try again.")
    finally:
        erase_unfinished(project)
