"""Read single frames of FrameNet 1.7, quickly enough for a request."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache
from pathlib import Path

from annotator.db.locks import project_lock
from annotator.jobs.services.queue import retrain_soon
from annotator.lexicon.models import Frame
from annotator.lexicon.services.entries import checked_name, namesake
from annotator.lexicon.services.merge import merge_lexicon
from annotator.projects.models import Project
from annotator.projects.services.access import Actor
from expansion import formats, resources
from expansion.errors import InputError
from expansion.formats import parse_xml, read_relations, read_semantic_types
from expansion.lexicon import FrameRelation, Lexicon, SemanticType


def framenet_frames() -> list[str]:
    """Return the names of FrameNet's frames, or none until it has been fetched."""
    return _names(_folder()) if resources.is_cached(resources.FRAMENET) else []


def missing_frames(project: Project, typed: str, limit: int) -> list[str]:
    """Return FrameNet's frames that the project lacks, the closest to what was typed first."""
    wanted = typed.lower().replace(" ", "_")
    found = [name for name in framenet_frames() if wanted and wanted in name.lower()]
    present = set(project.frames.filter(name__in=found).values_list("name", flat=True))
    missing = (name for name in found if name not in present)
    return sorted(missing, key=lambda n: (not n.lower().startswith(wanted), len(n)))[:limit]


def chosen_frames(names: Collection[str]) -> Lexicon:
    """Read these frames with all their relations, even those to frames that were not chosen."""
    files = (_folder() / "frame" / f"{name}.xml" for name in framenet_frames() if name in names)
    frames = tuple(frame for path in files for frame in formats.read_lexicon(path).frames)
    related = (r for r in _relations(_folder()) if r.parent in names or r.child in names)
    return Lexicon(frames, tuple(related), _semantic_types(_folder()))


def adopt_frame(actor: Actor, name: str, new_name: str = "") -> Frame:
    """Add a frame of FrameNet. Under a `new_name` it is a clone, without units and relations."""
    project = actor.project
    if name not in framenet_frames():
        raise InputError(f"{resources.FRAMENET.title} has no frame called {name}.")
    lexicon = chosen_frames([name])
    if new_name:
        name = checked_name(new_name, "frame")
        if namesake(project.frames, name):
            raise InputError(f"There is a frame called {name} already.")
        [frame] = lexicon.frames
        core_first = sorted(frame.roles, key=lambda role: not role.core_type.startswith("Core"))
        roles = tuple(replace(role, source_id=None, extras={}) for role in core_first)
        clone = replace(frame, name=name, roles=roles, units=(), source_id=None, extras={})
        lexicon = Lexicon((clone,))
    with project_lock(actor.project.pk):
        own = lexicon if project.language == "en" else lexicon.without_units()
        merge_lexicon(actor, own, f"{resources.FRAMENET.title}, as {name}")
        retrain_soon(actor)
    return project.frames.get(name=name)


def _folder() -> Path:
    return resources.cache_folder() / resources.FRAMENET.folder


@cache
def _names(folder: Path) -> list[str]:
    return sorted((path.stem for path in (folder / "frame").glob("*.xml")), key=str.lower)


@cache
def _relations(folder: Path) -> list[FrameRelation]:
    path = folder / "frRelation.xml"
    return list(read_relations(parse_xml(path.read_bytes(), path.name)))


@cache
def _semantic_types(folder: Path) -> tuple[SemanticType, ...]:
    path = folder / "semTypes.xml"
    return tuple(read_semantic_types(parse_xml(path.read_bytes(), path.name)))
