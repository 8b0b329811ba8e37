"""Find a project's frames from what somebody has typed."""

from annotator.db.fulltext import name_key
from annotator.lexicon.models import LexicalUnit
from annotator.lexicon.services.entries import MAX_NAME
from annotator.lexicon.services.frame_data import frames_called
from annotator.projects.models import Project
from expansion.syntax import unit_key


def matching_frames(project: Project, query: str) -> list[int]:
    """Find frames by a part of the name or by a word that evokes them, the closest first."""
    query = query[:MAX_NAME]
    wanted, units = name_key(query), LexicalUnit.objects.filter(first_word=unit_key(query).words[0])
    evoked = set(units.values_list("frame", flat=True))
    found = sorted(
        (name != wanted, not name.startswith(wanted), len(name), name, pk)
        for name, ids in frames_called(project).items()
        for pk in ids
        if wanted in name or pk in evoked
    )
    return [pk for *_, pk in found]
